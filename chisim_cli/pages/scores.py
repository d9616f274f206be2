"""An evaluation as one page: its tables, a confusion matrix to click, and the calibration curve."""

import base64
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from chisim_cli.files.writers.figures import figure_bytes, styled
from chisim_cli.files.writers.table import Table
from chisim_cli.jobs.answers.rows import joined
from chisim_cli.jobs.scoring.evaluation import Evaluation
from chisim_cli.label_matrices import alphabetical
from chisim_cli.pages.html_file import write_html
from chisim_cli.pages.score_tables import model_tables, overall_table, paired_table
from chisim_cli.strings import shortened

_MOST_CLASSES = 100  # in the matrix
_MOST_PER_CELL = 100  # documents
_MOST_CHANGED = 1000
_MOST_CHARACTERS = 1500  # of each text
_WITH_TEXTS = "This page holds the texts of the documents. Share it as you would share them."
_WITHOUT_TEXTS = "This page holds no document. With --with-texts, each cell would open its own."

Section = dict[str, Any]  # its `kind` names its builder in evaluation.js


def write_evaluation_page(path: Path, evaluation: Evaluation, title: str, with_texts: bool) -> None:
    """People pass this page on, so unless asked it holds nothing of a document, not even its id."""
    sections = [_table(overall_table(evaluation))]
    if len(evaluation.models) > 1:
        sections.append(_table(paired_table(evaluation)))
    if len(evaluation.models) > 1 and with_texts:
        sections.append(_changes(evaluation))
    for model in evaluation.models:
        sections.append(_matrix(evaluation, model, with_texts))
        sections += map(_table, model_tables(evaluation, model, with_texts))
    sections.append(_calibration(evaluation))
    with_documents = [part for x in sections for part in (x, *x.get("cells", ()))]
    rows = sorted({row for part in with_documents for row in part.get("documents", ())})
    data = {
        "notice": _WITH_TEXTS if with_texts else _WITHOUT_TEXTS,
        "sections": sections,
        "documents": _documents(evaluation, rows),
    }
    write_html(path, "evaluation", title, data)


def _table(table: Table) -> Section:
    rows = [[cell.text for cell in row] for row in table.rows]
    return {
        "kind": "table",
        "title": table.title,
        "header": table.header,
        "rows": rows,
        "notes": table.notes,
    }


def _changes(evaluation: Evaluation) -> Section:
    rows = evaluation.disagreements().tolist()
    return {
        "kind": "changes",
        "title": "Rows that changed",
        "documents": rows[:_MOST_CHANGED],
        "count": len(rows),
    }


def _matrix(evaluation: Evaluation, model: str, with_texts: bool) -> Section:
    worst_first = [name for name, *_ in evaluation.class_rows(model)]
    was_given = evaluation.models[model].given.sum(axis=0)
    worst_first += [
        x for x in evaluation.untested_classes if was_given[evaluation.classes.index(x)]
    ]
    shown = alphabetical(worst_first[:_MOST_CLASSES])
    place = {evaluation.classes.index(name): i for i, name in enumerate(shown)}
    cells = [
        {
            "row": place[true],
            "column": place[given],
            "count": len(rows),
            "documents": rows[:_MOST_PER_CELL] if with_texts else [],
        }
        for (true, given), rows in evaluation.confusions(model).items()
        if true in place and given in place
    ]
    note = "Rows are the true classes, and columns the model's."
    if with_texts:
        note += " A cell opens its documents."
    if evaluation.multilabel:
        note += " Off the diagonal, the row's label was missed and the column's wrongly given."
    if len(worst_first) > _MOST_CLASSES:
        note += f" Only the {_MOST_CLASSES} worst classes are shown."
    title = f"Confusion matrix: {model}"
    return {"kind": "matrix", "title": title, "classes": shown, "cells": cells, "note": note}


@styled
def _calibration(evaluation: Evaluation) -> Section:
    figure = Figure(figsize=(5, 4.6), layout="constrained")
    axes = figure.add_subplot(xlabel="confidence, in percent", ylabel="right, in percent")
    axes.plot([0, 100], [0, 100], color="0.7", linewidth=1, label="as right as confident")
    for model in evaluation.models:
        if curve := evaluation.calibration_curve(model):
            confidence, right, sizes = np.array(curve).T
            axes.plot(100 * confidence, 100 * right, linewidth=1, label=model)
            axes.scatter(100 * confidence, 100 * right, s=8 + 200 * np.sqrt(sizes / sizes.sum()))
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left")
    picture = base64.b64encode(figure_bytes(figure, "svg")).decode()
    return {
        "kind": "picture",
        "title": "Calibration",
        "source": f"data:image/svg+xml;base64,{picture}",
        "description": "Each dot is the documents in a tenth of the confidence scale, and is larger"
        " the more they are. Below the grey line, the model is too sure.",
    }


def _documents(evaluation: Evaluation, rows: list[int]) -> dict[int, dict[str, Any]]:
    """By row: those that some part of the page can open."""
    labels = joined(evaluation.classes, evaluation.truth[rows])
    documents: dict[int, dict[str, Any]] = {}
    for row, label in zip(rows, labels, strict=True):
        document = evaluation.documents[row]
        text = shortened(document.as_written, _MOST_CHARACTERS)
        documents[row] = {"name": document.name, "text": text, "label": label, "answers": []}
    for model, answered in evaluation.models.items():
        for row, given in zip(rows, joined(evaluation.classes, answered.given[rows]), strict=True):
            sure = "" if answered.confidence is None else f" ({answered.confidence[row]:.0%})"
            documents[row]["answers"].append(f"{model} says {given}{sure}")
    return documents
