"""`cluster`: sort a user's documents into named groups, which may overlap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from chisim_cli.base.arrays import Array, Rows
from chisim_cli.base.errors import ChisimError, listed
from chisim_cli.base.strings import excerpt
from chisim_cli.base.terminal import note
from chisim_cli.features.passages import NO_PASSAGES, Passages
from chisim_cli.files.documents.document import Document
from chisim_cli.files.documents.document_file import DocumentFile
from chisim_cli.files.readers.frames import Source
from chisim_cli.files.sheet import Sheet
from chisim_cli.files.writers.outputs import MODEL, require_output
from chisim_cli.jobs.answers import header_of, rows_of
from chisim_cli.jobs.predict import GROUP_COLUMNS, describe_groups
from chisim_cli.jobs.reading import print_notes
from chisim_cli.jobs.settings import CLUSTERER_ID, Settings
from chisim_cli.jobs.subsets import By, ShareTable, Subsets, cells_of
from chisim_cli.topics.estimator import TextClusterer
from chisim_cli.topics.first_groups import STRUCTURED, Choice
from chisim_cli.topics.names import name_of

_TYPICAL = 3  # documents shown for each group
_EXCERPT = 70  # characters shown of a typical document


@dataclass(frozen=True, kw_only=True)
class Topic:
    """A group of documents, or a sub-topic within one."""

    path: str  # such as 3, or 3.2 for a sub-topic of that
    name: str
    words: list[str]  # the most telling first
    description: str  # from the classes file, if the topic is one of its classes
    rows: Rows  # of its documents

    @property
    def is_group(self) -> bool:
        return "." not in self.path


@dataclass(frozen=True, kw_only=True)
class Topics:
    """The result of clustering, with the tables that can be made of it."""

    documents: list[Document]
    other_columns: list[str]
    strengths: Array  # documents × groups, largest group first; 0 where it is no member
    subgroups: list[list[str]]  # each document's narrowest topics
    tree: list[Topic]  # each followed by its sub-topics
    vectors: Array  # a row for each document; similar documents have similar rows
    passages: Passages  # those that the model ignored
    subsets: Subsets  # of the documents that have a text

    @property
    def groups(self) -> list[Topic]:
        return [topic for topic in self.tree if topic.is_group]

    def typical(self, topic: Topic) -> list[int]:
        """Return the rows of the few members nearest to the topic's mean, each text once."""
        rows = self._nearest_first(topic)[:100].tolist()
        row_of_text: dict[str, int] = {}
        for row, text in zip(rows, self._own_texts(rows), strict=True):
            row_of_text.setdefault(text, row)
        return list(row_of_text.values())[:_TYPICAL]

    def ranked(self, topic: Topic) -> list[int]:
        """Return the rows of all members: the typical ones, and then the strongest first.

        A sub-topic has no strengths of its own, so there the nearest to its mean come first.
        """
        if topic.is_group:
            strengths = self.strengths[topic.rows, int(topic.path) - 1]
            rows = topic.rows[np.argsort(-strengths, kind="stable")]
        else:
            rows = self._nearest_first(topic)
        return list(dict.fromkeys([*self.typical(topic), *rows.tolist()]))

    def _nearest_first(self, topic: Topic) -> Rows:
        vectors = self.vectors[topic.rows]
        return topic.rows[np.argsort(-vectors @ vectors.sum(axis=0), kind="stable")]

    def _own_texts(self, rows: list[int]) -> list[str]:
        return self.passages.cut([self.documents[row].text for row in rows]).texts

    def shares(self) -> ShareTable:
        """Return each group's share of the documents that have a text, in each subset."""
        has_text = [bool(document.text) for document in self.documents]
        names = [group.name for group in self.groups]
        return ShareTable.plain(self.subsets, names, self.strengths[has_text] > 0)

    def per_document(self) -> Sheet:
        names = [group.name for group in self.groups]
        answers = describe_groups(self.strengths, names, self.subgroups)
        header = header_of(GROUP_COLUMNS, self.other_columns)
        return Sheet(header, rows_of(self.documents, GROUP_COLUMNS, answers))

    def per_group(self) -> Sheet:
        rows = []
        for group in self.groups:
            typical = self.typical(group)
            names = ", ".join(self.documents[row].name for row in typical)
            text = excerpt(self._own_texts(typical)[0], _EXCERPT) if typical else ""
            words = ", ".join(group.words)
            if group.name != name_of(group.words):
                words = f"{group.name}: {words}"
            rows.append((int(group.path), len(group.rows), words, f"{names}: {text}"))
        return Sheet(["group", "documents", "telling words", "most typical"], rows)

    def per_subtopic(self) -> Sheet:
        rows = [
            (f"{x.path} ", len(x.rows), ", ".join(x.words)) for x in self.tree if not x.is_group
        ]
        return Sheet(["subgroup", "documents", "telling words"], rows)


