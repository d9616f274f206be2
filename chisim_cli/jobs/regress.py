"""`regress`: estimate what goes with each class, from a random labelled sample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.design_based import (
    Sample,
    SeparationError,
    chances_within,
    weights_for_terms,
)
from chisim_cli.analysis.regression import Coefficients, Regression
from chisim_cli.base.arrays import Array
from chisim_cli.base.errors import ChisimError, listed, require_one_of
from chisim_cli.base.terminal import note
from chisim_cli.files.dates import ORDERS
from chisim_cli.files.documents.dataset import group_numbers
from chisim_cli.files.documents.draws import CHOSEN, RANDOM
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Row, Sheet
from chisim_cli.jobs.methods_paragraph import (
    ESTIMATOR,
    OUTSIDE_THE_DRAW,
    joined_with_and,
    paragraph_of,
    sample_sentences,
)
from chisim_cli.jobs.reading import Reading
from chisim_cli.jobs.sampled_archive import Predicting, SampledArchive, open_sampled
from chisim_cli.jobs.subsets import position_in
from chisim_cli.jobs.terms import Column, Design, Labelled, design_of, read_column

_FEW_GROUPS = 30  # with fewer, clustered errors are known to come out too small


@dataclass(frozen=True, kw_only=True)
class Question:
    """The flags that say what to regress on."""

    on: Sequence[str]
    logistic: bool = False
    group_column: str | None = None
    date_order: str | None = None

    def __post_init__(self) -> None:
        if not self.on:
            raise ChisimError("name at least one column to regress on")
        require_one_of(self.date_order, ORDERS)


@dataclass(frozen=True, kw_only=True)
class Regressions:
    """Each class's coefficients."""

    design: Design
    by_class: dict[str, Coefficients | None]  # None where the terms separate the class
    multilabel: bool
    logistic: bool
    n_labels: int
    interval_notes: list[str]  # sentences without which a reader would misread the intervals
    paragraph: str  # for a methods section

    def sheet(self) -> Sheet:
        return Sheet(["label", "term", *Coefficients._fields], self._rows())

    def _rows(self) -> Iterator[Row]:
        none = (None,) * len(Coefficients._fields)
        for label, found in self.by_class.items():
            for number, term in enumerate(self.design.terms):
                figures = [float(f"{own[number]:.6g}") for own in found] if found else none
                yield label, term.name, *figures
            yield from ((label, name, *none) for name in self.design.withheld)


class _Draws(NamedTuple):
    """Each array has a value for each document."""

    chances: Array  # 0 for a document that could not have been drawn
    is_answered: Array  # it was drawn, and labelled
    is_unanswered: Array  # it was drawn, but got no label
    is_certain: Array  # it could not have been drawn, but has a label


def regress_classes(
    source: Source, reading: Reading, question: Question, predicting: Predicting
) -> Regressions:
    """Regress each class on the columns of a file that holds a random labelled sample."""
    file = open_sampled(source, reading, predicting.random_sample, question.group_column)
    positions = [position_in(file, name, "--on") for name in question.on]
    archive = SampledArchive(file)
    documents = archive.documents
    columns = [
        read_column(file.other_columns[at], [x.others[at] for x in documents], question.date_order)
        for at in dict.fromkeys(positions)
    ]
    draws = _draws_of(archive)
    groups = group_numbers(documents) if question.group_column else np.arange(len(documents))
    design = _design(archive, columns, draws, groups, question.group_column)

    rows = design.rows
    (predictions, dependence), of_predictions = archive.predict(predicting)
    regression = Regression(
        terms=design.matrix(),
        chances=draws.chances[rows],
        answered=np.flatnonzero(draws.is_answered[rows]),
        unanswered=np.flatnonzero(draws.is_unanswered[rows]),
        certain=np.flatnonzero(draws.is_certain[rows]),
        dependence=dependence,
        clusters=groups[rows] if question.group_column else None,
        logistic=question.logistic,
    )
    sampled = rows[regression.answered]
    sample = Sample(archive.labels[sampled], predictions[sampled], draws.chances[sampled])
    weights = weights_for_terms(sample, regression.terms[regression.answered])
    by_class = _by_class(archive, design, regression, predictions[rows], weights)

    sentences = _method_sentences(archive, regression, question, of_predictions)
    if question.group_column and (n_groups := len(np.unique(groups[rows]))) < _FEW_GROUPS:
        note(f"Warning: with only {n_groups} groups, clustered intervals are often too narrow")
    return Regressions(
        design=design,
        by_class=by_class,
        multilabel=archive.multilabel,
        logistic=question.logistic,
        n_labels=len(sampled),
        interval_notes=list(_interval_notes(archive, regression, question)),
        paragraph=paragraph_of([*sentences, *design.left_out]),
    )


