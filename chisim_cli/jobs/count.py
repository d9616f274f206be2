"""`count`: how much of an archive is about each class."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from chisim_cli.analysis.difference_estimator import DifferenceEstimate, Sample, best_weight
from chisim_cli.analysis.intervals import Shares, plain_shares
from chisim_cli.base.arrays import Array, Labels, alphabetical, label_matrix
from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.terminal import note
from chisim_cli.classifier.model import TextModel
from chisim_cli.classifier.novelty import FALSE_ALARMS
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.draws import RANDOM, sampling_weights
from chisim_cli.files.documents.labels import as_classes, label_form
from chisim_cli.files.readers.frames import Source
from chisim_cli.jobs.answers import streamed, tell
from chisim_cli.jobs.methods_paragraph import methods_paragraph
from chisim_cli.jobs.predict import load_any_model, open_for
from chisim_cli.jobs.settings import Options
from chisim_cli.jobs.subsets import By, ShareTable
from chisim_cli.jobs.tallies import Known, Sums, Tallies, Tally, judge
from chisim_cli.topics.model import TopicModel

_FREQUENT = 3 * FALSE_ALARMS  # a share of novel documents that chance doesn't explain
_FEWEST_NOVEL = 5
PLAIN = (
    "Note: these are plain counts, not corrected, since {} to correct them by."
    " The intervals cover the sample, but not the model's errors"
)
_ADJUSTED = (
    "corrected for the model's errors on held-out texts by a Bayesian form of the probabilistic"
    " adjusted count (Bella et al., 2010), which assumes that each class's texts are like those"
    " learned from."
)

Estimated = tuple[ShareTable, str]  # with a sentence on how

WANTED_RADIUS = 0.02
_MOST_BY_HEART = 0.1  # of the sample; so few can be counted as they are, without a bias that shows


def count(
    path: Path, new: Source, options: Options, by: By, random_sample: bool, scheduler: str | None
) -> ShareTable:
    """Each class's share of the documents that have a text, in each subset."""
    saved = load_any_model(path)
    model = saved.model
    is_classifier = isinstance(model, TextModel)
    if random_sample and not is_classifier:
        raise ChisimError("--random-sample is for labels, and this is a model of topics")
    columns = replace(
        options.columns(),
        labelled=random_sample,
        labelled_if_drawn=is_classifier,
        random_sample=random_sample,
    )
    file = open_for(saved, new, columns)
    names = list(map(str, model.classes)) if is_classifier else model.names
    tallies = _tallied(model, file, by, len(names), scheduler)

    subsets, groups = tallies.by_subset()
    sums = [group.of_all for group in groups]
    plain = ShareTable(
        subsets=subsets,
        labels=names,
        sizes=[own.size for own in sums],
        counts=[own.given for own in sums],
        shares=[plain_shares(own.given, own.size) for own in sums],
    )
    whole = Tally.sum_of(groups)
    if any(row.drawn == RANDOM and row.labels is not None for row in whole.known):
        sample = SampleCount(whole, model, file.sample.has_chances)
        if sample.n_new:
            _warn_of_novelty(tallies.n_novel_without_chance, sample.n_new, "new documents")
        table, how = _from_sample(plain, groups, sample, file.sample.has_chances)
    elif random_sample:
        raise ChisimError(f"--random-sample: no document of {new.name} has a label")
    else:
        _warn_of_novelty(tallies.n_novel, whole.of_all.size, "documents")
        table, how = _from_model(plain, sums, model)
    data = f"The shares are those among the {whole.of_all.size:,} documents of {new.name}"
    data += f", by {subsets.per or subsets.column}." if subsets.column else "."
    return replace(table, paragraph=methods_paragraph(model, data, how))


