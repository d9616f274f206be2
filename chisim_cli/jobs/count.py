"""`count`: estimate how much of an archive is about each class.

If the file holds a labelled random sample, the shares are estimated from that. Otherwise the
model's counts are corrected for its errors on held-out texts, or are left plain if it has too few.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from chisim_cli.analysis.intervals import plain_shares
from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.terminal import note
from chisim_cli.classifier.model import TextModel
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.documents.draws import RANDOM
from chisim_cli.files.readers.frames import Source
from chisim_cli.jobs.answers import streamed
from chisim_cli.jobs.methods_paragraph import methods_paragraph
from chisim_cli.jobs.reading import Reading, load_any_model, open_for, print_notes
from chisim_cli.jobs.sample_shares import SampleShares
from chisim_cli.jobs.subsets import By, ShareTable
from chisim_cli.jobs.tallies import Sums, Tallies, Tally, batch_answers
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
    path: Path, new: Source, reading: Reading, by: By, random_sample: bool, scheduler: str | None
) -> ShareTable:
    """Estimate each class's share of the documents that have a text, in each subset."""
    saved = load_any_model(path)
    model = saved.model
    is_classifier = isinstance(model, TextModel)
    if random_sample and not is_classifier:
        raise ChisimError("--random-sample is for labels, and this is a model of topics")
    columns = replace(
        reading.columns(),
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
        sample = SampleShares(whole, model, file.sample.has_chances)
        if sample.lacks_undrawn_rows:
            raise ChisimError(
                f"{new.name} has only labelled rows, but its column `chance` says that they were"
                " drawn from more. Count the whole labelled file, with its unlabelled rows"
            )
        _warn_of_novelty(sample.new_batch, "new documents")
        table, how = _from_sample(plain, groups, sample)
    elif random_sample:
        raise ChisimError(f"--random-sample: no document of {new.name} has a label")
    else:
        _warn_of_novelty(whole.of_all, "documents")
        table, how = _from_model(plain, sums, model)
    if table is not plain:
        note("The column `documents` counts the model's own labels. Only `share` is corrected")
    data = f"The shares are those among the {whole.of_all.size:,} documents of {new.name}"
    data += f", by {subsets.per or subsets.column}." if subsets.column else "."
    return replace(table, paragraph=methods_paragraph(model, data, how))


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
    estimator = (
        "the difference estimator, with the model's held-out probabilities at a tuned weight of"
        f" {sample.model_weight:.2f} (PPI++; Angelopoulos, Duchi and Zrnic, 2023)"
    )
    if not sample.uses_model:
        estimator = "their own shares"
        note(
            "Note: the model cannot help, as it learned from these labels without holding them"
            " out. Train it again to narrow the intervals"
        )
    how = (
        f"They were estimated from a labelled random sample of {sample.size:,}, by {estimator}."
        " The 95% intervals are Wilson's, at the effective sample size."
    )
    record = list(_record_sentences(sample))
    how = " ".join([how, *record])
    name = "the difference estimator" if sample.uses_model else "the sample alone"
    note(f"Estimated by {name}, from {sample.size:,} random labels. {_advice(sample, groups)}")
    for sentence in record:
        note(f"Note: {sentence}")
    if sample.new_classes:
        note(f"Note: the sample has classes that the model lacks: {listed(sample.new_classes, 5)}")
    if n_blind := sum(map(sample.lacks_sample, groups)):
        note(
            f"Warning: {n_blind:,} group(s) have no random label, or none among the rows that were"
            " added later. The intervals allow for whatever those rows might be"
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
    if not sample.has_chances:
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


def _advice(sample: SampleShares, groups: list[Tally]) -> str:
    """Say what to label next in order to narrow the intervals."""
    if sample.n_unanswered or sample.n_new:
        return (
            "To narrow the intervals, first label what `chisim label --only-random --next N` lists:"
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
    return " ".join([*sentences, "`chisim label --only-random` draws them"])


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
