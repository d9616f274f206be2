"""The config schema."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from chisim_cli.errors import nearest_name
from chisim_cli.experiments.corpora.registry import CORPORA
from chisim_cli.experiments.registry import MethodSpec
from chisim_cli.files.documents.columns import Columns, quote_of, separator_of
from chisim_cli.files.readers.folders import split_of
from chisim_cli.papers.vectorizer.selection import Criterion, Weighting
from chisim_cli.papers.vectorizer.tokens import snowball_languages
from chisim_cli.parameters import Count, Folds, Natural, Number, PositiveShare, Share


def _means_none(value: Any) -> bool:
    return value is None or value is False or str(value).lower() in ("none", "no", "off")


def _one_of(*names: str) -> BeforeValidator:
    """One of the names, in any case and with or without its hyphens and underscores."""

    def plain(name: str) -> str:
        return name.lower().replace("-", "").replace("_", "")

    def validate(value: Any) -> str:
        if match := [name for name in names if plain(name) == plain(str(value))]:
            return match[0]
        raise ValueError(f"unknown value '{value}'; {nearest_name(str(value), names)}")

    return BeforeValidator(validate)


def _switch(default: str) -> BeforeValidator:
    """`no` is none, and `yes` is the default."""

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


def _as_tuple(names: str | list[str] | None) -> tuple[str, ...]:
    if isinstance(names, list):
        return tuple(names)
    return (names,) if names else ()


def _names(value: Any) -> Any:
    """One column is a string, and several are a list. A column's number is a name too."""
    given = value if isinstance(value, list | tuple) else [value]
    names = [str(name) for name in given if name is not None]
    return names if len(names) > 1 else next(iter(names), None)


_Names = Annotated[str | list[str] | None, BeforeValidator(_names)]

# The keys of a dataset that say how to read its files, not which documents to take.
READING_KEYS = (
    "text_column",
    "label_column",
    "label_separator",
    "no_header",
    "separator",
    "quote",
    "encoding",
    "sheet",
)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Dataset(Section):
    corpus: Annotated[str, _one_of(*CORPORA)] | None = None
    path: str | None = None
    classes: Annotated[list[str], Field(min_length=1)] | None = None
    merge: dict[str, list[str]] = {}
    per_class: Count | None = None
    fraction: PositiveShare | None = None
    documents: Count | None = None
    seed: Natural | None = None
    single_label: bool = False
    headers: Annotated[list[str], BeforeValidator(_as_list)] = ["Subject"]
    text_column: _Names = None
    label_column: _Names = None
    label_separator: Annotated[str, Field(min_length=1)] | None = None
    no_header: bool = False
    separator: Annotated[str, AfterValidator(separator_of)] | None = None
    quote: Annotated[str, AfterValidator(quote_of)] | None = None
    encoding: str | None = None
    # Records of datasets that name no sheet don't mention it.
    sheet: Annotated[str | None, BeforeValidator(_names), Field(exclude_if=lambda x: x is None)] = (
        None
    )
    test_path: str | None = None
    split_column: str | None = None
    group_column: str | None = None
    keep_repeats: bool = False
    part: Annotated[str, _one_of("train", "test")] | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.corpus is None) == (self.path is None):
            raise ValueError("give either `corpus` or `path`")
        if self.per_class and self.fraction:
            raise ValueError("give `per_class` or `fraction`, not both")
        if self.documents and not self.per_class:
            raise ValueError("`documents` needs `per_class`")
        if self.corpus and (self.test_path or self.split_column or self.group_column):
            raise ValueError("`test_path`, `split_column` and `group_column` are for a `path`")
        if self.test_path and self.split_column:
            raise ValueError("give `test_path` or `split_column`, not both")
        return self

    @property
    def has_split(self) -> bool:
        if self.corpus:
            return CORPORA[self.corpus].has_test_part
        return (
            bool(self.test_path or self.split_column)
            or "test" in split_of(Path(self.source)).values()
        )

    @property
    def source(self) -> str:
        return self.corpus or str(self.path)

    def columns(self, labelled: bool = True) -> Columns:
        """How to read its files; or if not `labelled`, a file of texts alone that is like them."""
        return Columns(
            text_column=_as_tuple(self.text_column),
            label_column=_as_tuple(self.label_column),
            split_column=_as_tuple(self.split_column) if labelled else (),
            group_column=_as_tuple(self.group_column) if labelled else (),
            label_separator=self.label_separator,
            no_header=self.no_header,
            separator=self.separator,
            quote=self.quote,
            encoding=self.encoding,
            sheet=self.sheet,
            labelled=labelled,
        )


class Select(Section):
    by: Annotated[Criterion, _one_of(*get_args(Criterion))] = "info_gain"
    top: Count = 1000
    min_documents: Count = 1
    min_share: Share = 0.0


class Preprocessing(Section):
    stopwords: Annotated[str, _switch("english")] = "english"
    stemming: Annotated[str, _switch("porter"), AfterValidator(_known_stemmer)] = "porter"
    weighting: Annotated[Weighting, _one_of(*get_args(Weighting))] = "binary"
    select: Annotated[Select | None, BeforeValidator(lambda v: None if _means_none(v) else v)] = (
        Select()
    )


def _all_is_no_limit(value: Any) -> Any:
    return None if str(value).lower() == "all" else value


class Protocol(Section):
    runs: Annotated[Count, Field(le=10_000)] = 10
    seed: Natural = 0
    test_fraction: Annotated[Number, Field(gt=0, lt=1)] = 0.5
    split: Annotated[str, _one_of("random", "standard", "kfold")] = "random"
    train_per_class: Annotated[Natural | None, BeforeValidator(_all_is_no_limit)] = None
    folds: Annotated[Folds, Field(le=1000)] = 5
    # The budget of a replayed labelling. Records of other experiments don't mention it.
    labels: Annotated[Count | None, Field(exclude_if=lambda value: value is None)] = None

    @property
    def n_splits(self) -> int:
        return self.runs * (self.folds if self.split == "kfold" else 1)


class Config(Section):
    """One setting of an experiment, with every default filled in."""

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
        return self

    def preprocessing_of(self, spec: MethodSpec) -> Preprocessing:
        return Preprocessing(**self.preprocessing.model_dump() | spec.get("preprocessing", {}))

    @property
    def only_method(self) -> tuple[str, MethodSpec]:
        """The id and spec, in the config of a job on a user's documents."""
        [(id, spec)] = self.methods.items()
        return id, spec


@dataclass(frozen=True)
class TaskRules:
    """What reading a config needs to know of a task. The tasks are in experiment/tasks.py."""

    name: str
    family: str  # the task of the methods that serve it
    comparison: str  # the config of configs/common that a user's documents get
    metrics: tuple[str, ...]  # what `metric` may be, the default first
    preprocessing: dict[str, Any]  # where its defaults differ from the schema's
    splits: tuple[str, ...]


Tasks = Mapping[str, TaskRules]  # the default first


@dataclass(frozen=True)
class Point:
    at: dict[str, str]  # its place in the grid; empty without one
    config: Config


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    metric: str  # the one that significance marks and curves are about
    points: list[Point]
    changed: bool = False  # by the command line's options
    changes: tuple[str, ...] = ()  # those that a caption names, each as KEY=VALUE
    shipped: bool = False
    states_task: bool = field(default=False, compare=False)  # or else it is the default
    published: dict[str, dict[str, str]] = field(default_factory=dict)
