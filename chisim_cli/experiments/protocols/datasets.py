"""Reading and tokenising a config's dataset. The results are cached by content and settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chisim_cli.base.arrays import Array, Labels, Rows, alphabetical, label_matrix
from chisim_cli.base.errors import ChisimError
from chisim_cli.experiments.config.schema import Dataset
from chisim_cli.experiments.corpora import download
from chisim_cli.experiments.corpora.boilerplate import with_boilerplate
from chisim_cli.experiments.corpora.readers import keep_headers
from chisim_cli.experiments.corpora.registry import CORPORA
from chisim_cli.experiments.runner.provenance import code_digest
from chisim_cli.features.archive import Archive
from chisim_cli.files.cache import Cache
from chisim_cli.files.documents import document_file as user_files
from chisim_cli.files.documents.dataset import (
    group_numbers,
    left_out_notes,
    of_classes,
    of_part,
    read_files,
)
from chisim_cli.files.documents.document import Document, distinct, fingerprint, text_key
from chisim_cli.files.documents.guesses import confidences_of, with_matched_guesses
from chisim_cli.files.storage import digest
from chisim_cli.papers.vectorizer import TextVectorizer, Tokens

# The keys of a dataset that are left out of its pool's cache key. The files count by their content
# and not their paths, and sampling comes after the pool is read.
_NOT_IN_CACHE_KEY = {
    "path",
    "test_path",
    "merge",
    "per_class",
    "fraction",
    "documents",
    "seed",
    "single_label",
}


@dataclass(frozen=True, kw_only=True)
class Summary:
    """All that planning an experiment needs to know of its documents."""

    classes: list[str]
    labels: Labels
    parts: NDArray[np.str_]  # each document's side of the dataset's own split, such as "test"
    groups: Array | None  # a number for each document; those that share one stay together
    names: list[str]
    fingerprint: str
    notes: list[str]


class Guesses(NamedTuple):
    """The guesses that came with a dataset. Each array has a row for each text."""

    classes: Labels  # texts × classes; a text without a guess has none
    confidence: Array  # NaN where it is unknown

    def select(self, rows: Rows) -> "Guesses":
        return Guesses(self.classes[rows], self.confidence[rows])


@dataclass(frozen=True, eq=False)
class Texts:
    """The labelled documents' texts, and after them any that have no label."""

    strings: list[str] | Archive
    n_labelled: int
    guesses: Guesses | None = None
    traits: Labels | None = None  # documents × the corpus's common trait and its rare one

    @property
    def unlabelled_rows(self) -> Rows:
        return np.arange(self.n_labelled, len(self.strings))

    def __getitem__(self, rows: Rows) -> Any:
        if isinstance(self.strings, Archive):
            return self.strings[rows]
        return [self.strings[row] for row in rows]


Documents = Texts | Tokens  # Tokens, where every run would tokenise the texts alike


class Pool:
    """The distinct documents of the chosen classes, from which each run draws its sample."""

    def __init__(self, dataset: Dataset, single_label: bool, is_cached: bool = True) -> None:
        self._dataset = dataset
        self._single_label = single_label or dataset.single_label
        self._cache = Cache("documents") if is_cached else None
        self._loaded = dict[str, Any]()
        self.key = self._key(_source_digest(dataset))

    def _key(self, source_digest: str) -> str:
        reading = self._dataset.model_dump(exclude=_NOT_IN_CACHE_KEY)
        return digest(code_digest(), source_digest, reading, self._single_label)

    def _cached(self, name: str, kind: type, make: Callable[[], Any]) -> Any:
        """Return a value from memory or from the cache, or else make and store it."""
        if name not in self._loaded:
            value = self._cache.get(f"{self.key}.{name}", kind) if self._cache else None
            if value is None:
                value = make()
                if self._cache:
                    self._cache.put(f"{self.key}.{name}", value)
            self._loaded[name] = value
        return self._loaded[name]

    def summary(self) -> Summary:
        return self._cached("summary", Summary, lambda: self._read[0])

    def texts(self) -> Texts:
        return self._cached("texts", Texts, lambda: self._read[1])

    def tokens(self, words: TextVectorizer) -> Tokens:
        def tokenize() -> Tokens:
            texts = self.texts()
            return tokenize_some(texts[np.arange(texts.n_labelled)], words, self._dataset.source)

        return self._cached(digest(words.stopwords, words.stemming), Tokens, tokenize)

    def n_words(self, words: TextVectorizer) -> int:
        """Return the number of distinct stems, before any are selected."""
        name = digest(words.stopwords, words.stemming, "size")
        return self._cached(name, int, lambda: self.tokens(words).counts.shape[1])

    @cached_property
    def _read(self) -> tuple[Summary, Texts]:
        dataset = self._dataset
        if dataset.corpus:
            # The copy that passes the counts need not be the one found first.
            source_digest, found = _read_corpus(dataset.corpus, _source_digest(dataset))
            self.key = self._key(source_digest)
            notes = list[str]()
        else:
            found, notes, *_ = read_files(Path(dataset.source), dataset)
        documents, more_notes = choose_documents(found, dataset, self._single_label)
        classes = alphabetical(label for document in documents for label in document.labels)
        everything = documents if dataset.corpus else documents + _unlabelled(found, documents)
        guesses = None
        if dataset.has_guesses:
            guesses, guess_notes = self._guesses(everything, classes)
            more_notes += guess_notes
        summary = Summary(
            classes=classes,
            labels=label_matrix([document.labels for document in documents], classes),
            parts=np.array([document.part for document in documents]),
            groups=group_numbers(documents) if dataset.group_column else None,
            names=[document.name for document in documents],
            fingerprint=fingerprint(documents),
            notes=notes + more_notes,
        )
        # It is added last, so that the runs draw the same documents as they do without it.
        strings = [with_boilerplate(x.text, dataset.boilerplate) for x in everything]
        has_traits = dataset.corpus and CORPORA[dataset.corpus].has_traits
        traits = np.array([document.others for document in documents]) if has_traits else None
        return summary, Texts(strings, len(documents), guesses, traits)

    def _guesses(self, documents: list[Document], classes: list[str]) -> tuple[Guesses, list[str]]:
        matched, notes = with_matched_guesses(
            documents,
            classes,
            multilabel=not self._single_label,
            separator=self._dataset.label_separator,
            source=self._dataset.source,
        )
        guessed = label_matrix([document.guess for document in matched], classes)
        return Guesses(guessed, confidences_of(matched)), notes