def find_topics(
    docs: Source, method: Any, by: By, *, save: Path | None, other_inputs: Sequence[Path]
) -> Topics:
    """Group the documents, and write the model to `save` if that is given.

    `method` is the settings of the default clusterer. Any other method has a `dataset` and an
    `n_clusters`, and once fitted the attributes of a `TextClusterer`.
    """
    require_output(save, MODEL, docs, *other_inputs, flag="--save")
    if isinstance(method, Settings):
        clusterer, classes = TextClusterer(**method.with_defaults()), method.classes
    elif save:
        raise ChisimError(f"only {CLUSTERER_ID}, the default, has a model that can be saved")
    else:
        clusterer, classes = method, {}

    columns = method.dataset.columns(labelled=False)
    file = DocumentFile(docs, columns)
    positions = by.positions_in(file)
    documents = file.all()
    print_notes(docs, file.notes())
    subsets = Subsets.of([cells_of(x, positions) for x in documents if x.text], by)

    clusterer.fit([document.text for document in documents])
    passages = clusterer.model_.passages if isinstance(method, Settings) else NO_PASSAGES
    print_notes(docs, passages.notes())
    print_notes(docs, _notes(clusterer, clusterer.n_clusters))
    if save:
        clusterer.save(save, columns.text_column)
        note(f"Wrote {save}. Next: chisim predict {save} NEW")
    return Topics(
        documents=documents,
        other_columns=file.other_columns,
        strengths=clusterer.strengths_,
        subgroups=clusterer.subgroups_,
        tree=_tree(clusterer, classes),
        passages=passages,
        subsets=subsets,
        vectors=clusterer.embedding_,
    )


def _tree(clusterer: Any, descriptions: dict[str, str]) -> list[Topic]:
    """Return all topics, each followed by its sub-topics."""
    rows_of_leaf = defaultdict(list)
    for row, leaves in enumerate(clusterer.subgroups_):
        for leaf in leaves:
            rows_of_leaf[leaf].append(row)
    names = {str(group): name for group, name in enumerate(clusterer.names_, start=1)}
    topics = []
    for path, words in clusterer.topic_words_.items():
        within = (rows for leaf, rows in rows_of_leaf.items() if f"{leaf}.".startswith(f"{path}."))
        name = names.get(path, name_of(words))
        rows = np.sort(np.fromiter(chain.from_iterable(within), np.intp))
        description = descriptions.get(name, "")
        topics.append(Topic(path=path, name=name, words=words, description=description, rows=rows))
    return sorted(topics, key=lambda topic: list(map(int, topic.path.split("."))))


def _notes(clusterer: Any, n_clusters: int | None) -> Iterator[str]:
    """Yield notes on the number of groups, and on the classes and documents left out."""
    n_groups = clusterer.strengths_.shape[1]
    for name in clusterer.absent_classes_:
        yield f"Warning: the class '{name}' is left out, as no text has its words: describe it"
    if clusterer.choice_:
        yield _clarity(clusterer.choice_, n_groups)
    if n_clusters and n_groups < n_clusters:
        yield f"the documents fall into only {n_groups} of the {n_clusters} groups"
    n_ungrouped = np.count_nonzero(~clusterer.strengths_.any(axis=1))
    if clusterer.placeholders_:
        examples = listed([repr(text) for text in clusterer.placeholders_])
        yield f"{n_ungrouped:,} are in no group, as they say nothing about any topic: {examples}"
    elif n_ungrouped:
        yield f"{n_ungrouped:,} document(s) are in no group, as they share no word with the others"


def _clarity(choice: Choice, n_groups: int) -> str:
    """Say in words how many groups there are, and how clear the choice of that number was."""
    if n_groups < choice.best:
        # `choice.best` is only where the fit starts. It drops a group that no document prefers.
        return (
            f"chose {n_groups} group(s): an unclear choice, as it began with {choice.best},"
            " and the others lost all their documents to these. Try -k"
        )
    score = choice.modularity[choice.best]
    chose = f"chose {n_groups} group(s), of modularity {score:.2f}"
    if score < STRUCTURED:
        return f"{chose}: an unclear choice, as the documents hardly fall into groups. Try -k"
    if len(choice.rivals) == 1:
        return f"{chose}: a clear choice, as no other number comes near"
    fewest, *_, most = choice.rivals
    how = "a fairly clear" if most - fewest <= 3 else "an unclear"
    return f"{chose}: {how} choice, as {fewest} to {most} fit nearly as well"