class SampleCount:
    """An archive has up to three parts, whose counts and bounds are added up.

    The *frame* is the rows that had a chance to be drawn, and the sample stands for it. Of the
    rows that had none, those with a label count as they are, and the others are a new batch.
    """

    def __init__(self, whole: Tally, model: TextModel, has_chances: bool) -> None:
        self._whole = whole
        self._model = model
        self._has_chances = has_chances
        model_classes = list(map(str, model.classes))
        written = {row.labels for row in whole.known if row.labels is not None}
        self._classes_of = {cells: _as_classes(cells, model_classes) for cells in written}
        found = set().union(*self._classes_of.values())
        self.new_classes = alphabetical(found - set(model_classes))
        self.classes = model_classes + self.new_classes

        answered = [row for row in _labelled(whole) if row.drawn == RANDOM]
        self.size = len(answered)
        self.n_unanswered = len(whole.known) - len(_labelled(whole))
        self.n_new = self._new_batch(whole).size
        self.n_outside = sum(not self._is_in_frame(row) for row in _labelled(whole))
        self.has_equal_chances = len({row.chance for row in answered}) == 1
        n_by_heart = sum(row.is_known_by_heart for row in answered)
        self.uses_model = bool(n_by_heart <= _MOST_BY_HEART * self.size)
        self.weight = best_weight(self._sample(self._answered(whole))) if self.uses_model else 0.0
        # A model that lacks a class cannot tell how much of a new batch belongs to it.
        self.quantifier = model.quantifier() if self.n_new and not self.new_classes else None

    def shares(self, tally: Tally) -> Shares:
        size = tally.of_all.size
        counts = (
            self._labels(self._counted_as_they_are(tally)).sum(axis=0)
            + self._frame_size(tally) * np.array(self._frame_shares(tally))
            + self._new_batch_counts(self._new_batch(tally))
        )
        share, low, high = counts / size

        # Whatever the model says, the labels themselves are certain.
        least = self._labels(_labelled(tally)).sum(axis=0) / size
        unlabelled = 1 - len(_labelled(tally)) / size
        above_least = (share - least).clip(0, unlabelled)
        if not self._model.multilabel and above_least.sum():
            above_least *= unlabelled / above_least.sum()
        share = least + above_least
        return Shares(share, low.clip(least, share), high.clip(share, least + unlabelled))

    def lacks_sample(self, tally: Tally) -> bool:
        """Say whether some of the group's rows had a chance, but none got a random label."""
        return self._frame_size(tally) > 0 and not self._answered(tally)

    def more_labels_needed(self, tally: Tally) -> int:
        """Count the random labels, in the whole archive, that give this group ± WANTED_RADIUS."""
        answered = self._answered(tally)
        if not answered:
            return 0
        size, whole_size = tally.of_all.size, self._whole.of_all.size
        estimate = self._estimate(tally, self._sample(answered))
        needed = estimate.labels_needed(WANTED_RADIUS * size / self._frame_size(tally))
        lacking = math.ceil((needed - len(answered)) * whole_size / size)
        return int(np.clip(lacking, 0, whole_size - len(_labelled(self._whole))))

    def _frame_shares(self, tally: Tally) -> Shares:
        """A frame without a random label may have any share."""
        answered = self._answered(tally)
        if not answered:
            mean = self._mean_probabilities(tally)
            return Shares(mean, np.zeros_like(mean), np.ones_like(mean))
        shares = self._estimate(tally, self._sample(answered)).shares()
        if unanswered := [row for row in tally.known if row.labels is None]:
            # The interval reaches from none of them having the class to all of them having it.
            sample = self._sample(answered + unanswered)
            low = self._estimate(tally, sample).shares().low
            sample.labels[len(answered) :] = True
            return Shares(shares.share, low, self._estimate(tally, sample).shares().high)
        return shares

    def _new_batch_counts(self, batch: Sums) -> Array | float:
        """Return each class's count with its two bounds. Without a correction it may be any."""
        if not batch.size:
            return 0.0
        if self.quantifier:
            means = batch.probabilities / batch.size, batch.given / batch.size
            return batch.size * np.array(self.quantifier.shares(batch.size, *means))
        given = self._padded(batch.given)
        return np.array([given, np.zeros_like(given), np.full_like(given, batch.size)])

    def _is_in_frame(self, row: Known) -> bool:
        return row.chance > 0 if self._has_chances else bool(row.drawn)

    def _is_counted_as_it_is(self, row: Known) -> bool:
        return not self._is_in_frame(row) or (self.uses_model and row.is_known_by_heart)

    def _counted_as_they_are(self, tally: Tally) -> list[Known]:
        return list(filter(self._is_counted_as_it_is, _labelled(tally)))

    def _answered(self, tally: Tally) -> list[Known]:
        at_random = (row for row in _labelled(tally) if row.drawn == RANDOM)
        return [row for row in at_random if not self._is_counted_as_it_is(row)]

    def _new_batch(self, tally: Tally) -> Sums:
        return tally.without_chance if self._has_chances else Sums()

    def _frame_size(self, tally: Tally) -> int:
        n_outside = len(self._counted_as_they_are(tally)) + self._new_batch(tally).size
        return tally.of_all.size - n_outside

    def _estimate(self, tally: Tally, sample: Sample) -> DifferenceEstimate:
        size, means = self._frame_size(tally), self._mean_probabilities(tally)
        return DifferenceEstimate(sample, size, means, self.weight)

    def _mean_probabilities(self, tally: Tally) -> Array:
        """Return the model's mean probabilities over the frame."""
        total = tally.of_all.probabilities - self._new_batch(tally).probabilities
        total -= sum(row.probabilities for row in self._counted_as_they_are(tally))
        return self._padded(total / max(self._frame_size(tally), 1))

    def _sample(self, rows: list[Known]) -> Sample:
        probabilities = np.zeros((len(rows), len(self.classes)))
        for number, row in enumerate(rows):
            probabilities[number] = self._padded(row.probabilities)
        return Sample(self._labels(rows), probabilities, sampling_weights(rows))

    def _padded(self, by_model_class: Array) -> Array:
        return np.pad(by_model_class, (0, len(self.new_classes)))

    def _labels(self, rows: list[Known]) -> Labels:
        labels = [self._classes_of[row.labels] if row.labels else () for row in rows]
        return label_matrix(labels, self.classes)


