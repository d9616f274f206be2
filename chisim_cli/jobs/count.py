"""`count`: estimate how much of an archive is about each class.

If the file holds a labelled random sample, the shares are estimated from that, with the help of a
model's predictions or of cross-fitted ones. Otherwise the model's counts are corrected for its
errors on held-out texts, or are left plain if it has too few.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from chisim_cli.analysis.intervals import Shares, plain_shares
from chisim_cli.base.arrays import Labels, one_hot
from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.terminal import note
from chisim_cli.classifier.cross_fitting import dependence_in
from chisim_cli.classifier.model import TextModel
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.draws import RANDOM
from chisim_cli.files.readers.frames import Source
from chisim_cli.jobs.answers import streamed
from chisim_cli.jobs.methods_paragraph import (
    ESTIMATOR,
    OUTSIDE_THE_DRAW,
    methods_paragraph,
    paragraph_of,
    sample_sentences,
)
from chisim_cli.jobs.reading import Reading, load_any_model, open_for, print_notes
from chisim_cli.jobs.sample_shares import Predictor, SampleShares
from chisim_cli.jobs.sampled_archive import Predicting, SampledArchive, open_sampled
from chisim_cli.jobs.subsets import By, ShareTable, Subsets
from chisim_cli.jobs.tallies import BatchAnswers, Known, Sums, Tallies, Tally, batch_answers
from chisim_cli.topics.model import TopicModel

PLAIN = (
    "Note: these are plain counts, not corrected, since {} to correct them by."
    " The intervals cover the sample, but not the model's errors"
)
_ADJUSTED = (
    "corrected for the model's errors on held-out texts by a Bayesian form of the probabilistic"
    " adjusted count (Bella et al., 2010), which assumes that each class's texts are like those"
    " learned from."
)

Estimated = tuple[ShareTable, str]  # the shares, and the sentences that say how they were estimated


def count_shares(
    model: Path | None,
    source: Source,
    reading: Reading,
    by: By,
    asked: Predicting,
    scheduler: str | None,
) -> ShareTable:
    """Estimate each class's share of the documents that have a text, in each subset."""
    if model:
        return _with_model(model, source, reading, by, asked, scheduler)
    if scheduler:
        raise ChisimError("--scheduler is for applying a model, and none is given")
    return _without_model(source, reading, by, asked)


def _with_model(
    path: Path, new: Source, reading: Reading, by: By, asked: Predicting, scheduler: str | None
) -> ShareTable:
    """Stream the documents through a saved model."""
    if reading.guess_column or reading.guess_confidence or asked.encoder or asked.keep_boilerplate:
        raise ChisimError(
            "--guess-column, --guess-confidence, --encoder and --keep-boilerplate are for counting"
            f" without a model. Leave out either them or {path.name}"
        )
    saved = load_any_model(path)
    model = saved.model
    is_classifier = isinstance(model, TextModel)
    if asked.random_sample and not is_classifier:
        raise ChisimError("--random-sample is for labels, and this is a model of topics")
    columns = replace(
        reading.columns(),
        labelled=asked.random_sample,
        labelled_if_drawn=is_classifier,
        random_sample=asked.random_sample,
    )
    file = open_for(saved, new, columns)
    names = list(map(str, model.classes)) if is_classifier else model.names
    subsets, groups = _tallied(model, file, by, len(names), scheduler).by_subset()
    plain = _plain_table(subsets, groups, names, not is_classifier or model.multilabel)
    whole = Tally.sum_of(groups)
    if any(row.drawn == RANDOM and row.labels is not None for row in whole.known):
        file.require_intact_sample()
        dependence = partial(_dependence, model)
        predictor = Predictor(names, model.multilabel, model.quantifier, dependence)
        sample = SampleShares(whole, predictor, file.sample.has_chances)
        _warn_of_novelty(sample.new_batch, "new documents")
        table, how = _from_sample(plain, groups, sample)
    elif asked.random_sample:
        raise ChisimError(f"--random-sample: no document of {new.name} has a label")
    else:
        _warn_of_novelty(whole.of_all, "documents")
        table, how = _from_model(plain, [group.of_all for group in groups], model)
    if table is not plain:
        note("The column `documents` counts the model's own labels. Only `share` is corrected")
    return replace(table, paragraph=methods_paragraph(model, _data_sentence(table, new), how))


