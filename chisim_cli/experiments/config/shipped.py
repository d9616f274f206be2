"""The configs that come with chisim."""

from pathlib import Path

from chisim_cli.files.storage import CONFIGS
from chisim_cli.files.yaml_source import read_yaml


def shipped_configs() -> dict[str, Path]:
    """Return the path of each shipped config by its name, such as `studies/iterations`."""
    paths = [*sorted(CONFIGS.glob("*.yaml")), *sorted(CONFIGS.glob("studies/*.yaml"))]
    return {path.relative_to(CONFIGS).with_suffix("").as_posix(): path for path in paths}


def find_config(name: str, folder: Path) -> Path | None:
    """Return the config of that name in `folder`, or else among the shipped ones, or None."""
    with_suffix = name if name.endswith(".yaml") else f"{name}.yaml"
    candidates = [folder / name, folder / with_suffix]
    candidates += [CONFIGS / with_suffix, CONFIGS / "studies" / with_suffix]
    return next((path for path in candidates if path.is_file()), None)


def question_and_answer(name: str) -> tuple[str, str]:
    """Return what a shipped config asks and what it found. Either is empty if it doesn't say."""
    path = shipped_configs().get(name)
    values = read_yaml(path).values if path else {}
    return str(values.get("question") or ""), str(values.get("answer") or "")
