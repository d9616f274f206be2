"""The wheel and the repository install into a clean environment, outside the checkout."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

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

_LEFT_OUT = shutil.ignore_patterns(".*", "__pycache__", "build", "dist", "*.png")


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
        "hatchling",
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


@pytest.mark.xdist_group("install")
@pytest.mark.parametrize("source", ["wheel", "git", "lowest bounds"])
def test_an_installed_chisim_runs(place, source):
    pip, chisim = place / "env/bin/pip", place / "env/bin/chisim"
    requirement = f"git+{(place / 'source').as_uri()}"
    if source == "wheel":
        call(sys.executable, "-m", "build", "--outdir", "dist", place / "source")
        [requirement] = Path("dist").glob("*.whl")
    call(pip, "uninstall", "--yes", "chisim")
    pins = ROOT / "constraints.txt"
    if source == "lowest bounds":
        bounds = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
        pins = write("lowest.txt", "\n".join(bounds).replace(">=", "=="))
    call(pip, "install", "--no-compile", "-c", pins, requirement)
    assert list(place.glob("env/lib/*/site-packages/chisim_cli/py.typed"))

    if source == "lowest bounds":
        scores = means(call(chisim, "run", "demo", "--runs", 1, "--jobs", 1, "--format", "csv"))
        assert min(scores.values()) > 0.4
    call(chisim, "train", EXAMPLE, "--out", "m", "--folds", 0)
    assert records(call(chisim, "predict", "m", write("new.txt", "flour")))[0]["label"] == "baking"
    assert len(records(call(chisim, "cluster", EXAMPLE, "--html", "p.html"))) == 120
    assert "120 documents in" in Path("p.html").read_text()
    if source == "lowest bounds":
        return
    require_corpus("reuters21578")
    call(chisim, "tables", "overlap-table-1", "--jobs", 1)
    measured = "results/overlap-table-1.csv"
    assert Path(measured).read_text() == (ROOT / measured).read_text()
