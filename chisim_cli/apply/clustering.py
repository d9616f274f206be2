"""Groups of the user's documents."""

from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer

from chisim_cli.apply.rows import Rows, answer
from chisim_cli.config.schema import Config
from chisim_cli.corpora.user_files import read_documents
from chisim_cli.experiment.datasets import tokenize_some
from chisim_cli.experiment.limits import require_feasible
from chisim_cli.experiment.pipelines import build_pipeline, build_vectorizer
from chisim_cli.experiment.tasks import as_memberships
from chisim_cli.methods.linalg import Array
from chisim_cli.terminal import note
from chisim_cli.text.tokens import Tokens

_TELLING_WORDS = 8


def cluster(config: Config, n_clusters: int, memory_limit: float) -> tuple[Rows, Rows]:
    """Each document's groups, in input order, and a row on each group, the largest first."""
    dataset, [spec] = config.dataset, config.methods.values()
    words = build_vectorizer(config.preprocessing_of(spec))
    documents = read_documents(Path(dataset.source), dataset.columns(labelled=False))
    tokens = tokenize_some([document.text for document in documents], words, dataset.source)
    rows = np.flatnonzero(np.diff(tokens.offsets))
    if wordless := len(documents) - len(rows):
        note(f"{Path(dataset.source).name}: {wordless:,} without words are in no group")

    shape = len(rows), len(words.fit(tokens).vocabulary_)
    require_feasible(spec["algorithm"], spec | {"n_clusters": n_clusters}, shape, memory_limit)
    model = build_pipeline(spec, words, n_clusters, config.protocol.seed)
    found = as_memberships(model.fit_predict([documents[row].text for row in rows]))
    memberships = np.zeros((len(documents), found.shape[1]), dtype=bool)
    memberships[rows] = found[:, np.lexsort((found.argmax(axis=0), -found.sum(axis=0)))]

    per_document = [
        answer(document, groups=";".join(map(str, np.flatnonzero(own) + 1)))
        for document, own in zip(documents, memberships, strict=True)
    ]
    return per_document, _describe_groups(tokens, memberships)


def _describe_groups(tokens: Tokens, memberships: Array) -> Rows:
    """Telling words have a higher mean TF-IDF in the group than outside it."""
    weights, words, groups = TfidfTransformer().fit_transform(tokens.counts), tokens.words(), []
    for number, members in enumerate(memberships.T, start=1):
        inside, outside = (weights.T @ side / max(side.sum(), 1) for side in (members, ~members))
        best = np.argsort((outside - inside).round(12), kind="stable")[:_TELLING_WORDS]
        telling = ", ".join(words[i] for i in best if inside[i] > outside[i])
        groups.append({"group": number, "documents": int(members.sum()), "telling words": telling})
    return groups