def tokenize_some(texts: list[str], words: TextVectorizer, source: str) -> Tokens:
    """Tokenise the texts. If no word is left, raise a ChisimError that names `source`."""
    tokens = words.tokenize(texts)
    if not tokens.ids.size:
        raise ChisimError(
            f"{source}: no words are left after preprocessing. Numbers, single letters and stop"
            " words are dropped: check the text column and preprocessing.stopwords."
        )
    return tokens


def choose_documents(
    documents: list[Document], dataset: Dataset, single_label: bool
) -> tuple[list[Document], list[str]]:
    """Return the documents of the dataset's classes, and notes on those merged or left out."""
    documents = of_classes(of_part(documents, dataset), dataset)
    wanted = {label for document in documents for label in document.labels}
    is_mail = (dataset.corpus or "").startswith("20ng")
    if is_mail and "all" not in map(str.lower, dataset.headers):
        documents = [replace(d, text=keep_headers(d.text, dataset.headers)) for d in documents]
    if dataset.keep_repeats:
        unique, notes = _with_repeats(documents)
    else:
        unique = distinct(documents)
        repeated = len(documents) - len(unique)
        notes = [f"merged {repeated:,} repeated text(s)"] if repeated else []
    kept = [d for d in unique if len(d.labels) == 1] if single_label else unique
    if single_label:
        notes += left_out_notes(unique)
    if lost := sorted(wanted.difference(label for d in kept for label in d.labels)):
        if dataset.classes or not kept:
            raise ChisimError(
                f"{dataset.source}: every document of '{lost[0]}' has several labels;"
                " to keep such documents, give --set task=multilabel"
            )
        notes.append(f"no document is left in {len(lost)} class(es), such as '{lost[0]}'")
    return kept, notes


def _unlabelled(found: list[Document], chosen: list[Document]) -> list[Document]:
    """Return the documents that have no label, except any that is or could be a test document."""
    candidates = [d for d in found if not d.is_labelled and d.part == "train"]
    taken = {text_key(document) for document in chosen} if candidates else set()
    return [document for document in candidates if text_key(document) not in taken]


def _source_digest(dataset: Dataset) -> str:
    """Return a digest of the dataset's files. A corpus is downloaded if there is no copy."""
    if dataset.corpus is None:
        paths = [Path(path) for path in (dataset.path, dataset.test_path) if path]
        return digest([user_files.content_digest(path) for path in paths])
    corpus = CORPORA[dataset.corpus]
    copies = download.local_archives(corpus)
    return user_files.content_digest(copies[0] if copies else download.fetch(corpus)[0])


@lru_cache(maxsize=2)
def _read_corpus(name: str, first_copy_digest: str) -> tuple[str, list[Document]]:
    """Return the digest of the archive that was read, and its documents.

    `first_copy_digest` only serves `lru_cache`, so that a changed archive is read again.
    """
    path, documents = download.fetch(CORPORA[name])
    return user_files.content_digest(path), documents


def _with_repeats(documents: list[Document]) -> tuple[list[Document], list[str]]:
    """Return all the documents in a fixed order, and notes on what training and test share."""
    keyed = [(text_key(document), document) for document in documents]
    keyed.sort(key=lambda pair: (pair[0], pair[1].part, sorted(pair[1].labels)))
    train = [(key, document.group) for key, document in keyed if document.part == "train"]
    test = [(key, document.group) for key, document in keyed if document.part == "test"]
    train_texts = {key for key, _ in train}
    train_groups = {group for _, group in train if group}
    shared = {
        "text": sum(key in train_texts for key, _ in test),
        "group": sum(group in train_groups for _, group in test),
    }
    notes = [
        f"{count:,} test document(s) share their {what} with the training part"
        for what, count in shared.items()
        if count
    ]
    return [document for _, document in keyed], notes
