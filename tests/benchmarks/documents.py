"""The commands on a user's documents, as whole processes, on 20 Newsgroups as CSV files."""

import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from chisim_cli import load
from tests.benchmarks.measuring import at_most, whole_process
from tests.helpers import COMMAND

_FOLDER = tempfile.TemporaryDirectory()
OUT, MODEL = Path(_FOLDER.name, "out.csv"), Path(_FOLDER.name, "model")
RIVAL = [sys.executable, Path(__file__).with_name("rivals.py")]
FILE = object()
newsgroups = cache(lambda: load("20ng"))


def saved(name, rows):
    rows[["text", "label"]].to_csv(path := Path(_FOLDER.name, f"{name}.csv"), index=False)
    return path


def half(name):
    return saved(name, newsgroups().query("split == @name"))


def posts(n):
    """Distinct ones, each of the first half of a post and the second of another of its group."""
    first = newsgroups().sample(n, replace=True, random_state=0).sort_values("label")
    second = first.groupby("label").sample(frac=1, random_state=1).text
    texts = [a[: len(a) // 2] + b[len(b) // 2 :] for a, b in zip(first.text, second, strict=True)]
    return saved(n, first.assign(text=texts))


def classify():
    files, truth = [half("train"), half("test")], newsgroups().query("split == 'test'").label

    def measure(*command, repeats=2):
        time = min(whole_process(*command, OUT)[0] for _ in range(repeats))
        return time, f"{100 * (pd.read_csv(OUT).label == truth.to_numpy()).mean():.1f}%"

    ours, right = measure(*COMMAND, "classify", *files, "--out")
    theirs, rival = measure(*RIVAL, "svm", *files)
    what = f"`classify` ({right} right) / TF-IDF and LinearSVC ({rival})"
    yield at_most(what, f"{ours:.3g} s / {theirs:.3g} s", ours / theirs, 2, "×")
    theirs, rival = measure(*RIVAL, "fasttext", *files, repeats=1)
    yield [
        f"The same / fastText ({rival})",
        f"{ours:.3g} s / {theirs:.3g} s",
        f"{ours / theirs:.2g}×",
        "",
        "",
    ]


def predict():
    whole_process(*COMMAND, "train", train := half("train"), "--out", MODEL, "--folds", 0)
    ten = saved("ten", newsgroups()[:10])
    time = min(whole_process(*COMMAND, "predict", MODEL, ten)[0] for _ in range(3))
    yield at_most(
        f"`predict`, ten posts, a model of {MODEL.stat().st_size / 2**20:.0f} MiB",
        "",
        time,
        2,
        " s",
    )

    words, rng = " ".join(newsgroups().text[:3000]).split(), np.random.default_rng(0)
    texts = [" ".join(words[i : i + 12]) for i in rng.integers(len(words) - 12, size=10**6)]
    million = saved("million", pd.DataFrame({"text": texts, "label": ""}))
    time, peak = whole_process(*COMMAND, "predict", MODEL, million, "--out", OUT)
    yield at_most(
        "`predict`, a million rows of 12 words", f"{10**6 / time:,.0f} rows/s", peak, 1, " GiB"
    )
    for name, rival in (("TF-IDF and LinearSVC", "svm"), ("fastText", "fasttext")):
        whole_process(*RIVAL, f"{rival}_train", train, MODEL)
        time, peak = whole_process(*RIVAL, f"{rival}_predict", MODEL, million, OUT)
        yield [
            f"The same by {name}, labels only",
            f"{10**6 / time:,.0f} rows/s",
            f"{peak:.3g} GiB",
            "",
            "",
        ]


def cluster():
    docs = posts(20_000)
    ours = whole_process(*COMMAND, "cluster", docs, "-k", 20, "--out", OUT)[0]
    theirs = whole_process(*RIVAL, "nmf", docs, OUT)[0]
    yield at_most(
        "`cluster`, 20,000 posts / TF-IDF and NMF",
        f"{ours:.3g} s / {theirs:.3g} s",
        ours / theirs,
        1,
        "×",
    )


def growth():
    files = {n: posts(n) for n in (200_000, 20_000, 2_000)}
    # The second item is the larger size, and FILE stands for so many posts.
    calls = [
        ("train", 200_000, FILE, "--folds", 0, "--out", MODEL),
        ("predict", 200_000, MODEL, FILE, "--out", OUT),
        ("classify", 200_000, FILE, FILE, "--out", OUT),
        ("cluster", 200_000, FILE, "-k", 20, "--out", OUT),
        ("similar", 200_000, FILE, "hockey"),
        ("audit", 20_000, FILE, "--out", OUT),
        ("run", 20_000, FILE, "--runs", 1, "--out", OUT.parent / "results"),
    ]
    for command, n, *arguments in calls:
        (large, peak), (small, _) = (
            whole_process(*COMMAND, command, *(files[size] if x is FILE else x for x in arguments))
            for size in (n, n // 10)
        )
        what = f"`{command}`, {n:,} / {n // 10:,} posts"
        yield at_most(what, f"{large:.3g} s / {small:.3g} s", large / small, 12, "×")
        yield at_most("The same, peak memory", "", peak, 4, " GiB")
