"""From a caller's options to the config of the one method that a job applies."""

from collections.abc import Collection, Sequence
from pathlib import Path

from chisim_cli.errors import ChisimError
from chisim_cli.experiments.config.loading import load_method
from chisim_cli.experiments.config.schema import Config, TaskRules
from chisim_cli.experiments.protocols.pipelines import build_vectorizer
from chisim_cli.experiments.registry import default_id, method_of
from chisim_cli.jobs.inputs.options import Options
from chisim_cli.terminal import note


def method_config(documents: Path, tasks: Sequence[TaskRules], options: Options) -> Config:
    """`tasks` are those that the job can be, the default first."""
    overrides = options.overrides()
    config = load_method(documents, {task.name: task for task in tasks}, options.method, overrides)
    id, spec = config.only_method
    if options.encoder and "encoder" not in spec:
        require_model(config, "takes no encoder")
    if options.classes is not None and "classes" not in spec:
        require_model(config, "cannot learn from class names")
    for key in overrides.changed_keys:
        section, _, name = key.partition(".")
        if section == "protocol" and name != "seed":
            note(f"{key} is for `chisim run`, and has no effect here")
        if section != "preprocessing":
            continue
        if name in spec:  # a method that reads text may have a parameter of the same meaning
            spec[name] = getattr(build_vectorizer(config.preprocessing), name)
        elif method_of(spec).reads(spec) == "text":
            note(f"{id} reads the text as it is, so {key} has no effect")
    return config


def refuse_dataset_keys(options: Options, refused: Collection[str], reason: str) -> None:
    """A key that a job would ignore is an error."""
    for key, value, _ in options.overrides().values:
        section, *names = key.strip().split(".")
        if section != "dataset":
            continue
        if not names and isinstance(value, dict):  # the whole section is given
            names = list(value)
        for name in set(names).intersection(refused):
            raise ChisimError(f"dataset.{name} cannot be used here: {reason}")


def require_model(config: Config, otherwise: str) -> None:
    """Refuse a method that keeps no model. `otherwise` says what it then cannot do."""
    id, spec = config.only_method
    entry = method_of(spec)
    if not entry.keeps_model:
        raise ChisimError(f"{id} {otherwise}: use {default_id(entry.task)}, the default")
