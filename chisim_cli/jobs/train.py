"""`train`: learn from labelled documents, save the model, and estimate how good it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import compress, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from chisim_cli.analysis.intervals import Score
from chisim_cli.base.arrays import Array
from chisim_cli.base.terminal import note
from chisim_cli.classifier.model import TextModel
from chisim_cli.features.archive import ENCODED_DOCUMENTS
from chisim_cli.features.class_names import THE_REST, class_text, texts_of_classes
from chisim_cli.features.languages import function_words, stop_word_positions
from chisim_cli.features.words import is_word, split
from chisim_cli.files.readers.frames import Files, Source
from chisim_cli.files.writers.outputs import MODEL, require_output
from chisim_cli.jobs.cross_validation import (
    agreement_with_guesses,
    fit_and_score,
    with_sample_score,
    with_score,
)
from chisim_cli.jobs.evaluation import Evaluation
from chisim_cli.jobs.reading import print_notes
from chisim_cli.jobs.settings import Settings
from chisim_cli.jobs.training_set import TrainingSet, read_training_set
from chisim_cli.topics.names import telling_words

_TYPICAL = 3  # documents shown for each class
_SUGGESTED = 4  # words suggested in place of a class name that occurs in no text


@dataclass(frozen=True, kw_only=True)
class ClassSummary:
    """What the model puts in one class, for a user to check where there are no labels."""

    name: str
    n_labelled: int
    size: int  # the texts that the model puts in it; from a sample, if they are many
    words: list[str]  # the most telling first
    typical: list[str]  # texts, without their repeated passages


class Prospects(NamedTuple):
    """What can be said of a new model."""

    expected: Evaluation | None  # from held-out labels
    classes: list[ClassSummary]  # empty unless some class could not be tested on labels
    agreement: Score | None  # with the guesses, where no label could be held out


def train_model(
    data: Source,
    out: Path,
    settings: Settings,
    *,
    folds: int,
    unlabelled: Sequence[Source],
    random_sample: bool,
    other_inputs: Sequence[Path],
) -> Prospects:
    """Learn a model and write it to `out`, which must be none of the inputs."""
    files = data.paths if isinstance(data, Files) else [data]
    require_output(out, MODEL, *files, *unlabelled, *other_inputs)
    training = read_training_set(data, settings, unlabelled, random_sample)
    print_notes(data, absent_name_notes(training, settings.classes))
    classifier, expected = fit_and_score(training, settings, folds)

    has_unlabelled_class = not training.labels.any(axis=0).all()
    is_unchecked = bool(settings.classes) and (has_unlabelled_class or not expected)
    agreement = None
    if training.guess_column and folds and not expected:
        agreement = agreement_with_guesses(training, settings, folds)
    if training.guess_column:
        print_notes(data, guess_notes(classifier.model_, training))
        is_unchecked |= bool(agreement) or not training.documents
    classes = summarise_classes(classifier.model_, training) if is_unchecked else []
    if expected:  # so that the file records the same score as the table shows
        classifier.model_ = with_score(classifier.model_, expected)
    else:
        classifier.model_ = with_sample_score(
            classifier.model_, training.documents, training.sample
        )
    # Save last, so that a failure leaves any earlier model as it was.
    classifier.save(out, settings.dataset.columns().text_column)
    note(f"Wrote {out}. Next: chisim predict {out} NEW")
    return Prospects(expected, classes, agreement)


def guess_notes(model: TextModel, training: TrainingSet) -> list[str]:
    """Say how many guesses the model learned from, or why it learned from none."""
    if n_guessed := model.provenance.n_guessed:
        return [f"the model learned from the guesses for {n_guessed:,} unlabelled texts"]
    if any(document.guess for document in training.unlabelled):
        return ["the model did not learn from the guesses: they are too few, or did not help"]
    return ["the model did not learn from the guesses, since no unlabelled text has one"]


def agreement_note(agreement: Score) -> str:
    return (
        "It knows only its agreement with the guesses, which is"
        f" {agreement.value:.1%} (95% interval {agreement.low:.1%} to {agreement.high:.1%}) on"
        f" {agreement.n_tested:,} held-out texts. Where the guesses are wrong, it may be wrong too."
    )


def summarise_classes(model: TextModel, training: TrainingSet) -> list[ClassSummary]:
    """Apply the model to the texts that it learned from, and summarise each class."""
    texts = training.texts
    # The archive's first rows are a random sample, and the encoder has read those already.
    sample = texts[texts.rows < ENCODED_DOCUMENTS]
    margins, _, chosen = model.decisions(sample)
    words = telling_words(sample.distinct, sample.rows, chosen, dropped=())
    summaries = []
    for column, name in enumerate(model.classes):
        members = np.flatnonzero(chosen[:, column])
        surest_first = members[np.argsort(-margins[members, column], kind="stable")]
        different = list(dict.fromkeys(sample.rows[surest_first[:100]].tolist()))
        summary = ClassSummary(
            name=name,
            n_labelled=int(training.labels[:, training.classes.index(name)].sum()),
            size=round(len(members) * len(texts) / len(sample)),
            words=words[column],
            typical=[sample.distinct.texts[row] for row in different[:_TYPICAL]],
        )
        summaries.append(summary)
    return summaries


def absent_name_notes(training: TrainingSet, descriptions: dict[str, str]) -> Iterator[str]:
    """Yield a warning for each class without labels whose name and description are in no text."""
    if not descriptions or training.guess_column:  # guesses show a class's texts without its name
        return
    words = training.texts.distinct.words
    counts = np.bincount(words.ids, minlength=len(words.spellings))
    is_content = ~function_words(counts, stop_word_positions(words.spellings))
    known = {word for word in compress(words.spellings, is_content) if is_word(word)}
    texts = texts_of_classes(descriptions)
    for name, n_labelled in zip(training.classes, training.labels.sum(axis=0), strict=True):
        own = split(texts[name])
        if n_labelled or texts[name] == THE_REST or not known.isdisjoint(own):
            continue
        alike = [x for word in own[:10] for x in get_close_matches(word, sorted(known), 2, 0.75)]
        advice = "describe it in words that its documents use, as `name: word, word`"
        if alike:
            advice += f", perhaps {', '.join(alike[:_SUGGESTED])}"
        elif unclaimed := _unclaimed_words(descriptions, words.spellings, counts, known):
            advice += f". Common words that no class has: {', '.join(unclaimed)}"
        yield f"Warning: the class '{name}' occurs nowhere in the texts; {advice}"


def _unclaimed_words(
    descriptions: dict[str, str], spellings: list[str], counts: Array, known: set[str]
) -> list[str]:
    """Return the commonest content words that are in no class's name or description."""
    claimed = {word for item in descriptions.items() for word in split(class_text(*item))}
    commonest = (spellings[i] for i in np.argsort(-counts, kind="stable"))
    return list(islice((x for x in commonest if x in known and x not in claimed), 3 * _SUGGESTED))
