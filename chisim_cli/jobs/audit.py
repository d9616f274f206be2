"""`audit`: the rows whose label is probably wrong."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chisim_cli.analysis.label_errors import corrected_labels, wrong_label_probabilities
from chisim_cli.arrays import Array
from chisim_cli.errors import ChisimError
from chisim_cli.files.documents.document_file import INFLATED
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers.rows import Answers, header_of, joined, rows_of, tell
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.inputs.settings import refuse_dataset_keys
from chisim_cli.jobs.inputs.training_set import classifier_settings, read_training_set
from chisim_cli.jobs.scoring.held_out import fit_and_hold_out, fold_notes, why_none_is_held_out

_COLUMNS = ("document", "label", "suggested", "confidence", "text")
_WORTH_READING = 0.2  # the least probability of a wrong label


def audit(data: Source, options: Options, *, folds: int, unlabelled: Sequence[Source]) -> Sheet:
    """Those to which a model that never saw them gives other labels, the likeliest error first.

    The confidence is the probability that the label is wrong: with several, its worst one.
    """
    refuse_dataset_keys(options, ["test_path", "split_column"], "`audit` checks every row alike")
    settings = classifier_settings(data, options)
    training = read_training_set(data, settings, unlabelled)
    _, held_out = fit_and_hold_out(training, settings, folds, most_per_fold=len(training.documents))
    if held_out is None:
        raise ChisimError(why_none_is_held_out(training))
    notes = fold_notes(training, settings)
    labels = training.labels[held_out.rows]
    multilabel = training.multilabel
    wrong = wrong_label_probabilities(held_out.probabilities, held_out.given, labels, multilabel)
    disputed = np.flatnonzero((held_out.given != labels).any(axis=1))
    order = disputed[np.argsort(-wrong[disputed], kind="stable")]
    corrected = corrected_labels(held_out.probabilities, held_out.given, labels, multilabel)[order]
    is_suggested = (corrected != labels[order]).any(axis=1)
    suggesting = (
        f"{is_suggested.sum():,} row(s) have a suggestion that is more likely right than their"
        " label. In the others, fill in `suggested` where you find the label wrong"
    )
    tell(data, [*notes, _worth_reading(wrong[order], n_wrong=wrong.sum()), suggesting, INFLATED])

    answers: Answers = {
        "label": joined(training.classes, labels[order]),
        "suggested": joined(training.classes, corrected & is_suggested[:, None]),
        "confidence": wrong[order].round(4).tolist(),
    }
    layout = training.layout
    documents = [training.documents[row] for row in held_out.rows[order]]
    documents = [replace(d, others=layout.without_labels(d.others)) for d in documents]
    others = layout.without_labels([layout.header[i] for i in layout.other_positions])
    return Sheet(header_of(_COLUMNS, others), rows_of(documents, _COLUMNS, answers))


def _worth_reading(wrong: Array, n_wrong: float) -> str:
    """From the disputed rows' probabilities of being wrong, the highest first."""
    worth = wrong[wrong >= _WORTH_READING]
    overall = f"about {n_wrong:,.0f} label(s) are wrong. The model disagrees with {len(wrong):,}"
    if not len(worth):
        return f"{overall}, but none is worth reading: it is more likely wrong itself"
    return (
        f"{overall}. The first {len(worth):,} row(s) are worth reading: each has a chance of"
        f" {_WORTH_READING:.0%} or more to be wrong, and about {worth.sum():,.0f} of them are"
    )
