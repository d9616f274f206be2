"""One HTML file in which to explore topics. It needs no network, and users' text stays text."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
from plotly.offline import get_plotlyjs
from sklearn.manifold import TSNE

from chisim_cli.apply.cluster import Topics
from chisim_cli.arrays import Array
from chisim_cli.report.csv_rows import plain_value
from chisim_cli.report.pages import write_html

_log = logging.getLogger(__name__)

MAPPED = 2000
LISTED = 50_000
CHARACTERS = 40_000_000


def write_page(path: Path, topics: Topics, title: str) -> None:
    write_html(path, "topics", title, _content(topics), plotly=get_plotlyjs())


def _content(topics: Topics) -> dict[str, Any]:
    members = topics.strengths > 0
    n = len(topics.documents)
    shuffled = np.random.default_rng(0).permutation(n)
    typical = [topics.typical(group) for group in range(members.shape[1])]
    listed = sorted({*shuffled[:LISTED].tolist(), *(row for rows in typical for row in rows)})
    mapped = [row for row in shuffled[:LISTED].tolist() if members[row].any()][:MAPPED]
    _log.info("Drawing the map")
    places = dict(zip(mapped, _map(topics.vectors[mapped]).round(2).tolist(), strict=True))
    longest = _longest_within(np.array([len(topics.documents[i].text) for i in listed]), CHARACTERS)

    def entry(row: int) -> dict[str, Any]:
        document = topics.documents[row]
        groups = np.flatnonzero(members[row])
        return {
            "row": row,
            "name": document.name,
            "text": document.text
            if len(document.text) <= longest
            else f"{document.text[:longest]}…",
            "others": [str(plain_value(x, ""))[:200] for x in document.others],
            "groups": groups.tolist(),
            "strengths": topics.strengths[row, groups].round(2).tolist(),
            "place": places.get(row),
        }

    notes = [f"{n:,} documents in {members.shape[1]} groups."]
    notes += [f"{(members.sum(axis=1) > 1).sum():,} are in more than one."]
    if members.any(axis=1).sum() > MAPPED:
        notes += [f"The map shows a random {MAPPED:,}."]
    if n > LISTED:
        notes += [f"The list and the search hold a random {LISTED:,}."]
    if any(len(topics.documents[i].text) > longest for i in listed):
        notes += [f"Texts are cut to {longest:,} characters."]
    return {
        "notes": " ".join(notes),
        "columns": topics.other_columns,
        "groups": [
            {"name": name, "words": words, "typical": rows}
            for name, words, rows in zip(topics.names, topics.telling_words, typical, strict=True)
        ],
        "shared": (members.T.astype(np.float32) @ members).astype(int).tolist(),
        "documents": [entry(row) for row in listed],
    }


def _map(vectors: Array) -> Array:
    vectors = vectors + np.random.default_rng(0).normal(0, 1e-3, vectors.shape)  # parts equal ones
    if len(vectors) < 3:
        return np.eye(len(vectors), 2)
    perplexity = min(30, len(vectors) / 3)
    model = TSNE(perplexity=perplexity, max_iter=500, init="random", angle=0.7, random_state=0)
    return model.fit_transform(vectors).astype(float)


def _longest_within(lengths: Array, total: int) -> int:
    longest = int(lengths.max())
    while np.minimum(lengths, longest).sum() > total:
        longest = int(0.8 * longest)
    return longest