def _dependence(model: TextModel, sample: list[Known], labels: Labels) -> float:
    """Return the sample's dependence. Only labels that the model learned from can have any."""
    is_learned = np.array([row.learned_text is not None for row in sample])
    texts = [row.learned_text for row in sample if row.learned_text is not None]
    return dependence_in(model, texts, labels[is_learned]) * is_learned.mean()


def _without_model(source: Source, reading: Reading, by: By, asked: Predicting) -> ShareTable:
    """Read a file that holds a random labelled sample, and predict its documents from that."""
    file = open_sampled(source, reading, asked.random_sample)
    tallies = Tallies(by, by.positions_in(file))
    archive = SampledArchive(file)
    (probabilities, dependence), of_predictions = archive.predict(asked)
    given = probabilities > 0.5
    if not archive.multilabel:
        given = one_hot(probabilities.argmax(axis=1), len(archive.classes))
    never = np.zeros(len(given), bool)
    tallies.add(archive.documents, BatchAnswers(given, probabilities, never, never, never))
    subsets, groups = tallies.by_subset()
    table = _plain_table(subsets, groups, archive.classes, archive.multilabel)
    if archive.is_sample_alone:
        table = replace(table, title="Shares of the labels")
        how = (
            "They are a random sample of a larger archive, for which Wilson's intervals are given."
        )
    elif archive.is_fully_labelled:
        exact = [Shares(own.share, own.share, own.share) for own in table.shares]
        table = replace(table, shares=exact, title="Shares of the labels")
        how = "Every document had a label, so they are exact."
    else:
        predictor = Predictor(
            archive.classes, archive.multilabel, lambda: None, lambda *_: dependence
        )
        sample = SampleShares(Tally.sum_of(groups), predictor, archive.has_chances)
        table, how = _from_sample(table, groups, sample)
        note("The column `documents` counts the predicted labels. Only `share` is corrected")
    sentences = [of_predictions, _data_sentence(table, source), how]
    return replace(table, paragraph=paragraph_of(sentences))


def _plain_table(
    subsets: Subsets, groups: list[Tally], names: list[str], multilabel: bool
) -> ShareTable:
    sums = [group.of_all for group in groups]
    return ShareTable(
        subsets=subsets,
        labels=names,
        sizes=[own.size for own in sums],
        counts=[own.given for own in sums],
        shares=[plain_shares(own.given, own.size) for own in sums],
        multilabel=multilabel,
    )


def _data_sentence(table: ShareTable, source: Source) -> str:
    subsets = table.subsets
    by = f", by {subsets.per or subsets.column}" if subsets.column else ""
    return f"The shares are those among the {sum(table.sizes):,} documents of {source.name}{by}."


def _tallied(
    model: TextModel | TopicModel, file: DocumentFile, by: By, n_classes: int, scheduler: str | None
) -> Tallies:
    """Apply the model to the whole file, and return the sums of its answers."""
    tallies = Tallies(by, by.positions_in(file))
    batches = ([x for x in batch if x.text] for batch in file.batches(row_size=n_classes))
    for documents, answers in streamed(partial(batch_answers, model), batches, scheduler):
        tallies.add(documents, answers)
    file.require_text()
    print_notes(file.path, file.notes())
    return tallies


