"""The page on which a user explores, renames and merges the topics that `cluster` found."""

import logging
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.manifold import TSNE

from chisim_cli.base.arrays import Array
from chisim_cli.files.storage import digest
from chisim_cli.files.writers.csv_rows import plain_value
from chisim_cli.jobs.cluster import Topics
from chisim_cli.pages.html_file import CHARACTERS, cut_to_fit, dimmed_spans, write_html

_log = logging.getLogger(__name__)
MAPPED = 2000  # documents on the map, which bounds the time that t-SNE takes
LISTED = 100_000  # documents in the list and the search, which bounds the size of the page
CELL_CHARACTERS = 200  # characters kept of one cell of the user's other columns
_COLUMN_CHARACTERS = 10_000_000  # characters kept of all those cells together
_NOTICE = "This page holds the texts and their other columns. Share it as you would share them."


def write_page(path: Path, topics: Topics, title: str) -> None:
    write_html(path, "topics", title, _NOTICE, _content(topics))


def _content(topics: Topics) -> dict[str, Any]:
    """Return the data that the scripts in assets/topics read."""
    members = topics.strengths > 0
    shuffled = np.random.default_rng(0).permutation(len(members))[:LISTED].tolist()
    typical = [topics.typical(topic) for topic in topics.tree]
    listed = sorted({*shuffled, *(row for rows in typical for row in rows)})
    position = {row: i for i, row in enumerate(listed)}
    mapped = [row for row in shuffled if members[row].any()][:MAPPED]
    _log.info("Drawing the map")
    places = _map(topics.vectors[mapped]).round(2).tolist()

    notes = _notes(members)
    if topics.passages:
        notes.append("Repeated passages are dimmed, and had no say in the topics.")
    documents = [topics.documents[row] for row in listed]
    texts = cut_to_fit([document.as_shown for document in documents], CHARACTERS, "Texts", notes)
    cells = [str(plain_value(cell, "")) for document in documents for cell in document.others]
    cells = cut_to_fit(cells, _COLUMN_CHARACTERS, "Other columns", notes, CELL_CHARACTERS)
    combinations = Counter(map(tuple, topics.subgroups))
    return {
        "notes": " ".join(notes),
        "topics": [
            {
                "path": topic.path,
                "name": topic.name,
                "words": topic.words,
                "description": topic.description,
                "typical": [position[row] for row in rows],
                "ranked": [position[row] for row in topics.ranked(topic) if row in position],
            }
            for topic, rows in zip(topics.tree, typical, strict=True)
        ],
        # The browser stores edits under this key, so only a page of the same topics gets them.
        "key": digest([(x.path, x.name, x.words, len(x.rows)) for x in topics.tree])[:16],
        # The page computes the sizes of merged topics from these, which cover all documents.
        "combinations": list(combinations.items()),
        "shares": _shares(topics, list(combinations)),
        "map": [[position[row], *place] for row, place in zip(mapped, places, strict=True)],
        # A list for each property of the documents, which is the quickest to open.
        "names": [document.name for document in documents],
        "texts": texts,
        "dimmed": dimmed_spans(topics.passages, texts),
        "leaves": [topics.subgroups[row] for row in listed],
        "strengths": [own[own > 0].round(2).tolist() for own in topics.strengths[listed]],
        "columns": topics.other_columns,
        "cells": cells,
    }


def _notes(members: Array) -> list[str]:
    notes = []
    if members.any(axis=1).sum() > MAPPED:
        notes.append(f"The map shows a random {MAPPED:,}.")
    if len(members) > LISTED:
        notes.append(f"The list and the search hold a random {LISTED:,}.")
    return notes


def _shares(topics: Topics, combinations: list[tuple[str, ...]]) -> dict[str, Any] | None:
    """Return what the page needs to count any topic in each subset, or None without --by."""
    subsets = topics.subsets
    if not subsets.column:
        return None
    position = {leaves: i for i, leaves in enumerate(combinations)}
    pairs = zip(topics.documents, topics.subgroups, strict=True)
    of_texts = np.array([position[tuple(leaves)] for document, leaves in pairs if document.text])
    return {
        "column": subsets.column,
        "per": subsets.per,
        "names": list(subsets.rows),
        "days": {name: day.toordinal() for name, day in subsets.first_days().items()},
        "sizes": [len(rows) for rows in subsets.rows.values()],
        # For each subset, pairs of a combination's position and its number of documents.
        "combinations": [
            list(Counter(of_texts[rows].tolist()).items()) for rows in subsets.rows.values()
        ],
    }


def _map(vectors: Array) -> Array:
    """Place the vectors in two dimensions by t-SNE."""
    # A little noise keeps equal documents from landing on one point.
    vectors = vectors + np.random.default_rng(0).normal(0, 1e-3, vectors.shape)
    if len(vectors) < 3:
        return np.eye(len(vectors), 2)
    perplexity = min(30, len(vectors) / 3)
    model = TSNE(perplexity=perplexity, max_iter=500, init="random", angle=0.7, random_state=0)
    return model.fit_transform(vectors).astype(float)
