"""Checking a config: every problem at once, each with its place and the nearest valid name."""

from collections.abc import Sequence

from pydantic import ValidationError

from chisim_cli.errors import ChisimError, nearest_name
from chisim_cli.experiments.config import schema
from chisim_cli.experiments.config.method_specs import resolve_methods
from chisim_cli.experiments.config.problems import NAMED_LISTS, complain, resolve_path
from chisim_cli.experiments.config.schema import Config, Tasks
from chisim_cli.experiments.corpora.registry import CORPORA
from chisim_cli.files.yaml_source import KeyTree


def validate(source: KeyTree, keep: Sequence[str], tasks: Tasks) -> Config | None:
    """The resolved config, with only the methods in `keep` if any. Problems go to the source."""
    known = len(source.problems)
    resolve_path(source, ("dataset", "path"))
    resolve_path(source, ("dataset", "test_path"))
    resolve_path(source, ("preprocessing", "stopwords"), NAMED_LISTS)
    values = {key: value for key, value in source.values.items() if value is not None}
    name = values["task"] = str(values.get("task", next(iter(tasks)))).lower()
    task = tasks.get(name)
    if task is None:
        source.complain(("task",), f"unknown value '{name}'; {nearest_name(name, tasks)}")
    elif isinstance(values.setdefault("preprocessing", {}), dict):
        values["preprocessing"] = task.preprocessing | values["preprocessing"]
    if isinstance(values.get("methods"), dict):
        values["methods"] = resolve_methods(source, keep, task.family if task else None)
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        complain(source, (), error)
        return None
    if task:
        config = _with_split(source, config, task.splits)
    if config.protocol.train_per_class == 0:
        config = _without_labels(source, config)
    return config if len(source.problems) == known else None


def _without_labels(source: KeyTree, config: Config) -> Config:
    """Only the methods that are given the classes' names. Tables have a blank for the others."""
    methods = {id: spec for id, spec in config.methods.items() if spec.get("classes")}
    if not methods:
        message = "0 leaves no labels, and no method has `classes` to learn from instead"
        source.complain(("protocol", "train_per_class"), message)
    return config.model_copy(update={"methods": methods})


def _with_split(source: KeyTree, config: Config, splits: Sequence[str]) -> Config:
    """A dataset that comes with a split is by default run on that, once, and as it stands."""
    dataset = config.dataset
    protocol = config.protocol
    # A corpus is split at random unless the config asks for it with its repeats, as published.
    prefers_own = dataset.keep_repeats or not dataset.corpus
    is_own = dataset.has_split and "standard" in splits and prefers_own
    split = "standard" if is_own and "split" not in protocol.model_fields_set else protocol.split
    if split not in splits:
        source.complain(("protocol", "split"), f"{config.task} has no test part to split off")
    elif split == "standard" and not dataset.has_split:
        divided = ", ".join(name for name, corpus in CORPORA.items() if corpus.has_test_part)
        message = "a standard split needs `test_path`, `split_column`, train/ and test/ folders"
        source.complain(("protocol", "split"), f"{message}, or one of {divided}")
    as_it_stands = is_own and split == "standard"
    once = split == "kfold" or (as_it_stands and protocol.train_per_class is None)
    runs = 1 if once and "runs" not in protocol.model_fields_set else protocol.runs
    # Under any other split, a repeated text could fall on both sides.
    merges_on_request = "keep_repeats" in dataset.model_fields_set and not dataset.keep_repeats
    repeats = as_it_stands and not merges_on_request
    return config.model_copy(
        update={
            "dataset": dataset.model_copy(update={"keep_repeats": repeats}),
            "protocol": protocol.model_copy(update={"split": split, "runs": runs}),
        }
    )


def preprocessing_from_flags(**flags: str | None) -> schema.Preprocessing:
    try:
        return schema.Preprocessing.model_validate({k: v for k, v in flags.items() if v})
    except ValidationError as error:
        raise ChisimError(error.errors()[0]["msg"].removeprefix("Value error, ")) from error
