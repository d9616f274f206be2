"""One HTML file in which to explore topics. It needs no network, and users' text stays text."""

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
from chisim_cli.pages.html_file import CHARACTERS, fitted, write_html

_log = logging.getLogger(__name__)
MAPPED = 2000
LISTED = 100_000
CELL_CHARACTERS = 200
_COLUMN_CHARACTERS = 10_000_000
_NOTICE = "This page holds the texts and their other columns. Share it as you would share them."


def write_page(path: Path, topics: Topics, title: str) -> None:
    write_html(path, "topics", title, _NOTICE, _content(topics))


def _content(topics: Topics) -> dict[str, Any]:
    members = topics.strengths > 0
    shuffled = np.random.default_rng(0).permutation(len(members))[:LISTED].tolist()
    typical = [topics.typical(topic) for topic in topics.tree]
    listed = sorted({*shuffled, *(row for rows in typical for row in rows)})
    position = {row: i for i, row in enumerate(listed)}
    mapped = [row for row in shuffled if members[row].any()][:MAPPED]
    _log.info("Drawing the map")
    places = _map(topics.vectors[mapped]).round(2).tolist()

    notes = _notes(members)
    documents = [topics.documents[row] for row in listed]
    texts = fitted([document.as_shown for document in documents], CHARACTERS, "Texts", notes)
    cells = [str(plain_value(cell, "")) for document in documents for cell in document.others]
    cells = fitted(cells, _COLUMN_CHARACTERS, "Other columns", notes, CELL_CHARACTERS)
    return {
        "notes": " ".join(notes),
        "topics": [
            {
                "path": topic.path,
                "name": topic.name,
                "words": topic.words,
                "description": topic.description,
                "size": len(topic.rows),
                "typical": [position[row] for row in rows],
            }
            for topic, rows in zip(topics.tree, typical, strict=True)
        ],
        # Edits are kept under this, so they come back on a page of the same topics and no other.
        "key": digest([(x.path, x.name, x.words, len(x.rows)) for x in topics.tree])[:16],
        # From these follow the size and overlap of any merged topics, also of documents not listed.
        "combinations": list(Counter(map(tuple, topics.subgroups)).items()),
        "shares": _shares(topics),
        "map": [[position[row], *place] for row, place in zip(mapped, places, strict=True)],
        # A list for each property of the documents, which is the quickest to open.
        "names": [document.name for document in documents],
        "texts": texts,
        "leaves": [topics.subgroups[row] for row in listed],
        "strengths": [own[own > 0].round(2).tolist() for own in topics.strengths[listed]],
        "columns": topics.other_columns,
        "cells": cells,
    }


def _notes(members: Array) -> list[str]:
    counts = members.sum(axis=1)
    notes = [f"{len(members):,} documents in {members.shape[1]} topics."]
    notes.append(
        f"{(counts > 1).sum():,} are in more than one, and {(counts == 0).sum():,} in none."
    )
    if np.count_nonzero(counts) > MAPPED:
        notes.append(f"The map shows a random {MAPPED:,}.")
    if len(members) > LISTED:
        notes.append(f"The list and the search hold a random {LISTED:,}.")
    return notes


def _shares(topics: Topics) -> dict[str, Any] | None:
    subsets = topics.subsets
    if not subsets.column:
        return None
    return {
        "column": subsets.column,
        "per": subsets.per,
        "names": list(subsets.rows),
        "days": {name: day.toordinal() for name, day in subsets.first_days().items()},
        "sizes": [len(rows) for rows in subsets.rows.values()],
        # Groups × subsets × (share, low, high).
        "values": np.transpose(topics.shares().shares, (2, 0, 1)).round(4).tolist(),
    }


def _map(vectors: Array) -> Array:
    vectors = vectors + np.random.default_rng(0).normal(0, 1e-3, vectors.shape)  # parts equal ones
    if len(vectors) < 3:
        return np.eye(len(vectors), 2)
    perplexity = min(30, len(vectors) / 3)
    model = TSNE(perplexity=perplexity, max_iter=500, init="random", angle=0.7, random_state=0)
    return model.fit_transform(vectors).astype(float)