def _draws_of(archive: SampledArchive) -> _Draws:
    """Read the record of the draw."""
    documents = archive.documents
    is_labelled = np.array([document.is_labelled for document in documents])
    is_drawn = np.array([document.drawn == RANDOM for document in documents])
    chances = np.array([document.chance for document in documents], float)
    if not archive.has_chances:
        chances[:] = [bool(document.drawn) or not document.is_labelled for document in documents]
    in_frame = chances > 0
    is_drawn &= in_frame
    if is_drawn.any():
        chances[is_drawn] = chances_within(chances[is_drawn], in_frame.sum())
    is_certain = is_labelled & ~in_frame
    if is_certain.any() and not is_labelled[~in_frame].all():
        raise ChisimError(
            f"{archive.name} has rows that had no chance of being drawn, some with labels and some"
            " without. Counting only the labelled ones could bias the result. Draw from the others"
            " first: `chisim label` begins with them"
        )
    return _Draws(chances, is_drawn & is_labelled, is_drawn & ~is_labelled, is_certain)


def _design(
    archive: SampledArchive,
    columns: list[Column],
    draws: _Draws,
    groups: Array,
    group_column: str | None,
) -> Design:
    """Return the regression's terms, for the documents of which the sample can speak."""
    unusable = {"came after the last draw": (draws.chances == 0) & ~draws.is_certain}
    unit = "random labels"
    if group_column:
        unit = f"values of {group_column} with a random label"
        has_no_group = np.array([not document.group for document in archive.documents])
        unusable[f"have no value of {group_column}"] = has_no_group
    labelled = Labelled(np.where(draws.is_answered, groups, -1), unit, draws.chances)
    return design_of(columns, labelled, unusable)


def _by_class(
    archive: SampledArchive,
    design: Design,
    regression: Regression,
    predictions: Array,
    weights: Array,
) -> dict[str, Coefficients | None]:
    """Regress each class. Say why if one has no coefficients, and refuse if none has any."""
    labels = archive.labels[design.rows]
    by_class: dict[str, Coefficients | None] = dict.fromkeys(archive.classes)
    problems = []
    for column, name in enumerate(archive.classes):
        try:
            by_class[name] = regression.coefficients(
                labels[:, column], predictions[:, column], weights
            )
        except SeparationError as error:
            problems.append(_separation(name, design, error.drift))
    advice = "Leave out --logistic, merge rare values, or label more"
    if not any(by_class.values()):
        raise ChisimError(f"{problems[-1]}. {advice}")
    for problem in problems[:5]:
        note(f"Warning: {problem}, and its rows are empty")
    if problems:
        note(f"{len(problems):,} class(es) have no coefficients. {advice}")
    return by_class


def _separation(label: str, design: Design, drift: Array) -> str:
    """Name the terms whose coefficients grow without end."""
    sizes = np.abs(drift[1:])
    names = [design.terms[i + 1].name for i in np.flatnonzero(sizes >= sizes.max() / 2)]
    return (
        f"separation: on one side of {listed(names, 5)}, all of the labelled documents have the"
        f" class '{label}' or none do, so its log-odds are infinite"
    )


def _method_sentences(
    archive: SampledArchive,
    regression: Regression,
    question: Question,
    of_predictions: str,
) -> Iterator[str]:
    kind = "logistic regression" if question.logistic else "linear probability model"
    yield (
        f"Each class was regressed on {joined_with_and(list(question.on))} by a {kind}, over"
        f" {len(regression.terms):,} documents of {archive.name}."
    )
    if archive.is_fully_labelled:
        yield "Each of them had a label."
    else:
        yield of_predictions
        yield (
            f"A labelled random sample of {len(regression.answered):,} corrected those predictions,"
            f" {ESTIMATOR}."
        )
        chances = regression.chances[regression.answered]
        yield from sample_sentences(
            archive.has_chances, np.ptp(chances) == 0, len(regression.unanswered)
        )
    # A copy of a drawn text gets its label without having been drawn, but nobody chose it.
    drawn_texts = {x.text for x in archive.documents if x.drawn == RANDOM}
    chosen_texts = {x.text for x in archive.documents if x.is_labelled and x.drawn == CHOSEN}
    if n_chosen := len(chosen_texts - drawn_texts):
        yield f"{n_chosen:,} labels that were chosen, and not drawn, served only the predictions."
    if len(regression.certain):
        yield OUTSIDE_THE_DRAW.format(len(regression.certain))
    yield _kind_of_errors(archive, regression, question)


def _interval_notes(
    archive: SampledArchive, regression: Regression, question: Question
) -> Iterator[str]:
    """Say where the intervals are not the plain robust ones that a reader would assume."""
    if question.group_column:
        yield _kind_of_errors(archive, regression, question)
    if n_unanswered := len(regression.unanswered):
        yield (
            f"The intervals and p allow for whatever classes the {n_unanswered:,} unanswered"
            " documents of the sample have. The standard errors do not."
        )


def _kind_of_errors(archive: SampledArchive, regression: Regression, question: Question) -> str:
    errors = "robust (sandwich)"
    if regression.clusters is not None:
        n_groups = len(np.unique(regression.clusters))
        errors = f"clustered by {question.group_column} ({n_groups:,} groups)"
    of_sample = "" if archive.is_fully_labelled else ", and include the error of the sample"
    return f"Standard errors are {errors}{of_sample}."