def _from_sample(plain: ShareTable, groups: list[Tally], sample: SampleShares) -> Estimated:
    """Replace the plain shares by estimates from the labelled random sample."""
    estimator = ESTIMATOR
    if not sample.uses_model:
        estimator = "by their own shares"
        note(
            "Note: the model cannot help, as it learned from these labels without holding them"
            " out. Train it again to narrow the intervals"
        )
    how = (
        f"They were estimated from a labelled random sample of {sample.size:,}, {estimator}."
        " The 95% intervals are Wilson's, at the effective sample size."
    )
    record = list(_record_sentences(sample))
    how = " ".join([how, *record])
    helped = "and the predictions" if sample.uses_model else "alone"
    note(f"Estimated from {sample.size:,} random labels {helped}. {_advice(sample, groups)}")
    for sentence in record:
        note(f"Note: {sentence}")
    if sample.new_classes:
        note(f"Note: the sample has classes that the model lacks: {listed(sample.new_classes, 5)}")
    if n_blind := sum(map(sample.lacks_sample, groups)):
        note(
            f"Warning: {n_blind:,} group(s) have no random label. Their intervals allow for"
            " whatever their rows might be"
        )
    table = replace(
        plain,
        labels=sample.classes,
        counts=[np.pad(counts, (0, len(sample.new_classes))) for counts in plain.counts],
        shares=list(map(sample.shares, groups)),
        title=f"Shares from {sample.size:,} random labels",
    )
    return table, how


def _record_sentences(sample: SampleShares) -> Iterator[str]:
    """Say how the sample differs from a plain random one of all the documents."""
    yield from sample_sentences(sample.has_chances, sample.has_equal_chances, sample.n_unanswered)
    if sample.n_outside:
        yield OUTSIDE_THE_DRAW.format(sample.n_outside)
    if sample.n_new:
        came = f"{sample.n_new:,} documents had no chance of being drawn, and are a new batch."
        if sample.quantifier:
            yield f"{came} Their shares were {_ADJUSTED}"
        else:
            yield f"{came} The intervals allow for whatever classes they might have."


def _advice(sample: SampleShares, groups: list[Tally]) -> str:
    """Say what to label next in order to narrow the intervals."""
    if sample.n_unanswered or sample.n_new:
        return (
            "To narrow the intervals, first label what `chisim label --next N` lists:"
            " it begins with the documents that the sample lacks"
        )
    for_whole = sample.more_labels_needed(Tally.sum_of(groups))
    for_groups = max(map(sample.more_labels_needed, groups))
    is_any_unsampled = any(map(sample.lacks_sample, groups))
    if not (for_whole or for_groups or is_any_unsampled):
        return "No more are needed: the intervals are within ±2 points"
    sentences = []
    if for_whole:
        sentences.append(f"About {for_whole:,} more random labels would give ±2 points overall.")
    if is_any_unsampled:
        sentences.append("Some groups need random labels before their shares can be estimated.")
    elif for_groups > for_whole:
        sentences.append(f"About {for_groups:,} more in all would give every group ±2 points.")
    return " ".join([*sentences, "`chisim label` draws them"])


def _from_model(plain: ShareTable, groups: list[Sums], model: TextModel | TopicModel) -> Estimated:
    """Correct the plain shares for the model's held-out errors, if it has recorded enough."""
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
    if isinstance(model, TextModel) and (unanswered := model.provenance.unanswered_share):
        note(
            f"Note: {unanswered:.0%} of the model's sample got no label, so the intervals are wide"
        )
    note("Estimated by the adjusted count, as the file holds no random labels")
    shares = [sums.corrected_shares(quantifier) for sums in groups]
    how = f"They were {_ADJUSTED} The 95% intervals include the error of that correction."
    if any(sums.novel_share for sums in groups):
        how += (
            " Many documents were unlike the training ones, and the intervals allow for whatever"
            " classes those might have."
        )
    return replace(plain, shares=shares, title="Corrected shares"), how


def _warn_of_novelty(sums: Sums, documents: str) -> None:
    if sums.novel_share:
        note(
            f"Warning: {sums.novel_share:.0%} of the {documents} are unlike the training documents,"
            " so the shares may be far off. Label a random sample of them"
        )
