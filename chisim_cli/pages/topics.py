"""One HTML file in which to explore topics. It needs no network, and users' text stays text."""

import logging
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.manifold import TSNE

from chisim_cli.arrays import Array
from chisim_cli.files.writers.csv_rows import plain_value
from chisim_cli.jobs.answers.topics import Topics
from chisim_cli.pages.html_file import write_html
from chisim_cli.strings import shortened

_log = logging.getLogger(__name__)
MAPPED = 2000
LISTED = 100_000
CHARACTERS = 30_000_000
CELL_CHARACTERS = 200
_COLUMN_CHARACTERS = 10_000_000


def write_page(path: Path, topics: Topics, title: str) -> None:
    write_html(path, "topics", title, _content(topics))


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
    texts = _fitted([document.text for document in documents], CHARACTERS, "Texts", notes)
    cells = [str(plain_value(cell, "")) for document in documents for cell in document.others]
    cells = _fitted(cells, _COLUMN_CHARACTERS, "Other columns", notes, CELL_CHARACTERS)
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
        "shared": (members.T.astype(np.float32) @ members).astype(int).tolist(),
        "alone": int((~members.any(axis=1)).sum()),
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


def _fitted(
    texts: list[str], total: int, what: str, notes: list[str], longest: int | None = None
) -> list[str]:
    """With the longest cut, so that all fit into so many characters. `notes` then says so."""
    lengths = np.array([len(text) for text in texts], int)
    longest = longest or int(lengths.max(initial=0))
    while np.minimum(lengths, longest).sum() > total:
        longest = int(0.8 * longest)
    if (lengths > longest).any():
        notes.append(f"{what} are cut at {longest:,} characters, for the search too.")
    return [unicodedata.normalize("NFC", shortened(text, longest)) for text in texts]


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
