"""Save and load the repeated passages, which both kinds of model file contain as hashes."""

import numpy as np

from chisim_cli.features.passages import LONGEST_RUN, NO_PASSAGES, Passages
from chisim_cli.files.model_file import Fields, Rules, Sizes, floats, integers, is_within

PASSAGES_SCHEMA = {
    # A passage is stored as its runs of a few words, in their order.
    "passage_run_hashes": integers("runs"),
    "passage_run_lengths": integers("runs"),
    "passage_of_run": integers("runs"),
    "passage_least_sizes": floats("passages"),  # how many of its words must be found together
    "passage_outer_blanks": integers("passages", "ends"),  # 1 if a name may begin it, or end it
    "passage_telling_words": integers("telling words"),  # the hashes of those that tell a class
}


def passage_rules(fields: Fields, sizes: Sizes) -> Rules:
    """Yield the name of each field that must fit the others, and whether it does."""
    for name in ("passage_run_hashes", "passage_telling_words"):
        yield name, fields[name].dtype == np.uint64
    lengths = fields["passage_run_lengths"]
    yield "passage_run_lengths", is_within(lengths, LONGEST_RUN + 1) and lengths.all()
    yield "passage_of_run", is_within(fields["passage_of_run"], sizes["passages"])
    yield "passage_outer_blanks", sizes["ends"] == 2


def passage_fields(passages: Passages) -> Fields:
    return {
        "passage_run_hashes": passages.run_hashes,
        "passage_run_lengths": passages.run_lengths,
        "passage_of_run": passages.run_passages,
        "passage_least_sizes": passages.least_sizes,
        "passage_outer_blanks": passages.outer_blanks.astype(np.uint8),
        "passage_telling_words": passages.telling,
    }


def passages_of(fields: Fields) -> Passages:
    return Passages(
        run_hashes=fields["passage_run_hashes"],
        run_lengths=fields["passage_run_lengths"].astype(np.int64),
        run_passages=fields["passage_of_run"].astype(np.int64),
        least_sizes=fields["passage_least_sizes"],
        outer_blanks=fields["passage_outer_blanks"].astype(bool),
        telling=fields["passage_telling_words"],
    )


# The fields that version 4 added, with the values that they take for an earlier file.
PASSAGES_NEW_IN_4 = passage_fields(NO_PASSAGES)
