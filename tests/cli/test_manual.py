"""The commands and examples of the README and docs work."""

import re
import shlex
import shutil

import pytest
import yaml
from sklearn.metrics import adjusted_rand_score

from chisim_cli.config.schema import Dataset, Preprocessing, Protocol
from chisim_cli.registry import METHODS
from tests.helpers import (
    EXAMPLE,
    ROOT,
    example_rows,
    load_experiment,
    records,
    require_corpus,
    write,
)

PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, pages=PAGES):
    fence = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [block for page in pages for block in fence.findall(page.read_text())]


README_COMMANDS = [
    shlex.split(x, comments=True) for b in blocks("sh", PAGES[:1]) for x in b.splitlines()
]


def labels_are_right(output):
    return [row["label"] for row in records(output)] == [label for _, label in example_rows()]


def groups_follow_the_labels(output):
    found = [row["groups"].split(";")[0] for row in records(output)]
    return adjusted_rand_score(found, [label for _, label in example_rows()]) > 0.1


def scores_beat_chance(output):
    return min(map(float, re.findall(r"(\d+\.\d\d) ±", output))) > 40


EXPECTED = {
    "run": scores_beat_chance,
    "classify": labels_are_right,
    "cluster": groups_follow_the_labels,
    "similar": lambda output: re.search("eyepiece|mirror|planet|sky|moon", output),
    "methods": lambda output: all(f"{name} (" in output for name in METHODS),
}


@pytest.mark.parametrize(
    "command", [c for c in README_COMMANDS if c[:1] == ["chisim"]], ids=" ".join
)
def test_a_readme_command(chisim, command):
    shutil.copytree(ROOT / "data", "data")
    shutil.copytree(ROOT / "configs", "configs")
    if "configs/relpol.yaml" in command:
        require_corpus("20ng-bydate")
    output = chisim(*command[1:], *["--runs", 2] * (command[1] == "run")).stdout
    assert EXPECTED[command[1]](output), output


def test_the_readmes_make_targets_exist():
    targets = {command[1] for command in README_COMMANDS if command[:1] == ["make"]}
    assert (
        {"tables", "test"}
        <= targets
        <= set(re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.M))
    )


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code[:40])
def test_a_python_example(code):
    shutil.copytree(EXAMPLE.parent, "data")
    exec(code, {"__name__": "example"})


@pytest.mark.parametrize("text", blocks("yaml"), ids=lambda text: text[:40])
def test_a_config_example(text):
    assert load_experiment(str(write("example.yaml", text))).points


def test_every_config_key_and_algorithm_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    names = [
        *Dataset.model_fields,
        *Preprocessing.model_fields,
        *Protocol.model_fields,
        *METHODS,
    ]
    assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "results/README.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_citation_has_the_packages_version(chisim):
    assert (
        yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] in chisim("--version").stdout
    )
