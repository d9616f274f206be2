"""Detect drift: how new documents differ from a model's training documents.

This is what `evaluate` reports when the documents have no labels. If they do not differ, it also
estimates the model's accuracy on them.
"""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.analysis.quantification import FEWEST_HELD_OUT
from chisim_cli.base.arrays import Array
from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.novelty import FALSE_ALARMS
from chisim_cli.features.archive import TextBatch
from chisim_cli.features.passage_search import find_passages
from chisim_cli.features.passages import Passages
from chisim_cli.features.words import Words, is_word
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.files.writers.table import plain_table, to_text

# A document is doubtful if its best margin is below this quantile of the held-out ones.
_DOUBTFUL = 0.3
# The share of new documents that are doubtful without any drift. It is below `_DOUBTFUL` because
# the final model has learned from more texts than its folds, and so has wider margins.
_USUALLY_DOUBTFUL = 0.27
# A share must exceed the usual one by this many standard errors to count as drift.
_STANDARD_ERRORS = 3
# It must also exceed it by this much, since in a large file any excess is significant.
_LEAST_EXCESS = 0.02
_MOST_WORDS = 100_000  # new words counted in memory; beyond that, the rarer half is forgotten
_MAIN_CLASSES = 10  # classes shown without --details
_NEW_WORDS = 15  # new words shown
_NEW_PASSAGES = 3  # new passages shown
_LEAST_FREQUENT = 3  # documents that a new word must occur in to be shown

_ON_NEW_PASSAGES = (
    "This report allows for them, but `predict` may flag the documents that have one until you"
    " train on some."
)


class Observed(NamedTuple):
    """Sums over a batch's documents."""

    size: int
    confidence: float
    n_novel: int
    n_doubtful: int  # whose best margin is as low as those of the least clear held-out texts
    given: Array  # how many documents got each class
    new_passages: Counter[str]  # their starts, by the number of documents that have them
    new_words: Counter[str]  # likewise


def observe(models: Sequence[TextModel], texts: list[str]) -> list[Observed]:
    """Return each model's sums over one batch of texts."""
    batch = TextBatch.of(texts)
    return [_observed(model, batch) for model in models]


def _observed(model: TextModel, batch: TextBatch) -> Observed:
    """Return the sums for the answers that `predict` gives.

    A new passage would make every text look unfamiliar, so the texts are judged without it. Where
    it changes an answer, that answer is less probable, and the expected accuracy falls.
    """
    scored = model.score(batch)
    _, probabilities, chosen = model.decide(scored)
    if new_passages := _new_passages(model, scored.texts):
        scored = model.score(TextBatch(new_passages.cut(batch.texts).texts))
        probabilities = model.decide(scored).probabilities
    novelty = model.novelty_scores(scored)
    spellings = scored.words.spellings
    frequency = np.bincount(scored.views.words.indices, minlength=len(spellings))
    unknown = np.flatnonzero(scored.views.numbers < 0).tolist()
    size = len(batch.texts)
    return Observed(
        size=size,
        confidence=model.calibration.confidence(probabilities, chosen).sum(),
        n_novel=model.novelty.is_novel(novelty).sum(),
        n_doubtful=(novelty.best_margin < _doubtful_margin(model)).sum(),
        given=chosen.sum(axis=0),
        new_passages=Counter({str(x): round(x.share * size) for x in new_passages.sightings}),
        new_words=Counter(
            {spellings[i]: int(frequency[i]) for i in unknown if is_word(spellings[i])}
        ),
    )


def _new_passages(model: TextModel, texts: Sequence[str]) -> Passages:
    """Return the passages that these texts repeat, and that the training texts did not."""
    # Only the first texts are searched, so they are shuffled by their hashes.
    found = find_passages(sorted(dict.fromkeys(texts), key=lambda text: zlib.crc32(text.encode())))
    is_known = [model.vocabulary.has_all_pairs(Words.of(x.pieces)) for x in found.sightings]
    return found.select(~np.array(is_known, bool))


def _doubtful_margin(model: TextModel) -> float:
    """Return the best margin below which a document counts as doubtful."""
    best = model.memory.archive_margins.max(axis=1).astype(float)
    return float(np.quantile(best, _DOUBTFUL)) if len(best) else -np.inf