def _tallied(
    model: TextModel | TopicModel, file: DocumentFile, by: By, n_classes: int, scheduler: str | None
) -> Tallies:
    tallies = Tallies(by, by.positions_in(file))
    batches = ([x for x in batch if x.text] for batch in file.batches(row_size=n_classes))
    for documents, judged in streamed(partial(judge, model), batches, scheduler):
        tallies.add(documents, judged)
    file.require_text()
    tell(file.path, file.notes())
    return tallies


def _from_sample(
    plain: ShareTable, groups: list[Tally], sample: SampleCount, has_chances: bool
) -> Estimated:
    estimator = (
        "the difference estimator, with the model's held-out probabilities at a tuned weight of"
        f" {sample.weight:.2f} (PPI++; Angelopoulos, Duchi and Zrnic, 2023)"
    )
    if not sample.uses_model:
        estimator = "their own shares"
        note("Note: the model cannot help, as it did not hold these labels out: train it again")
    how = (
        f"They were estimated from a labelled random sample of {sample.size:,}, by {estimator}."
        " The 95% intervals are Wilson's, at the effective sample size."
    )
    record = list(_record_sentences(sample, has_chances))
    how = " ".join([how, *record])
    name = "the difference estimator" if sample.uses_model else "the sample alone"
    note(f"Estimated by {name}, from {sample.size:,} random labels. {_advice(sample, groups)}")
    for sentence in record:
        note(f"Note: {sentence}")
    if sample.new_classes:
        note(f"Note: the sample has classes that the model lacks: {listed(sample.new_classes, 5)}")
    if n_blind := sum(map(sample.lacks_sample, groups)):
        note(f"Warning: {n_blind:,} group(s) have no random label, so their shares may be anything")
    table = replace(
        plain,
        labels=sample.classes,
        counts=[np.pad(counts, (0, len(sample.new_classes))) for counts in plain.counts],
        shares=list(map(sample.shares, groups)),
        title=f"Shares from {sample.size:,} random labels",
    )
    return table, how


def _record_sentences(sample: SampleCount, has_chances: bool) -> Iterator[str]:
    """Say how the sample differs from a plain random one of all the documents."""
    if not has_chances:
        yield "The file records no chances, so every row was taken to have had the same one."
    elif not sample.has_equal_chances:
        yield "Each label was weighted by the inverse of its chance of being drawn."
    if sample.n_unanswered:
        yield (
            f"Another {sample.n_unanswered:,} documents were drawn but got no answer, and the"
            " intervals allow for whatever classes they might have."
        )
    if sample.n_outside:
        yield f"{sample.n_outside:,} labelled documents from outside the draw count as they are."
    if sample.n_new:
        came = f"{sample.n_new:,} documents had no chance of being drawn, and are a new batch."
        if sample.quantifier:
            yield f"{came} Their shares were {_ADJUSTED}"
        else:
            yield f"{came} The intervals allow for whatever classes they might have."


def _advice(sample: SampleCount, groups: list[Tally]) -> str:
    if sample.n_unanswered or sample.n_new:
        return (
            "To narrow the intervals, first label what `chisim label --only-random --next N` lists:"
            " it begins with the documents that the sample lacks"
        )
    for_whole = sample.more_labels_needed(Tally.sum_of(groups))
    for_groups = max(map(sample.more_labels_needed, groups))
    if not for_whole and not for_groups:
        return "No more are needed for ±2 points"
    in_groups = f", and {for_groups:,} more in every group" if len(groups) > 1 else ""
    return (
        f"About {for_whole:,} more random labels would give ±2 points{in_groups}:"
        " `chisim label --only-random` draws them"
    )


def _from_model(plain: ShareTable, groups: list[Sums], model: TextModel | TopicModel) -> Estimated:
    quantifier = model.quantifier() if isinstance(model, TextModel) else None
    if quantifier is None:
        is_of_topics = isinstance(model, TopicModel)
        lacking = (
            "topics have no labels" if is_of_topics else "this model holds too few held-out labels"
        )
        note(PLAIN.format(lacking))
        return (
            plain,
            "They are plain counts, whose intervals (Wilson's) leave out the model's errors.",
        )
    note("Estimated by the adjusted count, as the file holds no random labels")
    shares = [quantifier.shares(x.size, x.probabilities / x.size, x.given / x.size) for x in groups]
    how = f"They were {_ADJUSTED} The 95% intervals include the error of that correction."
    return replace(plain, shares=shares, title="Corrected shares"), how


def _warn_of_novelty(n_novel: int, size: int, documents: str) -> None:
    if n_novel > _FREQUENT * size and n_novel >= _FEWEST_NOVEL:
        note(
            f"Warning: {n_novel / size:.0%} of the {documents} are unlike the training documents."
            " The shares assume that each class's texts stay alike, and may be far off"
        )


def _labelled(tally: Tally) -> list[Known]:
    return [row for row in tally.known if row.labels is not None]


def _as_classes(cells: frozenset[str], classes: list[str]) -> frozenset[str]:
    by_form = {label_form(name): name for name in classes}
    return frozenset(by_form.get(label_form(name), name) for name in as_classes(cells, classes))
