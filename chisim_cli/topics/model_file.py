"""The fields of a topic model's file, their checks, and the migrations from older versions."""

from functools import partial

import numpy as np

from chisim_cli.features.stored_passages import (
    PASSAGES_NEW_IN_4,
    PASSAGES_SCHEMA,
    passage_fields,
    passage_rules,
    passages_of,
)
from chisim_cli.features.vectors.stored import (
    EMBEDDING_NEW_IN_2,
    EMBEDDING_NEW_IN_4,
    EMBEDDING_PATHS_IN_1,
    EMBEDDING_SCHEMA,
    embedding_fields,
    embedding_from_2,
    embedding_of,
    embedding_rules,
)
from chisim_cli.features.views import WordList
from chisim_cli.files.model_file import (
    NUMBER,
    Fields,
    ModelFormat,
    Rules,
    Sizes,
    check_fields,
    floats,
    from_tree,
    integers,
    is_within,
    list_of,
)
from chisim_cli.topics.model import Groups, TopicModel, Tree

SCHEMA = {
    "names": list_of(str, "groups"),
    **PASSAGES_SCHEMA,
    **EMBEDDING_SCHEMA,
    "lead": NUMBER,  # the extra weight of a text's first words
    "coefficients": floats("dimensions and intercept", "groups"),
    "typical_scores": floats("groups"),
    "prototypes": floats("groups", "groups"),
    "overlap_penalty": NUMBER,
    "min_strength": NUMBER,
    # Topics are numbered from 0: the groups, and then the sub-topics.
    "subtopic_parents": integers("sub-topics"),
    "subtopic_coefficients": floats("dimensions and intercept", "sub-topics"),
    "subtopic_names": list_of(str, "sub-topics"),
    "placeholders": list_of(str, "placeholders"),  # texts that are in no group
}
# Where each field was in a file of version 1, which nested them.
_PATHS_IN_1 = {
    **EMBEDDING_PATHS_IN_1,
    "names": "names",
    "lead": "lead",
    "coefficients": "groups.coefficients",
    "typical_scores": "groups.typical",
    "prototypes": "groups.prototypes",
    "overlap_penalty": "groups.overlap_penalty",
    "min_strength": "groups.min_strength",
}


def _rules(fields: Fields, sizes: Sizes) -> Rules:
    """Yield a field's name and whether it is valid, for each rule that the schema cannot state."""
    yield from passage_rules(fields, sizes)
    yield from embedding_rules(fields, sizes)
    yield "names", sizes["groups"] > 0
    yield "lead", fields["lead"] >= 0
    yield "overlap_penalty", fields["overlap_penalty"] >= 0
    yield "coefficients", sizes["dimensions and intercept"] == sizes["dimensions"] + 1
    # A sub-topic comes after its parent.
    own_numbers = sizes["groups"] + np.arange(sizes["sub-topics"])
    yield "subtopic_parents", is_within(fields["subtopic_parents"], own_numbers)


def _fields_of(model: TopicModel) -> Fields:
    return {
        "names": model.names,
        **passage_fields(model.passages),
        "words": model.vocabulary.words,
        **embedding_fields(model.embedding),
        "lead": model.lead,
        "coefficients": model.groups.coefficients,
        "typical_scores": model.groups.typical_scores,
        "prototypes": model.groups.prototypes,
        "overlap_penalty": model.groups.overlap_penalty,
        "min_strength": model.groups.min_strength,
        "subtopic_parents": model.tree.parents,
        "subtopic_coefficients": model.tree.coefficients,
        "subtopic_names": model.tree.names,
        "placeholders": model.placeholders,
    }


def _model_of(fields: Fields) -> TopicModel:
    return TopicModel(
        names=fields["names"],
        passages=passages_of(fields),
        vocabulary=WordList(fields["words"]),
        embedding=embedding_of(fields),
        lead=fields["lead"],
        placeholders=fields["placeholders"],
        tree=Tree(
            parents=fields["subtopic_parents"].astype(np.int32),
            coefficients=fields["subtopic_coefficients"],
            names=fields["subtopic_names"],
        ),
        groups=Groups(
            coefficients=fields["coefficients"],
            typical_scores=fields["typical_scores"],
            prototypes=fields["prototypes"],
            overlap_penalty=fields["overlap_penalty"],
            min_strength=fields["min_strength"],
        ),
    )


def _from_1(old: Fields) -> Fields:
    """Return the fields of version 2, which added sub-topics, from those of version 1."""
    fields = from_tree(old, _PATHS_IN_1) | EMBEDDING_NEW_IN_2
    return fields | {
        "subtopic_parents": np.zeros(0, np.int32),
        "subtopic_coefficients": fields["coefficients"][:, :0],
        "subtopic_names": [],
    }


def _from_2(old: Fields) -> Fields:
    """Return the fields of version 3, which added placeholders, from those of version 2."""
    return embedding_from_2(old) | {"placeholders": []}


def _from_3(old: Fields) -> Fields:
    """Return the fields of version 4, which added repeated passages, from those of version 3."""
    return old | PASSAGES_NEW_IN_4 | EMBEDDING_NEW_IN_4


CLUSTERER_FORMAT = ModelFormat(
    kind="clusterer",
    fields_of=_fields_of,
    model_of=_model_of,
    check=partial(check_fields, schema=SCHEMA, rules=_rules),
    migrations={1: _from_1, 2: _from_2, 3: _from_3},
)
