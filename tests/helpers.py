import csv
import errno
import io
import os
import random
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from chisim_cli.base.errors import ChisimError
from chisim_cli.experiments.config import loading
from chisim_cli.experiments.corpora.download import local_archives
from chisim_cli.experiments.corpora.registry import CORPORA
from chisim_cli.experiments.protocols.tasks import TASKS
from chisim_cli.features.encoders import hub
from chisim_cli.features.encoders.choice import pinned

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = ROOT / "data" / "example.csv"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_ENCODER_OF_RELEASED_MODEL = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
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


@contextmanager
def full_disk(after=0):
    """Once so many files are written, the next gets five bytes and an error."""
    opened, original = [], Path.open

    class Full(io.FileIO):
        def write(self, content):
            super().write(bytes(content)[:5])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def open_file(path, mode="r", *arguments, **options):
        opened.extend([path] * (mode == "wb"))
        if mode == "wb" and len(opened) > after:
            return io.BufferedWriter(Full(path, "w"))
        return original(path, mode, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "open", open_file)
        yield


def subjects(per_subject=40, mixed=0, seed=0, words=None):
    """Made-up texts on three subjects, then some on the first two. Returns texts and labels."""
    rng = random.Random(seed)
    words = words or {
        "sky": "telescope planet orbit comet galaxy nebula eclipse moon crater meteor",
        "bread": "dough flour yeast oven crust loaf butter pastry knead sugar",
        "bike": "wheel chain saddle pedal brake tyre spoke gear helmet frame",
    }
    common = words.get("", "the of and is with today really")
    names = [name for name in words if name]

    def text(*about):
        drawn = [rng.choice(words[name].split()) for name in about for _ in range(8)]
        drawn += rng.choices(common.split(), k=6)
        return " ".join(rng.sample(drawn, len(drawn)))

    labels = [[name] for name in names for _ in range(per_subject)] + [names[:2]] * mixed
    return [text(*about) for about in labels], labels


def nested_subjects(per_subject=40):
    """Texts on two broad subjects, each of two narrow ones. Also labels, such as sky/sun."""
    narrow = {
        "sky/sun": "flare corona sunspot plasma radiance daylight",
        "sky/moon": "crater lunar tide phase regolith waxing",
        "food/bread": "dough yeast crust loaf knead flour",
        "food/soup": "broth ladle simmer leek lentil stock",
    }
    broad = {"sky": "telescope orbit planet eclipse", "food": "kitchen recipe supper taste"}
    words = {name: f"{own} {broad[name.partition('/')[0]]}" for name, own in narrow.items()}
    texts, labels = subjects(per_subject, words=words)
    return texts, [label for [label] in labels]


def require_encoder():
    """Skip the test unless the real encoders are on this machine, or can be downloaded."""
    error = _download_encoders()
    require(not error, f"the encoders ({error})")


@cache
def _download_encoders():
    """Download every real encoder that a test uses, and return the error if that fails.

    Tests and their subprocesses run with CHISIM_OFFLINE=1, which keeps them from the corpora's
    publishers and from the hub alike. It is lifted only here, where no corpus is read.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("CHISIM_OFFLINE", raising=False)
        try:
            for default in hub.DEFAULT_ENCODERS:
                pinned(default.name)
            for file in ("onnx/model_quantized.onnx", hub.TOKENIZER):
                hub.fetch(_ENCODER_OF_RELEASED_MODEL, file)
        except ChisimError as error:
            return error
    return None


def compile_latex(*tables, columns="onecolumn"):
    require(shutil.which("pdflatex"), "pdflatex")
    body = "\n\\clearpage\n".join(tables)
    preamble = rf"\documentclass[{columns}]{{article}}\usepackage{{booktabs}}"
    write("paper.tex", rf"{preamble}\begin{{document}}{body}\end{{document}}")
    call = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    result = subprocess.run(call, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-2000:]
    assert re.findall(".*(?:Overfull|Float too large).*", result.stdout) == []
    return result.stdout
