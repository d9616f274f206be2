"""The methods applied to users' documents: labels, groups and similar words."""

from pathlib import Path
from typing import Any

import numpy as np

from chisim_cli.corpora.documents import Document
from chisim_cli.corpora.user_files import read_documents, read_labelled
from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiment.algorithms import build_estimator, takes_sequences
from chisim_cli.experiment.config import Config, Preprocessing
from chisim_cli.experiment.datasets import (
    choose_documents,
    label_matrix,
    stop_words,
    tokenize_documents,
)
from chisim_cli.experiment.limits import require_feasible, require_memory
from chisim_cli.experiment.splits import require_classes
from chisim_cli.experiment.tasks import as_accepted, fit_memberships, matrices
from chisim_cli.methods.linalg import Array, Csr, as_csr
from chisim_cli.methods.word_similarity import word_similarity
from chisim_cli.terminal import note
from chisim_cli.text.features import document_frequency, select_words, weigh
from chisim_cli.text.tokens import Tokens, tokenize

Rows = list[dict[str, Any]]

_TELLING_WORDS = 8
_EXCERPT = 60


def classify(config: Config, new_path: Path, memory_limit: float) -> Rows:
    """A label and a score for each new document, in input order."""
    dataset, [spec] = config.dataset, config.methods.values()
    labelled, notes = read_labelled(Path(dataset.source), dataset.columns())
    new = read_documents(new_path, dataset.columns(labelled=False))
    training, more_notes = choose_documents(labelled, dataset, single_label=True)
    for message in notes + more_notes:
        note(f"{Path(dataset.source).name}: {message}")
    classes, labels = label_matrix(training)
    require_classes(classes, dataset.source)

    counts = tokenize_documents(training + new, config.preprocessing, dataset.source).counts
    known, unknown = counts[: len(training)], counts[len(training) :]
    columns, (train, test) = matrices(config.preprocessing, labels, known, unknown)
    require_feasible(spec["algorithm"], spec, train.shape, memory_limit)
    model = build_estimator(spec, len(classes), config.protocol.seed)
    train, test = as_accepted(model, train), as_accepted(model, test)
    model.fit(train, labels.argmax(axis=1))
    predicted = model.predict(test)

    flags = np.select(
        [_is_empty(unknown[:, document_frequency(known) > 0]), _is_empty(unknown[:, columns])],
        ["no word in common with the training set", "none of the selected words"],
        "",
    ).tolist()
    if flagged := sum(map(bool, flags)):
        note(f"{new_path.name}: flagged {flagged:,} with no known word; their labels are guesses")
    return [
        _row(document, label=classes[code], score=score, flag=flag)
        for document, code, score, flag in zip(
            new, predicted, _scores(model, test), flags, strict=True
        )
    ]


def _scores(model: Any, documents: Any) -> list[float | None]:
    """The winner's share or probability where the method has one, or else its margin."""
    if hasattr(model, "predict_proba"):
        return model.predict_proba(documents).max(axis=1).round(4).tolist()
    if hasattr(model, "decision_function"):
        margins = model.decision_function(documents)
        return (np.abs(margins) if margins.ndim == 1 else margins.max(axis=1)).round(4).tolist()
    return [None] * documents.shape[0]


