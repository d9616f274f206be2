"""What a model is to expect of documents without labels, and how they differ from its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from chisim_cli.analysis.quantification import FEWEST_HELD_OUT
from chisim_cli.base.arrays import Array
from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.novelty import FALSE_ALARMS
from chisim_cli.features.archive import TextBatch
from chisim_cli.features.words import is_word
from chisim_cli.files.sheet import Row, Sheet

_DOUBTFUL = 0.3  # of the held-out texts
_USUALLY_DOUBTFUL = 0.27  # of new ones: the final model is a little clearer than its folds
_STANDARD_ERRORS = 3  # for a difference to be more than chance
_LEAST_EXCESS = 0.02  # of the documents, for it to matter
_MOST_WORDS = 100_000  # that are counted; beyond them the rarer half is forgotten
_MAIN_CLASSES = 10  # that are shown without --details
_NEW_WORDS = 15  # that are shown
_LEAST_FREQUENT = 3  # documents


class Observed(NamedTuple):
    """Sums over a batch's documents."""

    size: int
    confidence: float
    n_novel: int
    n_doubtful: int  # whose best margin is as low as those of the least clear held-out texts
    given: Array  # for each class
    new_words: Counter[str]  # by the number of documents that have them


def observe(models: Sequence[TextModel], texts: list[str]) -> list[Observed]:
    batch = TextBatch.of(texts)
    return [_observed(model, batch) for model in models]


def _observed(model: TextModel, batch: TextBatch) -> Observed:
    scored = model.score(batch)
    _, probabilities, chosen = model.decide(scored)
    novelty = model.novelty_scores(scored)
    spellings = batch.words.spellings
    frequency = np.bincount(scored.views.words.indices, minlength=len(spellings))
    unknown = np.flatnonzero(scored.views.numbers < 0).tolist()
    return Observed(
        size=len(batch.texts),
        confidence=model.calibration.confidence(probabilities, chosen).sum(),
        n_novel=model.novelty.is_novel(novelty).sum(),
        n_doubtful=(novelty.best_margin < _doubtful_margin(model)).sum(),
        given=chosen.sum(axis=0),
        new_words=Counter(
            {spellings[i]: int(frequency[i]) for i in unknown if is_word(spellings[i])}
        ),
    )


def _doubtful_margin(model: TextModel) -> float:
    best = model.memory.archive_margins.max(axis=1).astype(float)
    return float(np.quantile(best, _DOUBTFUL)) if len(best) else -np.inf


class Drift:
    """Confidence is true of documents like the held-out ones, and of no others.

    So the accuracy is given only while no more documents than those look unfamiliar.
    """

    def __init__(self, name: str, model: TextModel) -> None:
        self.name = name
        self._model = model
        self._n_held_out = model.memory.n_held_out_labels
        self._sums = Observed(0, 0.0, 0, 0, np.zeros(len(model.classes)), Counter())

    def add(self, observed: Observed) -> None:
        words = self._sums.new_words
        words.update(observed.new_words)
        if len(words) > _MOST_WORDS:
            words = Counter(dict(words.most_common(_MOST_WORDS // 2)))
        pairs: Iterator[tuple[Any, Any]] = zip(self._sums[:-1], observed[:-1], strict=True)
        self._sums = Observed._make([*(earlier + new for earlier, new in pairs), words])

    @property
    def expected_accuracy(self) -> float | None:
        """The mean confidence, less any excess of doubtful documents, which may be of no class.

        With several labels, it is the share of documents that get exactly theirs.
        """
        sums = self._sums
        excess = max(sums.n_doubtful / sums.size - _USUALLY_DOUBTFUL, 0)
        return None if self.doubt else max(sums.confidence / sums.size - excess, 0.0)

    @property
    def doubt(self) -> str:
        """Why the accuracy cannot be told, if so."""
        if self._n_held_out < FEWEST_HELD_OUT:
            return "the model has too few held-out labels"
        if self._exceeds(self._sums.n_novel, FALSE_ALARMS):
            return "too many documents are unlike the training ones, as from another source"
        if self._exceeds(self._sums.n_doubtful, _USUALLY_DOUBTFUL):
            return "too many documents fit no class well, as when there is a new one"
        return ""

    def _exceeds(self, count: int, usual: float) -> bool:
        size = self._sums.size
        error = np.sqrt(usual * (1 - usual) * (1 / size + 1 / self._n_held_out))
        return count / size - usual > max(_STANDARD_ERRORS * error, _LEAST_EXCESS)

    def rows(self, details: bool) -> Iterator[Row]:
        """Yield the verdict, and then the evidence. See `drift_sheet` for the cells."""
        sums, model = self._sums, self._model
        score = None if model.multilabel else model.provenance.score
        verdict = "The documents are like those that the model learned from."
        if self.doubt:
            verdict = f"It cannot be told, because {self.doubt}."
        yield "expected accuracy", self.expected_accuracy, score and score.value, verdict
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
            yield "other classes", len(shares) - _MAIN_CLASSES, None, "--details shows them."

    def _share_rows(self) -> Iterator[Row]:
        """Yield each class's share of the model's labels, the one that has moved most first.

        The share in training is that of the labels which it gives its own texts when held out.
        """
        model = self._model
        own = model.memory.archive_margins
        now = self._sums.given / self._sums.size
        before = model.calibration.chosen(own).mean(axis=0) if len(own) else np.zeros_like(now)
        for column in np.argsort(-np.abs(now - before), kind="stable"):
            in_training = before[column] if len(own) else None
            yield f"share of {model.classes[column]}", now[column], in_training, None


def drift_sheet(drifts: list[Drift], details: bool) -> Sheet:
    """Return the report. `value` and `in training` hold numbers, and `note` holds words."""
    rows = [[drift.name, *map(_rounded, row)] for drift in drifts for row in drift.rows(details)]
    return Sheet(["model", "property", "value", "in training", "note"], rows)


def _rounded(value: Any) -> Any:
    return round(float(value), 4) if isinstance(value, float) else value
