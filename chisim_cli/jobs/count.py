"""`count`: how much of an archive is about each class."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.intervals import Shares, plain_shares
from chisim_cli.analysis.quantification import Quantifier
from chisim_cli.arrays import Array, Labels
from chisim_cli.classifier.model import ScoredTexts, TextModel
from chisim_cli.classifier.novelty import FALSE_ALARMS
from chisim_cli.errors import ChisimError
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.jobs.answers.rows import tell
from chisim_cli.jobs.answers.subsets import By, Subsets, subsets_of
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.jobs.inputs.saved_models import load_any_model, open_for
from chisim_cli.terminal import note

_log = logging.getLogger(__name__)
_MOST_MARGINS = 2**28  # documents × classes
_FREQUENT = 3 * FALSE_ALARMS  # a share of novel documents that chance doesn't explain
_FEWEST_NOVEL = 5
PLAIN = (
    "Note: these are plain counts, not corrected, since {} to correct them by."
    " The intervals cover the sample, but not the model's errors"
)


@dataclass(frozen=True, kw_only=True)
class ShareTable:
    subsets: Subsets
    labels: list[str]
    counts: list[Array]  # for each subset, the documents that were given each label
    shares: list[Shares]  # for each subset
    is_corrected: bool

    @classmethod
    def plain(cls, subsets: Subsets, labels: list[str], given: Labels) -> "ShareTable":
        counts = [given[rows].sum(axis=0) for rows in subsets.rows.values()]
        shares = list(map(plain_shares, counts, map(len, subsets.rows.values())))
        return cls(subsets=subsets, labels=labels, counts=counts, shares=shares, is_corrected=False)

    def sheet(self) -> Sheet:
        def rows() -> Iterator[Row]:
            for name, counts, shares in zip(
                self.subsets.rows, self.counts, self.shares, strict=True
            ):
                columns = self.labels, counts.tolist(), *np.round(shares, 4).tolist()
                yield from ((name, *cells) for cells in zip(*columns, strict=True))

        return Sheet(["group", "label", "documents", "share", "low", "high"], rows())


class _Answered(NamedTuple):
    """Each has a row for each document."""

    given: Labels
    margins: Array
    is_novel: Array


def count(model: Path, new: Source, options: Options, asked: By) -> ShareTable:
    """Each class's share of the documents that have a text, in each subset."""
    saved = load_any_model(model)
    file = open_for(saved, new, options.columns())
    position = asked.position_in(file)
    documents = [document for document in file.all() if document.text]
    tell(new, file.notes())
    subsets = subsets_of(documents, position, asked)
    texts = [document.text for document in documents]
    if saved.kind == "classifier":
        return _class_shares(saved.model, texts, subsets)
    note(PLAIN.format("topics have no labelled documents"))
    return ShareTable.plain(subsets, saved.model.names, saved.model.strengths(texts) > 0)


def _class_shares(model: TextModel, texts: list[str], subsets: Subsets) -> ShareTable:
    if len(texts) * len(model.classes) > _MOST_MARGINS:
        most = _MOST_MARGINS // len(model.classes)
        raise ChisimError(f"with so many classes, the limit is {most:,} documents: count a sample")
    given, margins, is_novel = _answered(model, texts)
    if is_novel.mean() > _FREQUENT and is_novel.sum() >= _FEWEST_NOVEL:
        note(
            f"Warning: {is_novel.mean():.0%} of the documents are unlike the training documents."
            " The shares assume that each class's texts stay alike, and may be far off"
        )
    table = ShareTable.plain(subsets, list(map(str, model.classes)), given)
    if not model.held_out.is_enough:
        note(PLAIN.format("this model holds too few held-out labels"))
        return table
    estimator = Quantifier(model.held_out, model.calibration)
    shares = []
    for name, rows in subsets.rows.items():
        _log.info("Correcting the shares %s", name)
        shares.append(estimator.shares(margins[rows]))
    return replace(table, shares=shares, is_corrected=True)


def _answered(model: TextModel, texts: list[str]) -> _Answered:
    def of_batch(scored: ScoredTexts) -> _Answered:
        is_novel = model.novelty.is_novel(model.novelty_scores(scored))
        return _Answered(model.decide(scored).chosen, scored.margins.astype(np.float32), is_novel)

    return _Answered(
        *map(np.concatenate, zip(*map(of_batch, model.score_batches(texts)), strict=True))
    )
