"""A second value for one setting is refused, where it would silently replace the first."""

import shlex

import click
import pytest
from click.testing import CliRunner

from chisim_cli.cli.main import main
from chisim_cli.jobs.settings import Learning
from tests.helpers import EXAMPLE, config, records


def two_values(option):
    if isinstance(option.type, click.Choice):
        return option.type.choices[:2]
    return ("2", "3") if isinstance(option.type, click.types.IntParamType) else ("1", "0.5")


def test_every_option_of_one_value_refuses_a_second():
    for name, command in main.commands.items():
        for option in command.params:
            if not isinstance(option, click.Option) or option.is_flag or option.multiple:
                continue
            first, second = two_values(option)
            call = [name, option.opts[0], first, option.opts[-1], second]
            result = CliRunner().invoke(main, call)
            assert result.exit_code == 2
            assert f"takes one value, but was given {first}, {second}" in result.stderr, call


def test_the_same_value_twice_is_accepted(chisim):
    twice = ["--runs", 2, "--runs=2", "--set", "protocol.runs=2", "--format", "csv", "--format=CSV"]
    twice += ["--text-column", "text", "--set", "dataset.text_column=text"]
    assert {row["runs"] for row in records(chisim("run", config(), *twice).stdout)} == {"2"}


@pytest.mark.parametrize(
    "arguments",
    [
        "--set protocol.seed=1 --set protocol.seed=2",
        "--set protocol.seed=1 --seed 2",
        "--set 'protocol={seed: 1}' --seed 2",
        "--set protocol.seed=1 --set 'protocol={runs: 2}'",
        "--set methods.chisim-text.encoder=auto --encoder none",
    ],
)
@pytest.mark.parametrize("command", [["train", EXAMPLE, "--out", "m"], ["cluster", EXAMPLE]])
def test_two_values_for_one_key_are_refused(chisim, command, arguments):
    result = chisim(*command, *shlex.split(arguments), status=2)
    assert "set one key to different values" in result.stderr


@pytest.mark.parametrize(
    "assignments",
    [
        ("methods.*.C=1", "methods.svm.C=2"),
        ("methods.mine=svm", "methods.mine.C=2"),
        ("protocol={runs: 2}", "protocol.seed=1"),
    ],
)
def test_a_later_key_may_add_to_an_earlier_one(assignments):
    keys = [override.key for override in Learning(assignments=assignments).overrides()]
    assert keys == [assignment.partition("=")[0] for assignment in assignments]


def test_an_option_is_refused_where_the_grid_would_replace_it(chisim):
    sweep = config(more="grid: {protocol.seed: [1, 2]}")
    assert "the grid sets protocol.seed" in chisim("run", sweep, "--seed", 3, status=2).stderr


def test_report_refuses_two_folders(chisim):
    chisim("run", config())
    error = chisim("report", "results", "--results", "other", status=2).stderr
    assert "two results folders are named, results and other" in error
    chisim("report", "results", "--results", "./results")
