"""What `cluster` and `predict` say of each document's groups."""

from typing import TYPE_CHECKING

import numpy as np

from chisim_cli.apply.answers import Answers
from chisim_cli.text.views import Array

if TYPE_CHECKING:
    from chisim_cli.methods.clustering.topic_model import TopicModel

COLUMNS = ("document", "groups", "text", "strengths", "names")


def place(model: "TopicModel", texts: list[str]) -> Answers:
    return describe(model.read(texts)[1], model.names)


def describe(strengths: Array, names: list[str]) -> Answers:
    """Groups are numbered from 1, and each document has its own in that order."""
    groups = [np.flatnonzero(own).tolist() for own in strengths]
    return {
        "groups": [";".join(str(i + 1) for i in own) for own in groups],
        "strengths": [";".join(f"{x:.2f}" for x in own[own > 0]) for own in strengths],
        "names": [";".join(names[i] for i in own) for own in groups],
    }
