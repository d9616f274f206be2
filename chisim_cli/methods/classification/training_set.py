"""Texts and labels as users have them, to one canonical form."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from chisim_cli.text.views import Array
from chisim_cli.text.words import Words, as_texts


@dataclass(frozen=True)
class TrainingSet:
    """Distinct documents, the labelled first. No result depends on the order that they came in."""

    texts: list[str]
    words: Words
    classes: Array
    labels: Array  # labelled documents × classes, bool
    several: bool  # may a document have several labels?

    @classmethod
    def of(cls, X: Any, y: Any, unlabelled: Iterable[str] | None) -> "TrainingSet":
        """A repeated text gets its commonest label, or with several labels all of them."""
        texts, (classes, given, several) = as_texts(X), _label_matrix(y)
        if len(texts) != len(given):
            raise ValueError(f"there are {len(texts)} texts but {len(given)} labels")
        if len(classes) < 2:
            raise ValueError(f"y has {len(classes)} class, and classifying needs two or more")
        texts += as_texts([] if unlabelled is None else unlabelled)
        words = Words.of(texts).alphabetical()
        firsts, copy_of = words.distinct()
        votes = np.zeros((len(firsts), len(classes)), np.int32)
        rows, columns = given.nonzero()
        np.add.at(votes, (copy_of[rows], columns), 1)
        order = np.argsort(~votes.any(axis=1), kind="stable")
        votes, firsts = votes[votes.any(axis=1)], firsts[order]
        labels = votes > 0 if several else np.arange(len(classes)) == votes.argmax(axis=1)[:, None]
        return cls([texts[i] for i in firsts], words.select(firsts), classes, labels, several)


def rarest_labels(labels: Array) -> Array:
    """The one label of each document by which to stratify."""
    ranks = np.argsort(np.argsort(labels.sum(axis=0), kind="stable")).astype(np.int32)
    return np.where(labels, ranks, len(ranks)).argmin(axis=1)


def _label_matrix(y: Any) -> tuple[Array, Array, bool]:
    y = y.toarray() if sparse.issparse(y) else y
    if getattr(y, "ndim", 1) == 2:
        y = np.asarray(y)
        if y.shape[1] > 1 and y.dtype.kind in "biuf":
            return np.arange(y.shape[1]), y > 0, True
        y = y[:, 0] if y.shape[1] == 1 else y
    cells = [
        list(x) if isinstance(x, Collection) and not isinstance(x, str | bytes) else x for x in y
    ]
    several = any(isinstance(cell, list) for cell in cells)
    lists = [[x for x in (c if isinstance(c, list) else [c]) if _is_label(x)] for c in cells]
    classes, codes = np.unique([label for own in lists for label in own], return_inverse=True)
    given = np.zeros((len(lists), len(classes)), bool)
    given[np.repeat(np.arange(len(lists)), [len(own) for own in lists]), codes] = True
    return classes, given, several


def _is_label(value: Any) -> bool:
    return (
        value is not None
        and str(value) != ""
        and (isinstance(value, str) or str(value) not in ("nan", "<NA>"))
    )
