"""Help is whole, and offers only what works."""

import shlex
import shutil

import pytest

from chisim_cli.cli.main import main
from tests.helpers import EXAMPLE, ROOT, as_csv, example_rows, records, write
from tests.manual import opens_a_page

# These need a corpus or labels that someone has given, and have tests of their own.
TESTED_ELSEWHERE = ("tables ", "data fetch", "--answers", "count labelled", "regress labelled")
IN_ORDER = ["train", "audit", "run"]  # the other examples use what these write


def examples_of(command):
    return [line.removeprefix("  chisim ") for line in command.epilog.splitlines()[2:]]


def test_every_summary_is_whole_and_under_a_heading(chisim):
    overview = chisim("--help").stdout
    assert "..." not in overview.partition("\n")[2] and "To check the papers:" in overview
    for name, command in main.commands.items():
        assert f"  {name:8}  {command.short_help}\n" in overview
        assert f"chisim {name}" in chisim(name, "--help").stdout.partition("\n  Example")[2]


@pytest.mark.slow
def test_the_examples_run(chisim, auto):
    shutil.copytree(ROOT / "data", "data")
    for name in dict.fromkeys([*IN_ORDER, *main.commands]):
        for call in examples_of(main.commands[name]):
            arguments = shlex.split(call)
            if not opens_a_page(arguments) and not any(x in call for x in TESTED_ELSEWHERE):
                chisim(*arguments)


@pytest.mark.parametrize("name", ["train", "audit", "label", "classify", "cluster"])
def test_the_example_of_set_is_a_setting_of_that_command(chisim, name):
    [option] = [x for x in main.commands[name].params if x.name == "assignments"]
    example = option.help.partition("as in ")[2].split()[0].removesuffix(".")
    more = {"train": ["--out", "m"], "label": ["--next", 1], "classify": [EXAMPLE]}.get(name, [])
    assert "no effect" not in chisim(name, EXAMPLE, *more, "--set", example).stderr


def test_a_command_that_has_one_method_offers_no_other(chisim):
    assert "--method" not in chisim("train", "--help").stdout
    refusal = chisim("train", EXAMPLE, "--out", "m", "--method", "svm", status=2).stderr
    assert "chisim classify --method svm" in refusal


def test_group_column_and_depth_are_flags_for_what_set_did(chisim):
    rows = [(*row, number % 10) for number, row in enumerate(example_rows())]
    training = "train", write("d.csv", as_csv(rows, ["text", "label", "author"])), "--out", "m"
    scores = chisim(*training, "--group-column", "author").stdout
    assert "same value in column author share a fold" in scores
    assert chisim(*training, "--set", "dataset.group_column=author").stdout == scores
    groups = chisim("cluster", EXAMPLE, "-k", 2, "--depth", 1).stdout
    assert all(row["subgroups"] == row["groups"] for row in records(groups))
    assert (
        chisim("cluster", EXAMPLE, "-k", 2, "--set", "methods.chisim-okm.depth=1").stdout == groups
    )
    both = "--depth", 1, "--set", "methods.chisim-okm.depth=2"
    assert "different values" in chisim("cluster", EXAMPLE, *both, status=2).stderr
