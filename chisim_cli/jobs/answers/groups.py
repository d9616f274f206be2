"""What `cluster` and `predict` say of each document's groups."""

from dataclasses import dataclass

from chisim_cli.arrays import Array
from chisim_cli.features.batch import TextBatch
from chisim_cli.jobs.answers.rows import Answers, joined
from chisim_cli.topics.model import TopicModel

GROUP_COLUMNS = ("document", "groups", "text", "strengths", "names", "subgroups")


@dataclass(frozen=True)
class ModelGrouper:
    model: TopicModel

    columns = GROUP_COLUMNS
    is_thread_safe = True

    @property
    def row_size(self) -> int:
        return len(self.model.names) + len(self.model.tree.parents)

    def answer(self, texts: list[str]) -> Answers:
        tree = self.model.tree
        vectors = self.model.embed(TextBatch.of(texts))
        strengths = self.model.groups.strengths(vectors)
        subgroups = tree.leaves_of(tree.memberships(vectors, strengths > 0))
        return describe_groups(strengths, self.model.names, subgroups)


def describe_groups(strengths: Array, names: list[str], subgroups: list[list[str]]) -> Answers:
    """Groups are numbered from 1, and each document has its own in that order."""
    is_member = strengths > 0
    return {
        "groups": joined(range(1, len(names) + 1), is_member),
        "strengths": [";".join(f"{x:.2f}" for x in own[own > 0]) for own in strengths],
        "names": joined(names, is_member),
        "subgroups": [";".join(own) for own in subgroups],
    }
