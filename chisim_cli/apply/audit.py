"""`audit`: the rows whose label is probably wrong."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from chisim_cli.apply.answers import Answers, joined, rows_of, tell
from chisim_cli.apply.cross_validation import cross_validate
from chisim_cli.apply.settings import require_model
from chisim_cli.apply.train import NO_MODEL
from chisim_cli.apply.training import Training, training_config
from chisim_cli.config.options import Options
from chisim_cli.corpora.documents import text_key
from chisim_cli.corpora.sheet import Sheet
from chisim_cli.errors import listed

_COLUMNS = ("document", "label", "suggested", "confidence", "text")


def audit(data: Path, options: Options, *, folds: int, unlabelled: Sequence[Path]) -> Sheet:
    """Those to which a model that never saw them gives other labels, the likeliest error first.

    The confidence is the probability that the label is wrong: with several, its worst one.
    """
    config = training_config(data, options, unlabelled)
    require_model(config, NO_MODEL)
    training = Training.read(config, options, unlabelled)
    tell(data, _conflicts(training))
    held_out = cross_validate(training, folds, with_baselines=False)
    labels = training.labels[held_out.rows]
    if_missing = 0 if training.task.single_label else held_out.probabilities
    doubt = np.where(labels, 1 - held_out.probabilities, if_missing).max(axis=1)
    disputed = np.flatnonzero((held_out.given != labels).any(axis=1))
    order = disputed[np.argsort(-doubt[disputed], kind="stable")]
    answers: Answers = {
        "label": joined(training.classes, labels[order]),
        "suggested": joined(training.classes, held_out.given[order]),
        "confidence": doubt[order].round(4).tolist(),
    }
    documents = [replace(training.documents[row], others=()) for row in held_out.rows[order]]
    return Sheet(_COLUMNS, rows_of(documents, _COLUMNS, answers))


def _conflicts(training: Training) -> list[str]:
    """A line for each text that occurs with different labels."""
    copies = defaultdict(list)
    for document in training.documents:
        copies[text_key(document)].append(document)
    return [
        "equal texts with different labels: "
        + listed(f"{d.name} ({';'.join(sorted(d.labels))})" for d in same)
        for same in copies.values()
        if len({document.labels for document in same}) > 1
    ]
