"""`audit`: the rows whose label is probably wrong, and applying the corrections once reviewed."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from chisim_cli.apply.answers import Answers, header_of, joined, rows_of, tell
from chisim_cli.apply.cross_validation import cross_validate, make_folds
from chisim_cli.apply.settings import refuse_dataset_keys, require_model
from chisim_cli.apply.train import NO_MODEL
from chisim_cli.apply.training import Training, training_config
from chisim_cli.arrays import Array
from chisim_cli.config.options import Options
from chisim_cli.corpora.columns import Columns, cell_text
from chisim_cli.corpora.labels import parse_labels, spelled_as
from chisim_cli.corpora.sheet import Sheet
from chisim_cli.corpora.user_files import BEFORE_AUDIT, INFLATED, DocumentFile
from chisim_cli.errors import ChisimError, listed
from chisim_cli.models.classifier.label_errors import wrong_label_probabilities
from chisim_cli.text.words import split

_COLUMNS = ("document", "label", "suggested", "confidence", "text")
_WORTH_READING = 0.2  # the least probability of a wrong label


def audit(data: Path, options: Options, *, folds: int, unlabelled: Sequence[Path]) -> Sheet:
    """Those to which a model that never saw them gives other labels, the likeliest error first.

    The confidence is the probability that the label is wrong: with several, its worst one.
    """
    refuse_dataset_keys(options, ["test_path", "split_column"], "`audit` checks every row alike")
    config = training_config(data, options, unlabelled)
    require_model(config, NO_MODEL)
    training = Training.read(config, options, unlabelled)
    notes: list[str] = []
    held_out = cross_validate(training, make_folds(training, folds, notes))
    labels = training.labels[held_out.rows]
    multilabel = not training.task.single_label
    wrong = wrong_label_probabilities(held_out.probabilities, held_out.given, labels, multilabel)
    disputed = np.flatnonzero((held_out.given != labels).any(axis=1))
    order = disputed[np.argsort(-wrong[disputed], kind="stable")]
    tell(data, [*notes, _worth_reading(wrong[order]), INFLATED])

    answers: Answers = {
        "label": joined(training.classes, labels[order]),
        "suggested": joined(training.classes, held_out.given[order]),
        "confidence": wrong[order].round(4).tolist(),
    }
    layout = training.layout
    documents = [training.documents[row] for row in held_out.rows[order]]
    documents = [replace(d, others=layout.without_labels(d.others)) for d in documents]
    others = layout.without_labels([layout.header[i] for i in layout.other_positions])
    return Sheet(header_of(_COLUMNS, others), rows_of(documents, _COLUMNS, answers))


def _worth_reading(wrong: Array) -> str:
    """From the disputed rows' probabilities of being wrong, the highest first."""
    worth = wrong[wrong >= _WORTH_READING]
    disputed = f"the model disagrees with {len(wrong):,} label(s)"
    if not len(worth):
        return f"{disputed}, but none is worth reading: it is more likely wrong itself"
    return (
        f"{disputed}. The first {len(worth):,} row(s) are worth reading: each has a chance of"
        f" {_WORTH_READING:.0%} or more to be wrong, and about {worth.sum():,.0f} of them are"
    )


def apply_corrections(data: Path, reviewed: Path, options: Options) -> Sheet:
    """All rows of `data`, with the labels under `suggested` in what is left of an audit's output.

    One more column keeps each changed row's old label.
    """
    file = DocumentFile(data, replace(options.columns(), labelled=True))
    if file.is_folder:
        raise ChisimError(f"{data} is a folder: correct a label by moving its file")
    documents = file.all()
    corrections = _read_corrections(reviewed, {x for d in documents for x in d.labels})
    keys = [_row_key(document.name, document.text) for document in documents]
    if unmatched := corrections.keys() - set(keys):
        names = listed(sorted(name for name, _ in unmatched), 5)
        raise ChisimError(f"{reviewed}: {data} has no document {names} with the text given there")

    layout = file.layout.with_column(BEFORE_AUDIT)
    before = layout.header.index(BEFORE_AUDIT)
    rows = []
    n_changed = 0
    for key, document in zip(keys, documents, strict=True):
        labels = corrections.get(key, document.labels)
        row = layout.row(document)
        if labels != document.labels:
            row = layout.relabelled(document, labels, options.label_separator)
            row[before] = row[before] or ";".join(sorted(document.labels))
            n_changed += 1
        rows.append(row)
    tell(data, [f"changed {n_changed:,} label(s). {INFLATED}"])
    return Sheet(layout.header, rows)


def _read_corrections(reviewed: Path, classes: set[str]) -> dict[tuple[str, str], frozenset[str]]:
    """The new labels by `_row_key`. A row whose suggestion was deleted has none."""
    file = DocumentFile(reviewed, Columns(text_column=("text",), label_column=("suggested",)))
    names = [name.casefold() for name in file.other_columns]
    if "document" not in names:
        raise ChisimError(f"{reviewed} has no column `document`: give the output of `chisim audit`")
    position = names.index("document")
    rows = [replace(row, labels=_suggested(row.labels, classes)) for row in file if row.labels]
    rows = spelled_as(rows, classes)
    if new := {label for row in rows for label in row.labels} - classes:
        tell(reviewed, [f"these classes are new: {listed(map(repr, sorted(new)), 5)}"])
    return {_row_key(cell_text(row.others[position]), row.text): row.labels for row in rows}


def _suggested(cells: frozenset[str], classes: set[str]) -> frozenset[str]:
    """Undo what writing did: joining several labels, and guarding one that is like a formula."""
    cells = frozenset(cell if cell in classes else cell.removeprefix("'") for cell in cells)
    return cells if cells <= classes else parse_labels(list(cells), separator=";")


def _row_key(name: str, text: str) -> tuple[str, str]:
    """It survives a spreadsheet, which drops leading zeros and cuts long texts."""
    return name.lstrip("'0"), " ".join(split(text[:200])[:10])