class Drift:
    """The running sums of one model's answers about new documents, and the report on them.

    The model's confidence is only calibrated for documents like its held-out ones. So an accuracy
    is given only if unfamiliar documents are no commoner here than among those.
    """

    def __init__(self, name: str, model: TextModel) -> None:
        self.name = name
        self._model = model
        self._n_held_out = model.memory.n_held_out_labels
        self._sums = Observed(0, 0.0, 0, 0, np.zeros(len(model.classes)), Counter(), Counter())

    def add(self, observed: Observed) -> None:
        words = self._sums.new_words
        words.update(observed.new_words)
        if len(words) > _MOST_WORDS:
            words = Counter(dict(words.most_common(_MOST_WORDS // 2)))
        pairs: Iterator[tuple[Any, Any]] = zip(self._sums[:-1], observed[:-1], strict=True)
        self._sums = Observed._make([*(earlier + new for earlier, new in pairs), words])

    @property
    def expected_accuracy(self) -> float | None:
        """Estimate the accuracy, or return None if there is a reason to doubt the estimate.

        It is the mean confidence, minus any excess of doubtful documents, since those may belong to
        no class. With several labels, it is the share of documents that get exactly their labels.
        """
        sums = self._sums
        excess = max(sums.n_doubtful / sums.size - _USUALLY_DOUBTFUL, 0)
        confirmed = 1 - self._model.provenance.unanswered_share
        return None if self.doubt else confirmed * max(sums.confidence / sums.size - excess, 0.0)

    @property
    def doubt(self) -> str:
        """Return the reason why the accuracy cannot be estimated, or "" if it can."""
        if self._n_held_out < FEWEST_HELD_OUT:
            return "the model has too few held-out labels"
        if self._exceeds(self._sums.n_novel, FALSE_ALARMS):
            return "too many documents are unlike the training ones, perhaps from another source"
        if self._exceeds(self._sums.n_doubtful, _USUALLY_DOUBTFUL):
            return "too many documents fit no class well, perhaps because a new class has appeared"
        return ""

    def _exceeds(self, count: int, usual: float) -> bool:
        """Tell whether `count` documents are clearly more than the `usual` share of all."""
        size = self._sums.size
        error = np.sqrt(usual * (1 - usual) * (1 / size + 1 / self._n_held_out))
        return count / size - usual > max(_STANDARD_ERRORS * error, _LEAST_EXCESS)

    def rows(self, details: bool) -> Iterator[Row]:
        """Yield the verdict, and then the evidence. See `drift_sheet` for the cells."""
        sums, model = self._sums, self._model
        score = None if model.multilabel else model.provenance.score
        verdict = "The documents are like those that the model learned from."
        if sums.new_passages:
            verdict = "The documents have new passages, and are otherwise like the training ones."
        if unanswered := model.provenance.unanswered_share:
            verdict += f" {unanswered:.0%} of its random sample got no label, and count as wrong."
        if self.doubt:
            verdict = f"The accuracy cannot be estimated, because {self.doubt}."
        yield "expected accuracy", self.expected_accuracy, score and score.value, verdict
        if passages := sums.new_passages.most_common(_NEW_PASSAGES):
            quoted = ", ".join(f"{start} ({n / sums.size:.0%})" for start, n in passages)
            yield "new repeated passages", None, None, f"{quoted}. {_ON_NEW_PASSAGES}"
        frequent = sums.new_words.most_common(_NEW_WORDS)
        words = ", ".join(f"{word} ({n:,})" for word, n in frequent if n >= _LEAST_FREQUENT)
        yield "frequent new words", None, None, words or "none"
        yield "documents", int(sums.size), None, None
        if self._n_held_out >= FEWEST_HELD_OUT:
            yield "unlike the training documents", sums.n_novel / sums.size, FALSE_ALARMS, None
            yield "fit no class well", sums.n_doubtful / sums.size, _DOUBTFUL, None
        shares = list(self._share_rows())
        if details or len(shares) <= _MAIN_CLASSES:
            yield from shares
        else:
            yield from shares[:_MAIN_CLASSES]
            yield "other classes", len(shares) - _MAIN_CLASSES, None, "Give --details to see them."

    def _share_rows(self) -> Iterator[Row]:
        """Yield each class's share of the model's labels, the one that has moved most first.

        The share in training comes from the model's held-out answers, not from the true labels.
        """
        model = self._model
        own = model.memory.archive_margins
        now = self._sums.given / self._sums.size
        before = model.calibration.predicted(own).mean(axis=0) if len(own) else np.zeros_like(now)
        for column in np.argsort(-np.abs(now - before), kind="stable"):
            in_training = before[column] if len(own) else None
            yield f"share of {model.classes[column]}", now[column], in_training, None


def drift_sheet(drifts: list[Drift], details: bool) -> Sheet:
    """Return the report. `value` and `in training` hold numbers, and `note` holds words."""
    rows = [[drift.name, *map(_rounded, row)] for drift in drifts for row in drift.rows(details)]
    return Sheet(["model", "property", "value", "in training", "note"], rows)


def drift_text(drifts: list[Drift], details: bool, title: str) -> str:
    """Return the report for a terminal: its sentences, and then a table of its numbers."""
    sheet = drift_sheet(drifts, details)
    sentences = [f"{model}, {what}: {words}" for model, what, *_, words in sheet.rows if words]
    numbers = [row for *row, _ in sheet.rows if row[2] is not None]
    table = to_text(plain_table(title, sheet.header[:-1], numbers))
    return "\n".join([*(fill(x, 100, subsequent_indent="  ") for x in sentences), "", table])


def _rounded(value: Any) -> Any:
    return round(float(value), 4) if isinstance(value, float) else value
