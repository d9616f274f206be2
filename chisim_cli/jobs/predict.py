"""`predict`: apply a saved classifier or model of topics to a file of documents."""

from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

import numpy as np

from chisim_cli.base.arrays import Array
from chisim_cli.base.errors import ChisimError
from chisim_cli.base.terminal import note
from chisim_cli.classifier.model import Decisions, TextModel
from chisim_cli.classifier.novelty import NoveltyScores
from chisim_cli.classifier.reasons import top_words
from chisim_cli.features.archive import TextBatch
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers import Answers, answer_all, joined
from chisim_cli.jobs.reading import Reading, load_any_model, open_for
from chisim_cli.topics.model import TopicModel

LABEL_COLUMNS = ("document", "label", "score", "flag", "text", "confidence", "because")
GROUP_COLUMNS = ("document", "groups", "text", "strengths", "names", "subgroups")
NO_TEXT = "no text"
NO_KNOWN_WORD = "no word in common with the training set"
NO_LABEL_FITS = "no label fits"
_TOP_COLUMNS = ("top", "top_confidence")
_NUMBER_COLUMNS = ("score", "confidence")
_REASONS = 5  # words shown in the column `because`

UNCALIBRATED = (
    "the confidence is uncalibrated, as the model had too few labels to check it on."
    " It ranks the documents, but is not the probability of being right"
)


@dataclass(frozen=True, kw_only=True)
class AnswerOptions:
    """What a caller asks of the labels, beyond the labels themselves."""

    min_confidence: float = 0.0
    no_reasons: bool = False
    top: int | None = None
    allow_none: bool = False

    def __post_init__(self) -> None:
        if self.top is not None and not (isinstance(self.top, Integral) and self.top > 0):
            raise ChisimError(f"top is a number of labels, 1 or more, not {self.top!r}")

    @property
    def needing_confidence(self) -> list[str]:
        """Return those of the given flags that need a classifier's confidence."""
        given = {
            "--min-confidence": self.min_confidence,
            "--top": self.top,
            "--allow-none": self.allow_none,
        }
        return [flag for flag, value in given.items() if value]


def apply_model(
    model: Path, new: Source, reading: Reading, asked: AnswerOptions, scheduler: str | None
) -> Sheet:
    """Return a row for each document of `new`, with its labels or its topics."""
    saved = load_any_model(model)
    file = open_for(saved, new, reading.columns())
    if saved.kind == "classifier":
        return answer_all(file, ModelLabeller(saved.model, asked), scheduler)
    if flags := asked.needing_confidence:
        raise ChisimError(f"{flags[0]} is for labels, and this is a model of topics")
    return answer_all(file, ModelGrouper(saved.model), scheduler)


@dataclass(frozen=True)
class ModelLabeller:
    """The `Answerer` for the default classifier: labels, with confidence, flags and reasons."""

    model: TextModel
    asked: AnswerOptions
    is_thread_safe = True

    def __post_init__(self) -> None:
        if not self.model.calibration.is_learned:
            note(f"Note: {UNCALIBRATED}")

    @property
    def columns(self) -> tuple[str, ...]:
        return LABEL_COLUMNS + _TOP_COLUMNS if self.asked.top else LABEL_COLUMNS

    @property
    def row_size(self) -> int:
        return len(self.model.classes)

    def answer(self, texts: list[str]) -> Answers:
        model = self.model
        scored = model.score(TextBatch.of(texts))
        decisions = model.decide(scored)
        _, probabilities, chosen = decisions
        novelty = model.novelty_scores(scored)
        is_unknown = novelty.known_word_share == 0
        if self.asked.allow_none:
            chosen[is_unknown | self._fits_no_class(novelty)] = False
        has_label = np.asarray(chosen.any(axis=1))
        confidence = model.calibration.confidence(probabilities, chosen).round(4)
        flags = {  # a document gets the first that applies
            NO_KNOWN_WORD: is_unknown,
            NO_LABEL_FITS: ~has_label,
            "unlike the training documents": model.novelty.is_novel(novelty),
            "low confidence": confidence < self.asked.min_confidence,
        }
        because = [""] * len(texts)
        if not self.asked.no_reasons:
            words, _ = top_words(model, scored, decisions.best, _REASONS)
            because = [", ".join(own) for own in words]
        answers: Answers = {
            "label": joined(model.classes, chosen),
            "score": decisions.margins.max(axis=1).round(4).tolist(),
            "flag": np.select(list(flags.values()), list(flags), "").tolist(),
            "confidence": np.where(
                has_label | model.multilabel, confidence, np.array(None)
            ).tolist(),
            "because": [
                own if shown else "" for own, shown in zip(because, has_label, strict=True)
            ],
        }
        if self.asked.top:
            answers |= self._ranked(decisions)
        return blank_for_empty_texts(answers, texts)

    def _fits_no_class(self, novelty_scores: NoveltyScores) -> Array:
        """Mark the documents that --allow-none leaves without a label.

        A model that has itself learned when no label applies needs no such rule.
        """
        if self.model.calibration.may_be_empty:
            return np.zeros(len(novelty_scores.best_margin), bool)
        return self.model.no_class.is_novel(novelty_scores)

    def _ranked(self, decisions: Decisions) -> Answers:
        """Return the columns of --top: the best classes and their probabilities."""
        # The margins break ties between classes whose probabilities round to 0 or 1.
        # The label comes first, even if it is a rare class that is not the likeliest.
        keys = -decisions.margins, -decisions.probabilities, ~decisions.predicted
        order = np.lexsort(keys)[:, : self.asked.top]
        names = np.array([str(name) for name in self.model.classes], object)[order]
        probabilities = np.take_along_axis(decisions.probabilities, order, axis=1)
        return {
            "top": [";".join(own) for own in names],
            "top_confidence": [";".join(f"{x:.4f}" for x in own) for own in probabilities],
        }


def blank_for_empty_texts(answers: Answers, texts: list[str]) -> Answers:
    """Blank all answers about an empty text, and flag it.

    Its label would come from the sizes of the classes alone.
    """
    if all(texts):
        return answers
    blanks = {"flag": NO_TEXT} | dict.fromkeys(_NUMBER_COLUMNS)
    return {
        column: [
            cell if text else blanks.get(column, "")
            for cell, text in zip(cells, texts, strict=True)
        ]
        for column, cells in answers.items()
    }


@dataclass(frozen=True)
class ModelGrouper:
    """The `Answerer` for a model of topics."""

    model: TopicModel

    columns = GROUP_COLUMNS
    is_thread_safe = True

    @property
    def row_size(self) -> int:
        return len(self.model.names) + len(self.model.tree.parents)

    def answer(self, texts: list[str]) -> Answers:
        tree = self.model.tree
        vectors = self.model.embed(TextBatch.of(texts))
        strengths = self.model.groups.strengths(vectors)
        subgroups = tree.leaves_of(tree.memberships(vectors, strengths > 0))
        return describe_groups(strengths, self.model.names, subgroups)


def describe_groups(strengths: Array, names: list[str], subgroups: list[list[str]]) -> Answers:
    """Return the output columns for strengths of documents × groups. Groups count from 1."""
    is_member = strengths > 0
    return {
        "groups": joined(range(1, len(names) + 1), is_member),
        "strengths": [";".join(f"{x:.2f}" for x in own[own > 0]) for own in strengths],
        "names": joined(names, is_member),
        "subgroups": [";".join(own) for own in subgroups],
    }
