"""`cluster`: named groups of a user's documents, which may overlap."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from chisim_cli.apply.answers import header_of, rows_of, tell
from chisim_cli.apply.fitted import build_clusterer
from chisim_cli.apply.grouping import GROUP_COLUMNS, describe_groups
from chisim_cli.apply.model_file.store import Saved, save_model
from chisim_cli.apply.settings import method_config, refuse_dataset_keys, require_model
from chisim_cli.apply.working import require_output
from chisim_cli.arrays import Array
from chisim_cli.config.options import Options
from chisim_cli.config.schema import READING_KEYS, Dataset
from chisim_cli.corpora.documents import Document, excerpt
from chisim_cli.corpora.sheet import Sheet
from chisim_cli.corpora.user_files import DocumentFile
from chisim_cli.experiment.tasks import CLUSTERING
from chisim_cli.models.topics.first_groups import Choice
from chisim_cli.models.topics.names import name_of
from chisim_cli.terminal import note

_TYPICAL = 3  # documents shown for each group
_EXCERPT = 70  # characters
_STRUCTURED = 0.3  # the modularity below which a graph is usually said to have no groups


@dataclass(frozen=True, kw_only=True)
class Topics:
    documents: list[Document]
    other_columns: list[str]
    strengths: Array  # documents × groups, the largest first; 0 outside a document's groups
    telling_words: list[list[str]]
    vectors: Array  # a row for each document, near those of its like

    @property
    def names(self) -> list[str]:
        return [name_of(words) for words in self.telling_words]

    def typical(self, group: int) -> list[int]:
        """The rows of the members that are nearest to the group's mean, each text once."""
        members = np.flatnonzero(self.strengths[:, group])
        vectors = self.vectors[members]
        nearest_first = members[np.argsort(-vectors @ vectors.sum(axis=0), kind="stable")]
        row_of_text: dict[str, int] = {}
        for row in nearest_first[:100].tolist():
            row_of_text.setdefault(self.documents[row].text, row)
        return list(row_of_text.values())[:_TYPICAL]

    def per_document(self) -> Sheet:
        answers = describe_groups(self.strengths, self.names)
        header = header_of(GROUP_COLUMNS, self.other_columns)
        return Sheet(header, rows_of(self.documents, GROUP_COLUMNS, answers))

    def per_group(self) -> Sheet:
        rows = []
        for group, words in enumerate(self.telling_words):
            typical = [self.documents[row] for row in self.typical(group)]
            names = ", ".join(document.name for document in typical)
            text = excerpt(typical[0].text, _EXCERPT) if typical else ""
            size = np.count_nonzero(self.strengths[:, group])
            rows.append((group + 1, size, ", ".join(words), f"{names}: {text}"))
        return Sheet(["group", "documents", "telling words", "most typical"], rows)


def cluster(docs: Path, options: Options, *, n_clusters: int | None, save: Path | None) -> Topics:
    """Without `n_clusters`, the number is chosen from the data. `save` is for the model."""
    require_output(save, docs, *options.files(), flag="--save")
    config = method_config(docs, [CLUSTERING], options)
    choosing = Dataset.model_fields.keys() - {"path", *READING_KEYS}
    refuse_dataset_keys(options, choosing, "`cluster` groups every row, and reads no labels")
    if save:
        require_model(config, "has no model that can be saved")
    clusterer = build_clusterer(config, n_clusters, options.memory_limit)
    columns = config.dataset.columns(labelled=False)
    file = DocumentFile(Path(config.dataset.source), columns)
    documents = file.all()
    tell(docs, file.notes())

    clusterer.fit([document.text for document in documents])
    tell(docs, _notes(clusterer, n_clusters))
    if save:
        save_model(save, Saved(clusterer.model_, clusterer.get_params(), list(columns.text_column)))
        note(f"Wrote {save}. Next: chisim predict {save} NEW")
    return Topics(
        documents=documents,
        other_columns=file.other_columns,
        strengths=clusterer.strengths_,
        telling_words=clusterer.telling_words_,
        vectors=clusterer.embedding_,
    )


def _notes(clusterer: Any, n_clusters: int | None) -> Iterator[str]:
    n_groups = clusterer.strengths_.shape[1]
    if clusterer.choice_:
        yield _clarity(clusterer.choice_)
    if n_clusters and n_groups < n_clusters:
        yield f"the documents fall into only {n_groups} of the {n_clusters} groups"
    alone = np.count_nonzero(~clusterer.strengths_.any(axis=1))
    if alone:
        yield f"{alone:,} without words, or with none in common, are in no group"


def _clarity(choice: Choice) -> str:
    """How clear the choice of the number of groups was, in words."""
    score = choice.modularity[choice.best]
    chose = f"chose {choice.best} group(s), of modularity {score:.2f}"
    if score < _STRUCTURED:
        return f"{chose}: an unclear choice, as the documents hardly fall into groups. Try -k"
    if len(choice.rivals) == 1:
        return f"{chose}: a clear choice, as no other number comes near"
    fewest, *_, most = choice.rivals
    how = "a fairly clear" if most - fewest <= 3 else "an unclear"
    return f"{chose}: {how} choice, as {fewest} to {most} fit nearly as well"
