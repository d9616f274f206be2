"""`chisim check` runs a config as it now stands against its record."""

import shutil
from pathlib import Path

import pytest

from chisim_cli.files.storage import CONFIGS
from tests.helpers import EXAMPLE, config, write

NEAR = "{cosine: {algorithm: cosine_knn, n_neighbors: 1}}"
FAR = "{cosine: {algorithm: cosine_knn, n_neighbors: 40}}"
BOTH = "{cosine: cosine_knn, bayes: naive_bayes}"
CHANGE = "CHANGED mine: methods.cosine.n_neighbors was 1 and is now 40"


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("mine.yaml", ["mine.yaml"]),
        ("mine.yaml", ["mine"]),
        ("mine.yml", ["mine"]),
        ("mine.yaml", []),
        ("configs/mine.yaml", ["mine"]),
        ("configs/mine.yaml", []),
        ("elsewhere/mine.yaml", ["elsewhere/mine.yaml"]),
    ],
)
def test_an_edited_config_drifts_and_its_key_is_named(chisim, file, names):
    chisim("run", config(NEAR, name=file))
    assert chisim("check", *names).stdout == "ok mine\n"
    config(FAR, name=file)
    changed, *drifted = chisim("check", *names, status=1).stdout.splitlines()
    assert changed == CHANGE
    assert drifted[0].startswith("DRIFT mine / cosine / accuracy: run ")


def test_a_run_of_the_edited_config_does_not_replace_the_record_to_check(chisim):
    chisim("run", config(NEAR))
    chisim("run", config(FAR))
    assert CHANGE in chisim("check", "mine.yaml", status=1).stdout
    [other] = Path("results").glob("mine@*")
    for folder in ("results/mine", other, other.name):
        assert chisim("check", folder).stdout == "ok mine\n"
    shutil.rmtree("results/mine")
    chisim("run", "mine.yaml")
    assert chisim("check", "mine.yaml").stdout == "ok mine\n"


def test_a_record_without_a_config_is_checked_from_its_own_settings(chisim):
    chisim("run", config())
    Path("mine.yaml").unlink()
    assert chisim("check", "mine").stdout == chisim("check").stdout == "ok mine\n"
    assert "mine.yaml: no such file" in chisim("check", "mine.yaml", status=2).stderr


def test_a_change_that_moves_no_score_is_named_but_is_no_drift(chisim):
    chisim("run", config())
    config(more="protocol: {runs: 3, folds: 7}")
    result = chisim("check")
    assert result.stdout == "ok mine\n"
    assert "CHANGED mine: protocol.folds was 5 and is now 7\n" in result.stderr


def test_a_removed_method_is_drift(chisim):
    chisim("run", config(BOTH))
    config("{cosine: cosine_knn}")
    for only in ([], ["--method", "bayes"]):
        *_, drift = chisim("check", *only, status=1).stdout.splitlines()
        assert drift == "DRIFT mine / bayes: is in the record, but not in the config"
    assert chisim("check", "--method", "cosine").stdout == "ok mine\n"


def test_an_added_method_or_run_is_named_but_has_no_score_to_check(chisim):
    chisim("run", config())
    config(BOTH, more="protocol: {runs: 4}")
    result = chisim("check")
    assert result.stdout == "ok mine\n"
    assert "CHANGED mine: protocol.runs was 3 and is now 4\n" in result.stderr
    assert "CHANGED mine: methods.bayes was added\n" in result.stderr
    assert "record of mine has no bayes" in chisim("check", "--method", "bayes", status=2).stderr


def test_a_misspelt_method_is_refused_even_beside_a_right_one(chisim):
    chisim("run", config(BOTH))
    message = chisim("check", "--method", "cosine", "--method", "bays", status=2).stderr
    assert "the record of mine has no bays; did you mean 'bayes'?" in message


def test_each_method_needs_to_be_in_only_one_of_the_records(chisim):
    chisim("run", config(NEAR), config("{bayes: naive_bayes}", name="other.yaml"))
    assert (
        chisim("check", "--method", "cosine", "--method", "bayes").stdout == "ok mine\nok other\n"
    )


def test_a_removed_point_of_a_sweep_is_drift(chisim):
    key = "methods.cosine.n_neighbors"
    chisim("run", config(more=f"protocol: {{runs: 1}}\ngrid: {{{key}: [1, 3]}}"))
    config(more=f"protocol: {{runs: 1}}\ngrid: {{{key}: [5, 1]}}")
    assert chisim("check", status=1).stdout.splitlines() == [
        f'CHANGED mine: grid.{key} was ["1", "3"] and is now ["1", "5"]',
        f"DRIFT mine {key}=3 / cosine: is in the record, but not in the config",
    ]


def test_fewer_runs_are_drift_unless_only_those_are_checked(chisim):
    chisim("run", config())
    config(more="protocol: {runs: 2}")
    assert chisim("check", status=1).stdout.splitlines() == [
        "CHANGED mine: protocol.runs was 3 and is now 2",
        "DRIFT mine: the record has 3 runs, and the config has only 2",
    ]
    assert chisim("check", "--runs", 2).stdout == "ok mine\n"


def test_a_shipped_config_is_run_as_it_stands(chisim):
    chisim("run", config(name="elsewhere/demo.yaml"))
    found = chisim("check", "demo", "--method", "cosine", status=1).stdout
    assert found.endswith("DRIFT demo / cosine: is in the record, but not in the config\n")


def test_a_users_record_is_not_checked_against_a_shipped_config_of_its_name(chisim):
    assert (CONFIGS / "hardware.yaml").exists()
    documents = write("hardware.csv", EXAMPLE.read_text())
    chisim("run", config(name="elsewhere/hardware.yaml"))
    for names in ([], ["hardware"], [documents]):
        assert chisim("check", *names).stdout == "ok hardware\n"
