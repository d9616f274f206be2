"""What a model file says of its making, for a paper's methods section."""

from dataclasses import dataclass

from chisim_cli.analysis.intervals import Score

# The documents that a score is of.
OF_RANDOM_SAMPLE = "random"
OF_FOLDS = "folds"
OF_TEST_PART = "test"


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """The numbers are of distinct texts."""

    chisim_version: str
    n_random: int
    n_chosen: int
    n_unlabelled: int
    has_class_names: bool
    score: Score | None  # on held-out texts that stand for the others
    scored_on: str
