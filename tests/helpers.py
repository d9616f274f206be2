import csv
import io
import os
import sys
from pathlib import Path

import pytest

from chisim_cli.config import loading
from chisim_cli.corpora.download import local_archives
from chisim_cli.corpora.registry import CORPORA
from chisim_cli.experiment.tasks import TASKS

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = ROOT / "data" / "example.csv"
COMMAND = [sys.executable, "-m", "chisim_cli"]
QUICK = ["--method", "chisim-l0-nc", "--method", "cosine-knn", "--runs", "3", "--format", "csv"]


def load_experiment(target, *overrides):
    return loading.load_experiment(target, TASKS, *overrides)


def require(available, what):
    if not available:
        (pytest.fail if os.environ.get("CHISIM_TEST_STRICT") else pytest.skip)(f"needs {what}")


def require_corpus(name):
    require(local_archives(CORPORA[name]), f"the corpus {name}")


def example_rows():
    """(text, label) pairs."""
    return [tuple(row) for row in csv.reader(io.StringIO(EXAMPLE.read_text()))][1:]


def as_csv(rows, header=("text", "label"), **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return buffer.getvalue()


def write(name, content, encoding="utf-8"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
    return path


def config(methods="{cosine: cosine_knn}", more="protocol: {runs: 3}", name="mine.yaml"):
    return write(name, f"dataset: {{path: {EXAMPLE}}}\nmethods: {methods}\n{more}\n")


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def means(text, metric="accuracy"):
    return {row["method"]: float(row["mean"]) for row in records(text) if row["metric"] == metric}


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
