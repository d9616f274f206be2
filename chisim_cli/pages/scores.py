"""The page of an evaluation: its tables, a clickable confusion matrix and a calibration curve."""

from pathlib import Path
from typing import Any

from chisim_cli.files.writers.table import Table
from chisim_cli.jobs.answers import joined
from chisim_cli.jobs.evaluation import Evaluation
from chisim_cli.pages.html_file import CHARACTERS, cut_to_fit, dimmed_spans, write_html
from chisim_cli.pages.score_tables import (
    NO_CLASS_NAME,
    model_tables,
    overall_table,
    paired_table,
    ranking_table,
    rare_table,
)

_MOST_CLASSES = 100  # classes that get a row of their own in the confusion matrix
_WITH_TEXTS = "This page holds the texts of the documents. Share it as you would share them."
_WITHOUT_TEXTS = "This page holds no document. Add --with-texts to see the documents in each cell."

Section = dict[str, Any]  # its `kind` names its builder in assets/scores/page.js


def write_evaluation_page(path: Path, evaluation: Evaluation, title: str, with_texts: bool) -> None:
    """Write the page to `path`.

    People pass this page on, so without `with_texts` it holds nothing of a document, not even its
    id.
    """
    notes = [_WITH_TEXTS if with_texts else _WITHOUT_TEXTS]
    documents = evaluation.documents if with_texts else []
    texts = cut_to_fit([document.as_shown for document in documents], CHARACTERS, "Texts", notes)
    data = {
        "sections": _sections(evaluation, with_texts),
        "classes": evaluation.classes,
        "noClass": NO_CLASS_NAME,
        "cells": {model: _cells(evaluation, model, with_texts) for model in evaluation.models},
        "names": [document.name for document in documents],
        "texts": texts,
        "dimmed": dimmed_spans(evaluation.passages, texts),
        "answers": _answers(evaluation) if with_texts else [],
    }
    write_html(path, "scores", title, " ".join(notes), data)


def _sections(evaluation: Evaluation, with_texts: bool) -> list[Section]:
    """Return the page's sections in order, without the empty ones."""
    sections = [_table(rare_table(evaluation)), _table(overall_table(evaluation))]
    if len(evaluation.models) > 1:
        sections.append(_table(paired_table(evaluation)))
    if len(evaluation.models) > 1 and with_texts:
        rows = evaluation.disagreements().tolist()
        sections.append({"kind": "changes", "title": "Rows that changed", "documents": rows})
    sections.append(_table(ranking_table(evaluation)))
    for model in evaluation.models:
        by_class, confusions, acceptable = model_tables(evaluation, model, with_texts)
        sections += [_table(by_class) | {"model": model}, _table(confusions) | {"model": model}]
        sections += [_matrix(evaluation, model), _table(acceptable)]
    sections.append(_calibration(evaluation))
    return [
        section for section in sections if [] not in (section.get("rows"), section.get("curves"))
    ]


def _table(table: Table) -> Section:
    return {
        "kind": "table",
        "title": table.title,
        "header": table.header,
        "rows": [[cell.text for cell in row] for row in table.rows],
        "notes": table.notes,
    }


def _cells(evaluation: Evaluation, model: str, with_texts: bool) -> list[dict[str, Any]]:
    """Return the cells of a model's confusion matrix that are not empty."""
    return [
        {"truth": true, "given": given, "count": len(rows), "documents": rows if with_texts else []}
        for (true, given), rows in sorted(evaluation.confusions(model).items())
    ]


def _matrix(evaluation: Evaluation, model: str) -> Section:
    position = {name: i for i, name in enumerate(evaluation.classes)}
    was_given = evaluation.models[model].given.sum(axis=0)
    worst_first = [position[name] for name, *_ in evaluation.class_rows(model)]
    worst_first += [position[x] for x in evaluation.untested_classes if was_given[position[x]]]
    note = "Rows are the true classes, and columns the model's. Arrows move; Enter opens a cell."
    if evaluation.multilabel:
        note += (
            " Off the diagonal, the row's label was missed and the column's wrongly given."
            f" {NO_CLASS_NAME} has the labels that were only missed, or only given in excess."
        )
    if len(worst_first) > _MOST_CLASSES:
        note += f" All but the {_MOST_CLASSES} worst classes share a row and a column."
    return {
        "kind": "matrix",
        "title": f"Confusion matrix: {model}",
        "model": model,
        "shown": sorted(worst_first[:_MOST_CLASSES]),
        "note": note,
    }


def _calibration(evaluation: Evaluation) -> Section:
    curves = [
        {"model": model, "points": [[round(float(x), 4) for x in point] for point in curve]}
        for model in evaluation.models
        if (curve := evaluation.calibration_curve(model))
    ]
    return {"kind": "calibration", "title": "Calibration", "curves": curves}


def _answers(evaluation: Evaluation) -> list[str]:
    """Return a line for each document, with its true labels and each model's."""
    truth = joined(evaluation.classes, evaluation.truth)
    lines = [f"labelled {labels or NO_CLASS_NAME}" for labels in truth]
    for model, answered in evaluation.models.items():
        for row, given in enumerate(joined(evaluation.classes, answered.given)):
            sure = "" if answered.confidence is None else f" ({answered.confidence[row]:.0%})"
            lines[row] += f" · {model} says {given or NO_CLASS_NAME}{sure}"
    return lines
