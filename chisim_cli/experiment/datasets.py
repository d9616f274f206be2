"""From a config's dataset to tokenised documents, cached by content and settings."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chisim_cli.corpora import download, user_files
from chisim_cli.corpora.archives import keep_headers
from chisim_cli.corpora.documents import Document, distinct, fingerprint
from chisim_cli.corpora.plain_text import read_text
from chisim_cli.corpora.registry import CORPORA
from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiment.config import Config, Dataset, Preprocessing
from chisim_cli.experiment.provenance import code_digest
from chisim_cli.storage import Cache, digest, file_digest
from chisim_cli.text.tokens import Tokens, english_stop_words, split_words, tokenize

_MANY_CLASSES = 100
_SAMPLING_KEYS = {"path", "merge", "per_class", "fraction", "documents", "seed", "single_label"}


@dataclass(frozen=True)
class Summary:
    """All that planning an experiment needs to know of its documents."""

    classes: list[str]
    labels: NDArray[np.bool_]  # documents × classes
    held_out: NDArray[np.bool_]
    n_words: int
    fingerprint: str
    notes: list[str]


class Pool:
    """The distinct documents of the chosen classes, from which each run draws its sample."""

    def __init__(self, config: Config) -> None:
        self._dataset, self._preprocessing = config.dataset, config.preprocessing
        self._single_label = config.task == "classification" or config.dataset.single_label
        self._cache = Cache("tokens")
        self.key = self._key(_source_digest(config.dataset))

    def _key(self, source_digest: str) -> str:
        return digest(
            code_digest(),
            source_digest,
            self._dataset.model_dump(exclude=_SAMPLING_KEYS),
            self._single_label,
            sorted(stop_words(self._preprocessing)),
            self._preprocessing.stemming,
        )

    @cached_property
    def summary(self) -> Summary:
        return self._cache.get(f"{self.key}.summary") or self._prepared[0]

    @cached_property
    def tokens(self) -> Tokens:
        return self._cache.get(self.key) or self._prepared[1]

    @cached_property
    def _prepared(self) -> tuple[Summary, Tokens]:
        if corpus := self._dataset.corpus:
            # The copy that passes the counts need not be the one found first.
            source_digest, found = _read_corpus(corpus, _source_digest(self._dataset))
            self.key, notes = self._key(source_digest), list[str]()
        else:
            found, notes = user_files.read_labelled(
                Path(self._dataset.source), self._dataset.columns()
            )
        documents, more_notes = choose_documents(found, self._dataset, self._single_label)
        tokens = tokenize_documents(documents, self._preprocessing, self._dataset.source)
        classes, labels = label_matrix(documents)
        held_out = np.array([document.held_out for document in documents])
        summary = Summary(
            classes,
            labels,
            held_out,
            tokens.counts.shape[1],
            fingerprint(documents),
            notes + more_notes,
        )
        self._cache.put(self.key, tokens)
        self._cache.put(f"{self.key}.summary", summary)
        return summary, tokens


def _source_digest(dataset: Dataset) -> str:
    if dataset.corpus is None:
        return user_files.content_digest(Path(dataset.source))
    corpus = CORPORA[dataset.corpus]
    copies = download.local_archives(corpus)
    return file_digest(copies[0] if copies else download.fetch(corpus)[0])


@lru_cache(maxsize=2)
def _read_corpus(name: str, first_copy_digest: str) -> tuple[str, list[Document]]:
    """The digest of the archive used, and its documents. The second argument keys the memo."""
    path, documents = download.fetch(CORPORA[name])
    return file_digest(path), documents


def choose_documents(
    documents: list[Document], dataset: Dataset, single_label: bool
) -> tuple[list[Document], list[str]]:
    """The distinct documents of the dataset's classes, and notes on what was left out."""
    known = sorted({label for document in documents for label in document.labels})
    wanted = frozenset(dataset.classes or known)
    if unknown := sorted(wanted.difference(known)):
        lines = [f"{dataset.source} has no class '{x}'; {nearest_name(x, known)}" for x in unknown]
        raise ChisimError("\n".join(lines))
    if len(wanted) > max(_MANY_CLASSES, len(documents) / 2):
        raise ChisimError(
            f"{dataset.source}: {len(wanted):,} labels for {len(documents):,} documents."
            " Is that the right label column?"
        )
    documents = [replace(d, labels=d.labels & wanted) for d in documents if d.labels & wanted]
    is_mail = (dataset.corpus or "").startswith("20ng")
    if is_mail and "all" not in map(str.lower, dataset.headers):
        documents = [replace(d, text=keep_headers(d.text, dataset.headers)) for d in documents]
    unique, notes = distinct(documents), []
    if repeated := len(documents) - len(unique):
        notes.append(f"merged {repeated:,} repeated text(s)")
    kept = [d for d in unique if len(d.labels) == 1] if single_label else unique
    if several := len(unique) - len(kept):
        notes.append(f"left out {several:,} with several labels")
    if lost := sorted(wanted.difference(label for d in kept for label in d.labels)):
        if dataset.classes or not kept:
            raise ChisimError(f"{dataset.source}: every document of '{lost[0]}' has several labels")
        notes.append(f"no document is left in {len(lost)} class(es), such as '{lost[0]}'")
    return kept, notes


def label_matrix(documents: list[Document]) -> tuple[list[str], NDArray[np.bool_]]:
    """The classes in alphabetical order, and documents × classes."""
    classes = sorted({label for d in documents for label in d.labels}, key=str.casefold)
    column = {name: i for i, name in enumerate(classes)}
    labels = np.zeros((len(documents), len(classes)), dtype=bool)
    for row, document in enumerate(documents):
        labels[row, [column[label] for label in document.labels]] = True
    return classes, labels


def stop_words(preprocessing: Preprocessing) -> frozenset[str]:
    if preprocessing.stopwords in ("english", "none"):
        return english_stop_words() if preprocessing.stopwords == "english" else frozenset()
    lines = read_text(Path(preprocessing.stopwords)).split("\n")
    # Snowball's lists comment with |, most others with #.
    words = frozenset(w for line in lines for w in split_words(line.split("#")[0].split("|")[0]))
    if not words:
        raise ChisimError(f"{preprocessing.stopwords} has no stop words; for none, write `none`")
    return words


def tokenize_documents(
    documents: list[Document], preprocessing: Preprocessing, source: str
) -> Tokens:
    texts = (document.text for document in documents)
    tokens = tokenize(texts, stop_words(preprocessing), preprocessing.stemming)
    require_words(tokens.counts.shape[1], source)
    return tokens


def require_words(n_words: int, source: str) -> None:
    if not n_words:
        raise ChisimError(
            f"{source}: no words are left after preprocessing. Numbers, single letters and stop"
            " words are dropped: check the text column and preprocessing.stopwords."
        )
