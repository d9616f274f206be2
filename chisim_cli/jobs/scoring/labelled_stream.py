"""Labelled documents of any number: all are scored, and a random sample is kept for the details."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, compress

import numpy as np

from chisim_cli.arrays import Array, Labels
from chisim_cli.classifier.model import TextModel
from chisim_cli.features.batch import TextBatch
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.draws import RANDOM
from chisim_cli.jobs.answers.streaming import streamed

MOST_KEPT = 50_000  # documents

# How a document was drawn and with what chance, its labels, and each model's as packed bits.
_Outcome = tuple[str, float, frozenset[str], tuple[bytes, ...]]


class LabelledStream:
    def __init__(self, models: Sequence[TextModel], batches: Iterable[list[Document]]) -> None:
        self._models = models
        self._outcomes = Counter[_Outcome]()
        self._samples: defaultdict[str, _Sample] = defaultdict(_Sample)  # by how they were drawn
        labelled = ([x for x in batch if x.text and x.is_labelled] for batch in batches)
        for documents, answers in streamed(partial(_answers, models), labelled):
            self._add(documents, answers)

    def _add(self, documents: list[Document], answers: list[tuple[Array, Array]]) -> None:
        is_random = np.array([[document.drawn == RANDOM] for document in documents])
        given = (map(bytes, np.where(is_random, unseen, usual)) for usual, unseen in answers)
        for document, own in zip(documents, zip(*given, strict=True), strict=True):
            self._outcomes[document.drawn, document.chance, document.labels, own] += 1
        for drawn in {document.drawn for document in documents}:
            self._samples[drawn].add([x for x in documents if x.drawn == drawn])

    @property
    def sample(self) -> list[Document]:
        return list(chain.from_iterable(x.documents for _, x in sorted(self._samples.items())))

    def outcomes(self, draws: set[str]) -> tuple[list[Document], list[Labels], Array]:
        """Of those drawn so: a document for each outcome, each model's labels, and their counts."""
        kept = [outcome for outcome in self._outcomes if outcome[0] in draws]
        given = []
        for number, model in enumerate(self._models):
            packed = np.array([list(own[number]) for *_, own in kept], np.uint8)
            given.append(np.unpackbits(packed, axis=1, count=len(model.classes)) > 0)
        documents = [Document("", labels, chance=chance) for _, chance, labels, _ in kept]
        return documents, given, np.array([self._outcomes[x] for x in kept])


def _answers(models: Sequence[TextModel], texts: list[str]) -> list[tuple[Array, Array]]:
    """Each model's labels as packed bits: its own, and as if it had not learned from the text."""
    batch = TextBatch.of(texts)
    answers = []
    for model in models:
        scored = model.score(batch)
        unseen = model.calibration.chosen(model.unseen_margins(scored))
        answers.append((np.packbits(model.decide(scored).chosen, 1), np.packbits(unseen, 1)))
    return answers


class _Sample:
    """The documents with the lowest random keys, in their order."""

    def __init__(self) -> None:
        self.documents: list[Document] = []
        self._keys = np.zeros(0)
        self._rng = np.random.default_rng(0)

    def add(self, documents: list[Document]) -> None:
        self.documents += documents
        self._keys = np.append(self._keys, self._rng.random(len(documents)))
        if len(self._keys) > MOST_KEPT:
            is_kept = self._keys < np.partition(self._keys, MOST_KEPT)[MOST_KEPT]
            self.documents = list(compress(self.documents, is_kept))
            self._keys = self._keys[is_kept]
