"""A clustering method fitted to a user's documents."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from chisim_cli.apply import grouping
from chisim_cli.apply.answers import Rows, header_of, rows_of, tell
from chisim_cli.apply.model_file.store import Saved
from chisim_cli.config.schema import Config
from chisim_cli.corpora.documents import Document, squeeze
from chisim_cli.corpora.user_files import DocumentFile
from chisim_cli.experiment.datasets import tokenize_some
from chisim_cli.experiment.limits import require_feasible
from chisim_cli.experiment.pipelines import build_pipeline, build_vectorizer
from chisim_cli.experiment.tasks import as_memberships
from chisim_cli.methods.clustering.first_groups import Choice
from chisim_cli.methods.linalg import Array
from chisim_cli.registry import method_of
from chisim_cli.terminal import note
from chisim_cli.text.naming import name_of, telling_words
from chisim_cli.text.words import Words

_TYPICAL, _EXCERPT = 3, 70
_STRUCTURED = 0.3  # the modularity below which a graph is usually said to have no groups


@dataclass(frozen=True)
class Topics:
    documents: list[Document]
    other_columns: list[str]
    strengths: Array  # documents × groups, the largest first; 0 outside a document's groups
    telling: list[list[str]]
    vectors: Array  # a row for each document, near those of its like
    estimator: Any

    @classmethod
    def find(cls, config: Config, n_clusters: int | None, memory_limit: float) -> "Topics":
        file = DocumentFile(Path(config.dataset.source), config.dataset.columns(labelled=False))
        documents, [spec] = file.all(), config.methods.values()
        tell(file)
        texts, words = [d.text for d in documents], build_vectorizer(config.preprocessing_of(spec))
        pipeline = build_pipeline(spec, words, [""] * (n_clusters or 0), config.protocol.seed)
        model, notes = pipeline["method"], []
        if method_of(spec).keeps_model:
            model.set_params(n_clusters=model.n_clusters or None).fit(texts)
            strengths, telling, vectors = model.strengths_, model.telling_words_, model.embedding_
            notes += [_clarity(model.choice_)] if model.choice_ else []
        else:
            tokens = tokenize_some(texts, words, config.dataset.source)
            rows = np.flatnonzero(np.diff(tokens.offsets))
            shape = len(rows), len(words.fit(tokens).vocabulary_)
            require_feasible(
                spec["algorithm"], spec | {"n_clusters": n_clusters}, shape, memory_limit
            )
            found = as_memberships(pipeline.fit_predict([texts[row] for row in rows]))
            found = found[:, np.lexsort((found.argmax(axis=0), -found.sum(axis=0)))]
            strengths = np.zeros((len(texts), found.shape[1]))
            strengths[rows] = found / found.sum(axis=1, keepdims=True).clip(1)  # equal shares
            telling = telling_words(texts, Words.of(texts), strengths > 0, words.stop_words())
            own = getattr(model, "embedding_", strengths[rows])
            vectors = np.zeros((len(texts), own.shape[1]))
            vectors[rows] = own
        if n_clusters and len(telling) < n_clusters:
            notes.append(f"the documents fall into only {len(telling)} of the {n_clusters} groups")
        if alone := int((~strengths.any(axis=1)).sum()):
            notes.append(f"{alone:,} without words, or with none in common, are in no group")
        for message in notes:
            note(f"{file.path.name}: {message}")
        return cls(documents, file.other_columns, strengths, telling, vectors, model)

    @property
    def names(self) -> list[str]:
        return [name_of(own) for own in self.telling]

    def saved(self, config: Config) -> Saved:
        columns = list(config.dataset.columns().text_column)
        return Saved(self.estimator.model_, self.estimator.get_params(), columns)

    def typical(self, group: int) -> list[int]:
        """The rows of the members that are nearest to the group's mean, each text once."""
        members = np.flatnonzero(self.strengths[:, group])
        nearness = (own := self.vectors[members]) @ own.sum(axis=0)
        best = members[np.argsort(-nearness, kind="stable")[:100]].tolist()
        first = {self.documents[row].text: row for row in reversed(best)}
        return sorted(first.values(), key=best.index)[:_TYPICAL]

    def per_document(self) -> Rows:
        answers = grouping.describe(self.strengths, self.names)
        header = header_of(grouping.COLUMNS, self.other_columns)
        return Rows(header, rows_of(self.documents, grouping.COLUMNS, answers))

    def per_group(self) -> Rows:
        def row(group: int) -> tuple[Any, ...]:
            typical = [self.documents[row] for row in self.typical(group)]
            names = ", ".join(document.name for document in typical)
            text = squeeze(typical[0].text[: 5 * _EXCERPT])[:_EXCERPT] if typical else ""
            size = np.count_nonzero(self.strengths[:, group])
            return group + 1, size, ", ".join(self.telling[group]), f"{names}: {text}"

        header = ["group", "documents", "telling words", "most typical"]
        return Rows(header, [row(group) for group in range(len(self.telling))])


def _clarity(choice: Choice) -> str:
    score, rivals = choice.modularity[choice.best], choice.rivals
    chose = f"chose {choice.best} group(s), of modularity {score:.2f}"
    if score < _STRUCTURED:
        return f"{chose}: an unclear choice, as the documents hardly fall into groups. Try -k"
    if len(rivals) == 1:
        return f"{chose}: a clear choice, as no other number comes near"
    word = "a fairly clear" if rivals[-1] - rivals[0] <= 3 else "an unclear"
    return f"{chose}: {word} choice, as {rivals[0]} to {rivals[-1]} fit nearly as well"
