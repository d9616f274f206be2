"""A few sentences on a model and its figures, to paste into a paper."""

import textwrap
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import PurePath

from chisim_cli.analysis.intervals import Score
from chisim_cli.classifier.memory import OF_FOLDS, OF_RANDOM_SAMPLE, OF_TEST_PART, Provenance
from chisim_cli.classifier.model import TextModel
from chisim_cli.features.encoders.encoder import Encoder
from chisim_cli.features.vectors.embedding import Embedding
from chisim_cli.topics.model import TopicModel

ESTIMATOR = (
    "by design-based supervised learning (Egami, Hinck, Stewart and Wei, 2023), with a"
    " tuned weight on the predictions (PPI++; Angelopoulos, Duchi and Zrnic, 2023)"
)
OUTSIDE_THE_DRAW = "{:,} labelled documents from outside the draw count as they are."
_SCORED_ON = {
    OF_RANDOM_SAMPLE: "cross-validated on the {:,} random ones",
    OF_FOLDS: "cross-validated on {:,} labelled documents",
    OF_TEST_PART: "on a test part of {:,} documents",
}


def methods_paragraph(model: TextModel | TopicModel, *findings: str) -> str:
    """Return a paragraph that describes the model, adds the `findings`, and says what to cite."""
    sentences = _of_classifier(model) if isinstance(model, TextModel) else _of_topics(model)
    if model.passages:
        sentences.insert(1, f"{len(model.passages):,} repeated passage(s) had been cut out first.")
    return paragraph_of([*sentences, *findings])


def paragraph_of(sentences: Iterable[str]) -> str:
    cite = f"Cite chisim {version('chisim')}, as its CITATION.cff says, and the works named here."
    paragraph = textwrap.fill(" ".join(filter(None, sentences)), 100, break_on_hyphens=False)
    return f"For a methods section:\n{paragraph}\n{cite}"


def sample_sentences(has_chances: bool, has_equal_chances: bool, n_unanswered: int) -> list[str]:
    """Say how a sample differs from a plain random one in which every document got a label."""
    sentences = []
    if not has_chances:
        sentences += [
            "The file records no chances, so every row was taken to have had the same one."
        ]
    elif not has_equal_chances:
        sentences += ["Each label was weighted by the inverse of its chance of being drawn."]
    if n_unanswered:
        sentences += [
            f"Another {n_unanswered:,} documents were drawn but got no answer, and the intervals"
            " allow for whatever classes they might have."
        ]
    return sentences


def score_text(score: Score, multilabel: bool) -> str:
    metric = "micro-F1" if multilabel else "accuracy"
    return f"{metric} was {score.value:.1%} (95% interval {score.low:.1%} to {score.high:.1%})"


def _of_classifier(model: TextModel) -> list[str]:
    provenance = model.provenance
    tool = f"chisim {provenance.chisim_version}".strip()
    how_many = "any" if model.multilabel else "one"
    method = (
        f"Each document was assigned to {how_many} of {len(model.classes):,} classes with {tool},"
        f" by linear support vector machines on {_inputs(model.embedding)}."
    )
    sources = _sources(provenance, model.memory.n_labelled or 0)
    learned = [f"The model learned from {sources}."] if sources else []
    if provenance.n_guessed:
        how = "after the labels had corrected them" if model.memory.n_labelled else "unchecked"
        learned.append(
            f"For {provenance.n_guessed:,} of the unlabelled texts it learned from guesses that"
            f" came with the data [name their source, such as the LLM and its prompt], {how}."
        )
    accuracy = "Its accuracy is unknown, since it has no score on representative held-out labels."
    if score := provenance.score:
        tested = _SCORED_ON[provenance.scored_on].format(score.n_tested)
        accuracy = f"Its {score_text(score, model.multilabel)}, {tested}."
        if provenance.held_out_share and provenance.scored_on != OF_TEST_PART:
            accuracy += (
                " The interval's upper end was raised, because the tested models lacked"
                f" {provenance.held_out_share:.0%} of the labelled texts."
            )
    if unanswered := provenance.unanswered_share:
        accuracy += (
            f" All intervals allow for the {unanswered:.1%} of the sample that got no label."
        )
    return [method, *learned, accuracy]


def _sources(provenance: Provenance, n_labelled: int) -> str:
    """Name what the model learned from: labels, class names and unlabelled texts."""
    draws = {
        "drawn at random": provenance.n_random,
        "chosen by active learning": provenance.n_chosen,
        "with no record of how they were selected": n_labelled
        - provenance.n_random
        - provenance.n_chosen,
    }
    how = ", ".join(f"{count:,} {what}" for what, count in draws.items() if count)
    sources = [f"{n_labelled:,} labelled texts ({how})"] if n_labelled else []
    if provenance.has_class_names:
        sources.append("the names of the classes")
    if provenance.n_unlabelled:
        sources.append(f"{provenance.n_unlabelled:,} unlabelled texts")
    return joined_with_and(sources)


def _of_topics(model: TopicModel) -> list[str]:
    return [
        f"Documents were assigned to {len(model.names):,} topics with chisim, by overlapping"
        f" k-means (Cleuziou, 2008) on {_inputs(model.embedding)}."
    ]


def _inputs(embedding: Embedding) -> str:
    """Name the features that the model reads, with their citations."""
    inputs = ["the words"]
    if len(embedding.parts[0].center):
        inputs.append("word vectors learned from the texts (χ-Sim; Hussain and Bisson, 2010)")
    if encoder := embedding.encoder:
        inputs.append(encoder_text(encoder))
    return joined_with_and(inputs)


def encoder_text(encoder: Encoder) -> str:
    name, _, revision = encoder.source.partition("@")
    named = f"{name} at revision {revision[:12]}" if revision else PurePath(name).name
    return f"the sentence encoder {named} (Reimers and Gurevych, 2019)"


def joined_with_and(parts: list[str]) -> str:
    """Join the parts as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
