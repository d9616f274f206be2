"""An archive's topics, as rows for each document, group and sub-topic."""

from dataclasses import dataclass

import numpy as np

from chisim_cli.arrays import Array, Rows
from chisim_cli.files.documents.document import Document
from chisim_cli.files.sheet import Sheet
from chisim_cli.jobs.answers.groups import GROUP_COLUMNS, describe_groups
from chisim_cli.jobs.answers.rows import header_of, rows_of
from chisim_cli.jobs.answers.subsets import Subsets
from chisim_cli.jobs.counting.share_table import ShareTable
from chisim_cli.strings import excerpt
from chisim_cli.topics.names import name_of

_TYPICAL = 3  # documents shown for each group
_EXCERPT = 70  # characters


@dataclass(frozen=True, kw_only=True)
class Topic:
    path: str  # such as 3, or 3.2 for a sub-topic of that
    name: str
    words: list[str]  # the most telling first
    description: str  # the user's, if the topic is a class that was named
    rows: Rows  # of its documents

    @property
    def is_group(self) -> bool:
        return "." not in self.path


@dataclass(frozen=True, kw_only=True)
class Topics:
    documents: list[Document]
    other_columns: list[str]
    strengths: Array  # documents × groups, the largest first; 0 outside a document's groups
    subgroups: list[list[str]]  # each document's narrowest topics
    tree: list[Topic]  # each followed by its sub-topics
    vectors: Array  # a row for each document, near those of its like
    subsets: Subsets  # of the documents that have a text

    @property
    def groups(self) -> list[Topic]:
        return [topic for topic in self.tree if topic.is_group]

    def typical(self, topic: Topic) -> list[int]:
        """The rows of the members that are nearest to the topic's mean, each text once."""
        vectors = self.vectors[topic.rows]
        nearest_first = topic.rows[np.argsort(-vectors @ vectors.sum(axis=0), kind="stable")]
        row_of_text: dict[str, int] = {}
        for row in nearest_first[:100].tolist():
            row_of_text.setdefault(self.documents[row].text, row)
        return list(row_of_text.values())[:_TYPICAL]

    def shares(self) -> ShareTable:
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
            typical = [self.documents[row] for row in self.typical(group)]
            names = ", ".join(document.name for document in typical)
            text = excerpt(typical[0].text, _EXCERPT) if typical else ""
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
