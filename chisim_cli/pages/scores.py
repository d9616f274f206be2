"""The page of an evaluation: its tables, a clickable confusion matrix and a calibration curve."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from chisim_cli.files.writers.table import Table
from chisim_cli.jobs.answers import joined
from chisim_cli.jobs.evaluation import NO_CLASS, Confusions, Evaluation
from chisim_cli.pages.html_file import CHARACTERS, cut_to_fit, dimmed_spans, write_html
from chisim_cli.pages.score_tables import (
    NO_CLASS_NAME,
    acceptable_table,
    class_table,
    confusion_table,
    mistakes_table,
    overall_table,
    paired_test,
    ranking_table,
    rare_table,
)

_MOST_CLASSES = 20  # with a row of their own in the confusion matrix, which then fits a screen
_OTHERS = -2  # the position of all further classes there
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
        "multilabel": evaluation.multilabel,
        "cells": {
            model: _cells(evaluation.confusions(model), with_texts) for model in evaluation.models
        },
        "names": [document.name for document in documents],
        "texts": texts,
        "dimmed": dimmed_spans(evaluation.passages, texts),
        "truth": joined(evaluation.classes, evaluation.truth) if with_texts else [],
        "answers": _answers(evaluation) if with_texts else [],
    }
    write_html(path, "scores", title, " ".join(notes), data)


def _sections(evaluation: Evaluation, with_texts: bool) -> list[Section]:
    """Return the page's sections in order, without the empty ones."""
    sections = [_table(rare_table(evaluation)), _table(overall_table(evaluation))]
    if len(evaluation.models) > 1:
        verdicts, table = paired_test(evaluation)
        changed = evaluation.disagreements().tolist() if with_texts else []
        sections.append(_table(table, kind="paired", verdicts=verdicts, changed=changed))
    sections.append(_table(ranking_table(evaluation)))
    for model in evaluation.models:
        own = [
            _table(class_table(evaluation, model), kind="classes"),
            _table(mistakes_table(evaluation, model), kind="mistakes"),
            _matrix(evaluation, model, with_texts),
            _table(confusion_table(evaluation, model, with_examples=False), kind="confusions"),
            _table(acceptable_table(evaluation, model)),
        ]
        sections += [section | {"model": model} for section in own]
    sections.append(_calibration(evaluation))
    return [
        section for section in sections if [] not in (section.get("rows"), section.get("curves"))
    ]


def _table(table: Table, kind: str = "table", **more: Any) -> Section:
    return {
        "kind": kind,
        "title": table.title,
        "header": table.header,
        "rows": [[cell.text for cell in row] for row in table.rows],
        "notes": table.notes,
        **more,
    }


def _cells(confusions: Confusions, with_texts: bool) -> list[dict[str, Any]]:
    return [
        {"truth": true, "given": given, "count": len(rows), "documents": rows if with_texts else []}
        for (true, given), rows in sorted(confusions.items())
    ]


def _matrix(evaluation: Evaluation, model: str, with_texts: bool) -> Section:
    confusions = evaluation.confusions(model)
    occurring = {position for pair in confusions for position in pair} - {NO_CLASS}
    shown = sorted(occurring)
    notes = ["Rows are the true classes, and columns the model's. Each cell counts documents."]
    if evaluation.multilabel:
        notes.append("Off the diagonal, the row's label was missed and the column's was added.")
    if len(shown) > _MOST_CLASSES:
        notes.append(
            f"Of the {len(shown):,} classes that a test document has or was given, these"
            f" {_MOST_CLASSES} have the most mistakes. Where the row and the column of the other"
            " classes meet, the cell counts only the mistakes among them."
        )
        ranked = [own.position for own in evaluation.mistakes_by_class(model)]
        shown = [position for position in ranked if position in occurring][:_MOST_CLASSES]
    return {
        "kind": "matrix",
        "title": "Confusion matrix",
        "shown": shown,
        "cells": _cells(_gathered(confusions, {NO_CLASS, *shown}), with_texts),
        "notes": notes,
    }


def _gathered(confusions: Confusions, shown: set[int]) -> Confusions:
    """Gather the mistakes of the classes that are not shown, with each document once in a cell."""
    cells: Confusions = defaultdict(list)
    for (true, given), rows in confusions.items():
        if true != given or true in shown:
            cells[true if true in shown else _OTHERS, given if given in shown else _OTHERS] += rows
    return {pair: list(dict.fromkeys(rows)) for pair, rows in cells.items()}


def _calibration(evaluation: Evaluation) -> Section:
    curves = [
        {"model": model, "points": [[round(float(x), 4) for x in point] for point in curve]}
        for model in evaluation.models
        if (curve := evaluation.calibration_curve(model))
    ]
    return {"kind": "calibration", "title": "Calibration", "curves": curves}


def _answers(evaluation: Evaluation) -> list[dict[str, Any]]:
    """Return each model's labels for the documents, and its confidence if it has one."""
    return [
        {
            "model": model,
            "given": joined(evaluation.classes, own.given),
            "confidence": None if own.confidence is None else [f"{x:.0%}" for x in own.confidence],
        }
        for model, own in evaluation.models.items()
    ]