def cluster(config: Config, n_clusters: int, memory_limit: float) -> tuple[Rows, Rows]:
    """Each document's groups, in input order, and a row on each group, the largest first."""
    dataset, preprocessing = config.dataset, config.preprocessing
    if preprocessing.select and preprocessing.select.by != "frequency":
        raise ChisimError("without labels, preprocessing.select.by can only be frequency")
    spec = next(iter(config.methods.values()))
    documents = read_documents(Path(dataset.source), dataset.columns(labelled=False))
    tokens = tokenize_documents(documents, preprocessing, dataset.source)
    rows = np.flatnonzero(~_is_empty(tokens.counts))
    if wordless := len(documents) - len(rows):
        note(f"{Path(dataset.source).name}: {wordless:,} without words are in no group")

    [matrix] = matrices(preprocessing, np.empty(0), tokens.counts[rows])[1]
    require_feasible(
        spec["algorithm"], spec | {"n_clusters": n_clusters}, matrix.shape, memory_limit
    )
    model = build_estimator(spec, n_clusters, config.protocol.seed)
    found = fit_memberships(model, tokens.sequences(rows) if takes_sequences(spec) else matrix)
    memberships = np.zeros((len(documents), found.shape[1]), dtype=bool)
    memberships[rows] = found[:, np.lexsort((found.argmax(axis=0), -found.sum(axis=0)))]

    per_document = [
        _row(document, groups=";".join(map(str, np.flatnonzero(own) + 1)))
        for document, own in zip(documents, memberships, strict=True)
    ]
    return per_document, _describe_groups(tokens, memberships)


def _describe_groups(tokens: Tokens, memberships: Array) -> Rows:
    """Telling words have a higher mean TF-IDF in the group than outside it."""
    [weights], words, groups = weigh("tfidf", tokens.counts), tokens.words(), []
    for number, members in enumerate(memberships.T, start=1):
        inside, outside = (weights.T @ side / max(side.sum(), 1) for side in (members, ~members))
        best = np.argsort((outside - inside).round(12), kind="stable")[:_TELLING_WORDS]
        telling = ", ".join(words[i] for i in best if inside[i] > outside[i])
        groups.append({"group": number, "documents": int(members.sum()), "telling words": telling})
    return groups


def similar_words(
    config: Config, word: str, *, count: int, n_words: int, n_iter: int, memory_limit: float
) -> Rows:
    """The nearest of the `n_words` commonest words, under equations 2.10 and 2.11."""
    path, preprocessing = Path(config.dataset.source), config.preprocessing
    documents = read_documents(path, config.dataset.columns(labelled=False))
    tokens = tokenize_documents(documents, preprocessing, str(path))
    query, words = _find_stem(word, tokens, preprocessing), tokens.words()
    chosen = np.union1d(select_words(tokens.counts, np.empty(0), "frequency", n_words), [query])
    require_memory("similar", "words", len(chosen), memory_limit, "--words")
    present, own = as_csr(tokens.counts[:, chosen] > 0), int(np.searchsorted(chosen, query))
    similarities = word_similarity(present, n_iter)[own]
    together = present.T @ present[:, [own]].toarray().ravel()
    ranked = np.argsort(-similarities.round(12), kind="stable")
    nearest = [i for i in ranked if i != own and similarities[i] > 0][:count]
    if not nearest:
        raise ChisimError(f"no word of {path} is linked to '{word}'")
    return [
        {
            "word": words[chosen[i]],
            "similarity": float(f"{similarities[i]:.3g}"),
            "documents together": int(together[i]),
            "flag": "" if together[i] else "never together",
        }
        for i in nearest
    ]


def _find_stem(word: str, tokens: Tokens, preprocessing: Preprocessing) -> int:
    [stems] = tokenize([word], stop_words(preprocessing), preprocessing.stemming).sequences([0])
    if len(stems) > 1:
        raise ChisimError(f"'{word}' is several words: give one")
    if not stems:
        raise ChisimError(
            f"'{word}' is dropped in preprocessing: a stop word, number or single letter"
        )
    if stems[0] not in (known := tokens.stems()):
        raise ChisimError(f"'{word}' is not in the documents; {nearest_name(word, tokens.words())}")
    return known.index(stems[0])


def _is_empty(counts: Csr) -> Array:
    return np.diff(counts.indptr) == 0


def _row(document: Document, **answers: Any) -> dict[str, Any]:
    excerpt = document.text[:_EXCERPT] + "…" * (len(document.text) > _EXCERPT)
    return {"document": document.name, **answers, "text": excerpt}
