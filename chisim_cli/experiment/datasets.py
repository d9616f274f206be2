"""From a config's dataset to tokenised documents, cached by content and settings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chisim_cli.config.schema import Dataset
from chisim_cli.corpora import download, user_files
from chisim_cli.corpora.documents import Document, fingerprint, text_key
from chisim_cli.corpora.registry import CORPORA
from chisim_cli.errors import ChisimError
from chisim_cli.experiment.choosing import choose_documents, read_files
from chisim_cli.experiment.provenance import code_digest
from chisim_cli.storage import Cache, digest, file_digest
from chisim_cli.text.tokens import Tokens
from chisim_cli.text.vectorizer import TextVectorizer

_SAMPLING_KEYS = {
    "path",
    "test_path",
    "merge",
    "per_class",
    "fraction",
    "documents",
    "seed",
    "single_label",
}


@dataclass(frozen=True)
class Summary:
    """All that planning an experiment needs to know of its documents."""

    classes: list[str]
    labels: NDArray[np.bool_]  # documents × classes
    parts: NDArray[np.str_]  # of its own split
    groups: NDArray[np.intp] | None
    names: list[str]
    fingerprint: str
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Texts:
    strings: list[str]
    unlabelled: list[str]

    def __getitem__(self, rows: NDArray[np.intp]) -> list[str]:
        return [self.strings[row] for row in rows]


Documents = Texts | Tokens  # tokens stand in for texts that every run would tokenise alike


class Pool:
    """The distinct documents of the chosen classes, from which each run draws its sample."""

    def __init__(self, dataset: Dataset, single_label: bool) -> None:
        self._dataset, self._single_label = dataset, single_label or dataset.single_label
        self._cache, self._loaded = Cache("documents"), dict[str, Any]()
        self.key = self._key(_source_digest(dataset))

    def _key(self, source_digest: str) -> str:
        reading = self._dataset.model_dump(exclude=_SAMPLING_KEYS)
        return digest(code_digest(), source_digest, reading, self._single_label)

    def _cached(self, name: str, make: Callable[[], Any]) -> Any:
        if name not in self._loaded:
            if (value := self._cache.get(f"{self.key}.{name}")) is None:
                value = make()
                self._cache.put(f"{self.key}.{name}", value)
            self._loaded[name] = value
        return self._loaded[name]

    def summary(self) -> Summary:
        return self._cached("summary", lambda: self._read[0])

    def texts(self) -> Texts:
        return self._cached("texts", lambda: self._read[1])

    def tokens(self, words: TextVectorizer) -> Tokens:
        return self._cached(
            digest(words.stopwords, words.stemming),
            lambda: tokenize_some(self.texts().strings, words, self._dataset.source),
        )

    def n_words(self, words: TextVectorizer) -> int:
        name = digest(words.stopwords, words.stemming, "size")
        return self._cached(name, lambda: self.tokens(words).counts.shape[1])

    @cached_property
    def _read(self) -> tuple[Summary, Texts]:
        dataset = self._dataset
        if dataset.corpus:
            # The copy that passes the counts need not be the one found first.
            source_digest, found = _read_corpus(dataset.corpus, _source_digest(dataset))
            self.key, notes = self._key(source_digest), list[str]()
        else:
            found, notes = read_files(dataset)
        documents, more = choose_documents(found, dataset, self._single_label)
        parts = np.array([document.part for document in documents])
        # A document without a group is one of its own.
        groups = (
            np.unique([d.group or f"\0{i}" for i, d in enumerate(documents)], return_inverse=True)[
                1
            ]
            if dataset.group_column
            else None
        )
        names = [document.name for document in documents]
        summary = Summary(
            *label_matrix(documents), parts, groups, names, fingerprint(documents), notes + more
        )
        unlabelled = [] if dataset.corpus else _unlabelled(found, documents)
        return summary, Texts([document.text for document in documents], unlabelled)


def _unlabelled(found: list[Document], chosen: list[Document]) -> list[str]:
    """But none that is or could be a test document."""
    candidates = [d for d in found if not d.labels and d.part == "train"]
    taken = {text_key(document) for document in chosen} if candidates else set()
    return [document.text for document in candidates if text_key(document) not in taken]


def _source_digest(dataset: Dataset) -> str:
    if dataset.corpus is None:
        return digest(
            [user_files.content_digest(Path(x)) for x in (dataset.path, dataset.test_path) if x]
        )
    corpus = CORPORA[dataset.corpus]
    copies = download.local_archives(corpus)
    return file_digest(copies[0] if copies else download.fetch(corpus)[0])


@lru_cache(maxsize=2)
def _read_corpus(name: str, first_copy_digest: str) -> tuple[str, list[Document]]:
    """The digest of the archive used, and its documents. The second argument keys the memo."""
    path, documents = download.fetch(CORPORA[name])
    return file_digest(path), documents


def label_matrix(
    documents: list[Document], ignore_case: bool = True
) -> tuple[list[str], NDArray[np.bool_]]:
    """The classes in alphabetical order, and documents × classes."""
    classes = sorted(
        {label for d in documents for label in d.labels},
        key=lambda name: (name.casefold() * ignore_case, name),
    )
    column = {name: i for i, name in enumerate(classes)}
    labels = np.zeros((len(documents), len(classes)), dtype=bool)
    for row, document in enumerate(documents):
        labels[row, [column[label] for label in document.labels]] = True
    return classes, labels


def tokenize_some(texts: list[str], words: TextVectorizer, source: str) -> Tokens:
    if not (tokens := words.tokenize(texts)).ids.size:
        raise ChisimError(
            f"{source}: no words are left after preprocessing. Numbers, single letters and stop"
            " words are dropped: check the text column and preprocessing.stopwords."
        )
    return tokens
