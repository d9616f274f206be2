"""The commands and examples of the README and docs work."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from distributed import LocalCluster

import chisim_cli
from chisim_cli.experiments.config.schema import Dataset, Preprocessing, Protocol
from chisim_cli.experiments.corpora.download import local_archives
from chisim_cli.experiments.corpora.registry import CORPORA
from chisim_cli.experiments.registry import METHODS
from tests.helpers import (
    COMMAND,
    ROOT,
    compile_latex,
    load_experiment,
    require_corpus,
    write,
)
from tests.manual import GUIDE, PAGES, blocks, check_commands, commands, scores_beat_chance

NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


@pytest.fixture
def checkout():
    """The example files, and those that the docs spell out under a first line with their name."""
    shutil.copytree(ROOT / "data", "data")
    shutil.copytree(ROOT / "configs", "configs")
    for block in blocks("python") + blocks("yaml"):
        if name := re.match(r"# (\w+\.(?:py|yaml))\n", block):
            write(name[1], block)


@pytest.mark.parametrize(
    # The README's are run by the installed wheel, in test_install.py.
    "page",
    [x for x in PAGES[1:] if commands(x) and x != GUIDE],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_a_pages_commands(chisim, checkout, page, auto):
    require_corpus("20ng-bydate")
    check_commands(page, lambda *command: chisim(*command).stdout, COMMAND)


def test_the_worked_example_here_and_on_dask(chisim, checkout, monkeypatch):
    require_corpus("20ng-bydate")
    run, report = (x[1:] for x in commands(ROOT / "docs/comparing.md") if "paper" in " ".join(x))
    assert scores_beat_chance(chisim(*run).stdout)
    chisim(*report)
    folder = Path("results/paper")
    ranks = (folder / "ranks.tex").read_text()
    compile_latex(ranks, *((folder / x).read_text() for x in ("table.tex", "classes.tex")))
    assert "Friedman" in ranks and "mine ‡" not in (folder / "table.md").read_text()
    assert all((folder / x).read_bytes().startswith(b"\x89PNG") for x in ("ranks.png", "curve.png"))
    record = json.loads((folder / "scores.json").read_text())
    assert {x["svm__C"] for p in record["points"] for x in p["chosen"]["mine"]} <= {0.1, 1, 10}

    monkeypatch.setenv("CHISIM_CACHE", "fresh")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, **options) as cluster:
        chisim(*run, "--out", "dask", "--scheduler", cluster.scheduler_address)
    assert json.loads(Path("dask/paper/scores.json").read_text()) == record


def test_the_guide_to_counting_runs_as_printed_and_holds_the_truth(chisim, checkout, auto):
    require_corpus("politeness")
    shutil.copy(local_archives(CORPORA["politeness"])[0] / "politeness_dataset.csv", ".")
    names, output = {}, ""
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", GUIDE.read_text()):
        if language == "python":
            exec(block, names)
        elif language == "sh":
            for line in block.splitlines():
                output = chisim(*shlex.split(line)[1:]).stdout
        else:  # the encoder's last bits depend on the processor
            assert NUMBER.sub("", output).split() == NUMBER.sub("", block).split()
            for ours, printed in zip(*map(NUMBER.findall, (output, block)), strict=True):
                is_fraction = printed.startswith("0.")
                room = 0.03 if is_fraction else 0.3
                assert float(ours) == pytest.approx(float(printed), abs=room, rel=0.01)

    requests = pd.read_csv("requests.csv")
    rows = re.findall(r"(?m)^\| (?:all 5,480|500) by .*?\|(.*)", GUIDE.read_text())
    truth, sampled, of_llm = (
        np.array(NUMBER.findall(row.replace("−", "-")), float).reshape(2, 3) for row in rows
    )
    assert (sampled[:, 1] < truth[:, 0]).all() and (truth[:, 0] < sampled[:, 2]).all()
    for printed, labels in ((truth, names["crowd"]), (of_llm, requests.llm)):
        found = chisim_cli.regress(requests.assign(label=labels), ["hedging", "thanks"])
        assert (100 * found[["estimate", "low", "high"]][-2:].to_numpy()).round(
            1
        ).tolist() == printed.tolist()


@pytest.mark.parametrize(
    "code", blocks("python", [x for x in PAGES if x != GUIDE]), ids=lambda code: code[:40]
)
def test_a_python_example(checkout, code, auto):
    exec(code, {"__name__": "example"})


@pytest.mark.parametrize("text", blocks("yaml"), ids=lambda text: text[:40])
def test_a_config_example(checkout, text):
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


def test_links_lead_somewhere():
    for page in [*PAGES, *(ROOT / "results").rglob("*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            assert not anchor or anchor in anchors_of(target.read_text()), (page, file, anchor)


def anchors_of(markdown):
    headings = re.findall(r"(?m)^#+ (.*)", markdown)
    of_headings = [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]
    return of_headings + re.findall(r'<a id="([^"]*)"', markdown)


def test_each_make_command_is_a_target():
    manual = "".join(page.read_text() for page in PAGES)
    named = " ".join(re.findall(r"(?m)(?:^|`)make ([a-z -]+)(?=`|ARGS|#|$)", manual)).split()
    makefile = (ROOT / "Makefile").read_text()
    assert "tables" in named and set(named) <= set(re.search(r".PHONY: (.*)", makefile)[1].split())


def test_the_citation_has_the_packages_version(chisim):
    assert (
        yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] in chisim("--version").stdout
    )
