"""What to expect of a trained model, from its held-out folds."""

from typing import Any

import numpy as np

from chisim_cli.apply.cross_validation import CrossValidation
from chisim_cli.apply.training import Training
from chisim_cli.arrays import Array
from chisim_cli.experiment.scores import label_scores
from chisim_cli.report.table import Cell, Table

PRECISIONS = (0.90, 0.95, 0.99)
_CONFUSIONS = 8
_FEWEST_ACCEPTED = 10


def expectations(training: Training, held: CrossValidation) -> list[Table]:
    truth = training.labels[held.rows]
    classes = training.classes
    task = training.task
    metrics = task.metrics[:2]
    methods = {next(iter(training.config.methods)): held.given} | held.baselines
    overall = [[id, *label_scores(truth, given, metrics).values()] for id, given in methods.items()]
    scores = label_scores(truth, held.given, (), classes)
    by_class = [
        [
            name,
            f"{size:,}",
            *(scores[f"{x}:{name}"] if tested else "" for x in ("precision", "recall")),
        ]
        for name, size, tested in zip(
            classes, training.labels.sum(axis=0), truth.sum(axis=0), strict=True
        )
    ]
    source = (
        f"In percent, on {len(truth):,} documents, each held out in one of {held.n_folds} folds."
    )
    return [
        _table("What to expect", ["method", *metrics], overall, source),
        _table("By class", ["class", "documents", "precision", "recall"], by_class),
        _table(
            "Commonest confusions",
            ["true", "taken for", "documents"],
            _confusions(truth, held.given, classes),
        ),
        _table(
            "What can be accepted unread",
            ["precision", "share of documents", "--min-confidence"],
            [
                [f"{x:.0%}", *acceptable(held.confidence, (held.given == truth).all(axis=1), x)]
                for x in PRECISIONS
            ],
            "The most confident documents, as long as so many of them get exactly their labels."
            " New documents that differ from these will do worse.",
        ),
    ]


def acceptable(confidence: Array, right: Array, precision: float) -> tuple[float, str]:
    """The largest share of the documents that is precise enough, and its least confidence."""
    order = np.argsort(-confidence, kind="stable")
    ranked = confidence[order].round(4)
    taken = np.arange(1, len(order) + 1)
    is_cut = (np.diff(ranked, append=-1) < 0) & (taken >= _FEWEST_ACCEPTED)
    enough = np.flatnonzero(is_cut & (right[order].cumsum() >= precision * taken))
    return (taken[enough[-1]] / len(order), f"{ranked[enough[-1]]:g}") if len(enough) else (0.0, "")


def _confusions(truth: Array, given: Array, classes: list[str]) -> list[list[Any]]:
    counts = (truth & ~given).T.astype(float) @ (given & ~truth)
    worst = np.unravel_index(
        np.argsort(-counts, axis=None, kind="stable")[:_CONFUSIONS], counts.shape
    )
    return [
        [classes[i], classes[j], f"{counts[i, j]:,.0f}"]
        for i, j in zip(*worst, strict=True)
        if counts[i, j]
    ]


def _table(title: str, header: list[str], rows: list[list[Any]], *notes: str) -> Table:
    cells = [[Cell(x if isinstance(x, str) else f"{100 * x:.1f}") for x in row] for row in rows]
    return Table(title, header, cells, notes=list(notes))
