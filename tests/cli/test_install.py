"""The wheel and the repository install into a clean environment, outside the checkout."""

import re
import shutil
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from tests.helpers import (
    EXAMPLE,
    ROOT,
    means,
    records,
    require,
    require_corpus,
    write,
)
from tests.manual import check_commands, label_on_the_page

_LEFT_OUT = shutil.ignore_patterns(
    ".*", "__pycache__", "build", "dist", "*.png", "*.so", "*.egg-info"
)


_OTHER_EXTRAS = """
import chisim_cli, distributed

datasets = {str(n): {"path": "data/example.csv", "per_class": n} for n in (10, 20, 30)}
methods = {name: name for name in ("svm", "cosine_knn", "naive_bayes")}
config = {"methods": methods, "protocol": {"runs": 2}, "grid": {"dataset": datasets}}
options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
with distributed.LocalCluster(n_workers=1, **options) as cluster:
    chisim_cli.run(config, "results", scheduler=cluster.scheduler_address)
"""


def call(*command):
    result = subprocess.run([str(part) for part in command], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """A repository of the working tree, and an environment with nothing of chisim in it."""
    folder = tmp_path_factory.mktemp("install")
    probe = [
        sys.executable,
        "-m",
        "pip",
        "index",
        "versions",
        "--retries=0",
        "--timeout=20",
        "setuptools",
    ]
    require(subprocess.run(probe, capture_output=True).returncode == 0, "a package index")
    shutil.copytree(ROOT, folder / "source", ignore=_LEFT_OUT)
    git = [
        "git",
        "-C",
        folder / "source",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
    ]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        call(*git, *step)
    call(sys.executable, "-m", "venv", folder / "env")
    return folder


def install(place, requirement, pins, extras):
    """uv brings the libraries, in a tenth of pip's time. pip then installs chisim, as users do."""
    uv = [sys.executable, "-m", "uv", "pip", "install", "--python", place / "env/bin/python"]
    wanted = ["-r", ROOT / "pyproject.toml", *(f"--extra={name}" for name in extras)]
    call(*uv, "--native-tls", "--cache-dir", place / "uv", "-c", pins, *wanted)
    call(place / "env/bin/pip", "uninstall", "--yes", "chisim")
    call(
        place / "env/bin/pip", "install", "-c", pins, f"chisim[{','.join(extras)}] @ {requirement}"
    )
    assert list(place.glob("env/lib/*/site-packages/chisim_cli/py.typed"))
    assert list(place.glob("env/lib/*/site-packages/chisim_cli/native/_kernels.*"))
    for folder in ("data", "configs"):  # which the README's commands name
        shutil.copytree(ROOT / folder, folder)
    return place / "env/bin/chisim"


@pytest.mark.xdist_group("install")
def test_an_installed_wheel_runs_the_readme(place, monkeypatch, auto):
    require_corpus("reuters21578"), require_corpus("20ng-bydate")
    monkeypatch.setenv("UV_NATIVE_TLS", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(place / "uv"))
    call(sys.executable, "-m", "build", "--installer", "uv", "--outdir", "dist", place / "source")
    [wheel] = Path("dist").resolve().glob("*.whl")
    chisim = install(place, wheel.as_uri(), ROOT / "constraints.txt", [])
    check_commands(ROOT / "README.md", partial(call, chisim), [chisim])
    for measured in ("results/overlap-table-1.csv", "results/overlap-table-1.md"):
        assert Path(measured).read_text() == (ROOT / measured).read_text()


@pytest.mark.xdist_group("install")
def test_the_lowest_versions_of_all_libraries_and_extras_work(place, auto):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = {
        k: v for k, v in project["optional-dependencies"].items() if k not in ("bench", "dev")
    }
    bounds = [x for own in (project["dependencies"], *extras.values()) for x in own if ">=" in x]
    pins = write("lowest.txt", re.sub(r"\[.*\]", "", "\n".join(bounds)).replace(">=", "=="))
    repository = f"git+file://localhost{place / 'source'}"  # older pips want a host
    chisim = install(place, repository, pins, extras)

    scores = means(call(chisim, "run", "demo", "--runs", 1, "--jobs", 1, "--format", "csv"))
    assert min(scores.values()) > 0.4
    pd.read_csv(EXAMPLE).to_parquet("a.parquet")
    call(chisim, "train", "a.parquet", "--out", "m", "--folds", 0, "--encoder", "auto")
    assert records(call(chisim, "predict", "m", write("new.txt", "flour")))[0]["label"] == "baking"
    archive = "data/example-archive.csv"
    assert records(call(chisim, "count", "m", archive, "--by", "date", "--plot", "a.png"))
    assert len(records(call(chisim, "cluster", EXAMPLE, "--html", "p.html"))) == 120
    label_on_the_page([chisim, "label", archive, "--out", "labelled.csv"], n_answers=3)
    assert sum(bool(row["label"]) for row in records(Path("labelled.csv").read_text())) == 3
    call(place / "env/bin/python", "-c", _OTHER_EXTRAS)
    call(chisim, "report", "results/experiment")
    assert Path("results/experiment/ranks.png").exists()
    call(place / "env/bin/python", "-c", "import umap")
