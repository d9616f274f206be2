"""The keys of a config with their types and defaults, and the Experiment that a config becomes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from chisim_cli.base.errors import nearest_name
from chisim_cli.base.parameters import Count, Folds, Natural, Number, Section, Share, one_of
from chisim_cli.experiments.corpora.boilerplate import Boilerplate
from chisim_cli.experiments.corpora.registry import CORPORA
from chisim_cli.experiments.registry import MethodSpec
from chisim_cli.files.documents.dataset import FileDataset
from chisim_cli.files.readers.folders import split_of
from chisim_cli.papers.vectorizer import Criterion, Weighting, snowball_languages

# These keys describe an experiment to its reader. They change no score, and are not inherited.
DESCRIPTION_KEYS = ("title", "question", "answer")


def _means_none(value: Any) -> bool:
    return value is None or value is False or str(value).lower() in ("none", "no", "off")


def _switch(default: str) -> BeforeValidator:
    """Return a validator that reads `no` as "none", and `yes` as the given default."""

    def validate(value: Any) -> Any:
        if _means_none(value):
            return "none"
        return default if value is True or str(value).lower() == default else value

    return BeforeValidator(validate)


def _known_stemmer(name: str) -> str:
    if name in ("none", "porter"):  # without importing NLTK
        return name
    names = snowball_languages()
    if name.lower() not in names:
        raise ValueError(f"unknown stemmer '{name}'; {nearest_name(name, ('none', *names))}")
    return name.lower()


def _as_list(value: Any) -> Any:
    if _means_none(value):
        return []
    return [value] if isinstance(value, str) else value


class Dataset(FileDataset):
    """The documents of an experiment: a user's files, or a public corpus."""

    corpus: Annotated[str, one_of(*CORPORA)] | None = None
    # The headers of a newsgroup message that are kept as part of its text.
    headers: Annotated[list[str], BeforeValidator(_as_list)] = Field(["Subject"])
    keep_repeats: bool = False  # if False, documents with the same text are merged into one
    # Passages that are added to every text, to measure what they cost.
    boilerplate: Boilerplate = "none"

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.corpus is None) == (self.path is None):
            raise ValueError("give either `corpus` or `path`")
        if self.corpus and (self.test_path or self.split_column or self.group_column):
            raise ValueError("`test_path`, `split_column` and `group_column` are for a `path`")
        if self.corpus and self.guess_column:
            raise ValueError("`guess_column` is for a `path`")
        return self

    @property
    def has_guesses(self) -> bool:
        return CORPORA[self.corpus].has_guesses if self.corpus else bool(self.guess_column)

    @property
    def has_split(self) -> bool:
        """Whether the documents come already divided into a training and a test part."""
        if self.corpus:
            return CORPORA[self.corpus].has_test_part
        return (
            bool(self.test_path or self.split_column)
            or "test" in split_of(Path(self.source)).values()
        )

    @property
    def source(self) -> str:
        return self.corpus or str(self.path)


class Select(Section):
    """Which words are kept. See `TextVectorizer`, whose `select` is called `by` here."""

    by: Annotated[Criterion, one_of(*get_args(Criterion))] = "info_gain"
    top: Count = 1000
    min_documents: Count = 1
    min_share: Share = 0.0


class Preprocessing(Section):
    stopwords: Annotated[str, _switch("english")] = "english"
    stemming: Annotated[str, _switch("porter"), AfterValidator(_known_stemmer)] = "porter"
    weighting: Annotated[Weighting, one_of(*get_args(Weighting))] = "binary"
    select: Annotated[Select | None, BeforeValidator(lambda v: None if _means_none(v) else v)] = (
        Select()
    )


def _all_is_no_limit(value: Any) -> Any:
    return None if str(value).lower() == "all" else value


class Protocol(Section):
    """How often the methods are run, and how the documents are split each time."""

    runs: Annotated[Count, Field(le=10_000)] = 10
    seed: Natural = 0
    test_fraction: Annotated[Number, Field(gt=0, lt=1)] = 0.5
    split: Annotated[str, one_of("random", "standard", "kfold")] = "random"
    train_per_class: Annotated[Natural | None, BeforeValidator(_all_is_no_limit)] = None
    folds: Annotated[Folds, Field(le=1000)] = 5
    # How many labels a method may ask for, if labelling is replayed. Records omit it if it is None.
    labels: Annotated[Count | None, Field(exclude_if=lambda value: value is None)] = None

    @property
    def n_splits(self) -> int:
        return self.runs * (self.folds if self.split == "kfold" else 1)


class Config(Section):
    """The settings of one point of an experiment, with every default filled in."""

    task: str
    dataset: Dataset
    preprocessing: Preprocessing = Preprocessing()
    protocol: Protocol = Protocol()
    methods: Annotated[dict[str, MethodSpec], Field(min_length=1)]

    @model_validator(mode="after")
    def _labelling_has_a_budget(self) -> Self:
        if self.protocol.labels and self.task == "clustering":
            raise ValueError("protocol.labels is for classification")
        if not self.protocol.labels and any("labelling" in spec for spec in self.methods.values()):
            raise ValueError("`labelling` needs protocol.labels, the number of labels to ask for")
        for strategy in {spec.get("labelling", "random") for spec in self.methods.values()}:
            if strategy != "random" and (strategy == "groups") != (self.task == "inference"):
                raise ValueError(f"`labelling: {strategy}` is not for the task {self.task}")
        return self

    @model_validator(mode="after")
    def _guesses_exist(self) -> Self:
        if all(spec.get("guesses", "random") == "random" for spec in self.methods.values()):
            return self
        if not self.dataset.has_guesses:
            raise ValueError("`guesses` needs dataset.guess_column, or a corpus that has guesses")
        if self.dataset.merge:
            raise ValueError("`guesses` name the classes as they are: leave out dataset.merge")
        return self

    def preprocessing_of(self, spec: MethodSpec) -> Preprocessing:
        """Return the config's preprocessing, with the method's own keys laid over it."""
        return Preprocessing(**self.preprocessing.model_dump() | spec.get("preprocessing", {}))


@dataclass(frozen=True)
class TaskRules:
    """What reading a config needs to know of a task. The tasks are in protocols/tasks/."""

    name: str
    family: str  # "classification" or "clustering": the kind of method that it takes
    comparison: str  # the config in configs/common that is run on a user's documents
    metrics: tuple[str, ...]  # what `metric` may be, the default first
    preprocessing: dict[str, Any]  # where its defaults differ from the schema's
    splits: tuple[str, ...]  # what `protocol.split` may be


Tasks = Mapping[str, TaskRules]  # by name, with the default task first


@dataclass(frozen=True)
class Point:
    """One combination of a grid's values, and the config that results from it."""

    at: dict[str, str]  # the label of its value for each key of the grid; empty without a grid
    config: Config


@dataclass(frozen=True)
class Experiment:
    """A loaded config, ready to run."""

    name: str
    title: str
    metric: str  # the one that significance marks and curves are about
    points: list[Point]
    changed: bool = False  # whether the command line's options changed the config
    changes: tuple[str, ...] = ()  # the changes that a caption names, each as KEY=VALUE
    shipped: bool = False  # whether the config comes with chisim
    states_task: bool = field(default=False, compare=False)  # whether the config names its task
    published: dict[str, dict[str, str]] = field(default_factory=dict)
