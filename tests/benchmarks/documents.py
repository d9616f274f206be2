"""The commands on a user's documents, as whole processes, on corpora saved as CSV files."""

import contextlib
import shutil
import sys
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

import chisim_cli
from chisim_cli.annotate.collection import Collection
from chisim_cli.files.storage import CONFIGS
from chisim_cli.jobs.reading import Reading
from chisim_cli.jobs.settings import Learning
from tests.benchmarks.measuring import at_least, at_most, not_measured, seconds, whole_process
from tests.benchmarks.sizes import corpus, repeated, scaled
from tests.browsing import BROWSERS
from tests.helpers import COMMAND, ENCODER

_FOLDER = tempfile.TemporaryDirectory()
OUT, MODEL = Path(_FOLDER.name, "out.csv"), Path(_FOLDER.name, "model")
RIVAL = [sys.executable, Path(__file__).with_name("rivals.py")]
RIVAL_MODEL = MODEL.with_name("rival")  # `train` would not write over a file of another kind
FILE = object()


def newsgroups():
    return corpus("20ng")


def saved(name, rows):
    rows[["text", "label"]].to_csv(path := Path(_FOLDER.name, f"{name}.csv"), index=False)
    return path


def half(split, name="20ng"):
    return saved(split, corpus(name).query("split == @split"))


def posts(n):
    """Distinct ones, each of the first half of a post and the second of another of its group."""
    rows = newsgroups()
    rows = rows[rows.label.isin(rows.label.unique()[: scaled(20)])]
    first = rows.sample(scaled(n), replace=True, random_state=0).sort_values("label")
    second = first.groupby("label").sample(frac=1, random_state=1).text
    texts = [a[: len(a) // 2] + b[len(b) // 2 :] for a, b in zip(first.text, second, strict=True)]
    return saved(n, first.assign(text=texts))


def short_rows(n):
    """Of twelve words that follow each other in some post."""
    words = " ".join(newsgroups().text[: scaled(3000)]).split()
    starts = np.random.default_rng(0).integers(len(words) - 12, size=scaled(n))
    texts = [" ".join(words[start : start + 12]) for start in starts]
    return saved("short", pd.DataFrame({"text": texts, "label": ""}))


def fastest(*command, repeats=3):
    return min(whole_process(*command)[0] for _ in range(repeated(repeats)))


def ratio(what, ours, theirs, limit):
    return at_most(what, f"{ours:.3g} s / {theirs:.3g} s", ours / theirs, limit, "×")


def mebibytes(path):
    return path.stat().st_size / 2**20


def classify():
    for name in ("r8", "ohsumed-single", "20ng", "banking77"):
        files = [half("train", name), half("test", name)]
        truth = pd.read_csv(files[1]).label
        ours = fastest(*COMMAND, "classify", *files, "--out", OUT)
        right = (pd.read_csv(OUT).label == truth).mean()
        theirs = fastest(*RIVAL, "svm", *files, OUT)
        rival = (pd.read_csv(OUT).label == truth).mean()
        what = f"`classify`, {name} ({right:.1%} right) / TF-IDF and LinearSVC ({rival:.1%})"
        yield ratio(what, ours, theirs, 0.6)


def train():
    command = [*COMMAND, "train", half("train"), "--out", MODEL]
    with_folds, without = fastest(*command, repeats=2), fastest(*command, "--folds", 0)
    yield ratio("`train` / `train --folds 0`", with_folds, without, 2)
    yield at_most("Its model file", "", mebibytes(MODEL), 15, " MiB")
    ten = saved("ten", newsgroups()[:10])
    yield at_most("`predict`, ten posts", "", fastest(*COMMAND, "predict", MODEL, ten), 0.5, " s")


def predict():
    n, train = 150_000, half("train")
    rows = short_rows(n)
    whole_process(*COMMAND, "train", train, "--out", MODEL, "--folds", 0)
    command = [*COMMAND, "predict", MODEL, rows, "--out", OUT]
    with_reasons, without = n / fastest(*command), n / fastest(*command, "--no-reasons")

    def rate_of(rival):
        whole_process(*RIVAL, f"{rival}_train", train, RIVAL_MODEL)
        return n / fastest(*RIVAL, f"{rival}_predict", RIVAL_MODEL, rows, OUT)

    what = "`predict --no-reasons`, 150,000 short rows / TF-IDF and LinearSVC"
    yield ratio(what, n / without, n / rate_of("svm"), 0.5)
    what = "`predict` with reasons / fastText"
    if find_spec("fasttext"):
        theirs = rate_of("fasttext")
        detail = f"{with_reasons:,.0f} / {theirs:,.0f} rows/s"
        yield at_least(what, detail, with_reasons / theirs, 1.5, "×")
    else:
        yield not_measured(what, f"{with_reasons:,.0f} rows/s", "fasttext")


def streaming():
    """The same 100,000 short rows again and again, each process under a cap of 1 GiB."""
    header, _, rows = short_rows(100_000).read_text().partition("\n")
    whole_process(*COMMAND, "train", half("train"), "--out", MODEL, "--folds", 0)
    capped = ["prlimit", f"--data={2**30}", *COMMAND]
    peaks = {}
    for n_copies in (1, 10, 100):
        with OUT.open("w") as file:
            file.writelines([header, "\n", *[rows] * repeated(n_copies)])
        for command in ("predict", "count", "evaluate")[: 2 if n_copies == 100 else 3]:
            time, peaks[command, n_copies] = whole_process(*capped, command, MODEL, OUT)
            what = f"`{command}`, {100_000 * n_copies:,} short rows: memory / that of 100,000"
            detail = f"{time:.3g} s, {1024 * peaks[command, n_copies]:.0f} MiB"
            yield at_most(what, detail, peaks[command, n_copies] / peaks[command, 1], 1.2, "×")


def many_labels():
    """Short rows, each with three of the six words that are peculiar to its label."""
    rng = np.random.default_rng(0)
    rows = pd.read_csv(short_rows(100_000))
    other_posts = newsgroups().text[scaled(3000) : scaled(9000)]
    words = np.array(sorted(set(" ".join(other_posts).lower().split())))
    times = {}
    for n_labels in (750, 3000):
        peculiar = rng.choice(words, (n_labels, 6))
        labels = rng.integers(scaled(n_labels), size=len(rows))
        added = [" ".join(rng.choice(peculiar[label], 3)) for label in labels]
        data = saved("many", rows.assign(text=rows.text + " " + added, label=labels))
        command = [*COMMAND, "train", data, "--folds", 0, "--out", MODEL]
        times[n_labels], peak = whole_process(*command)
    what = "`train --folds 0`, 3,000 labels, 100,000 short rows"
    yield at_most(what, f"{times[3000]:.3g} s", peak, 4, " GiB")
    yield at_most("Its model file", "", mebibytes(MODEL), 200, " MiB")
    yield ratio("Its time / that with 750 labels", times[3000], times[750], 2)


def names():
    rows, classes = short_rows(100_000), Path(_FOLDER.name, "classes.txt")
    classes.write_text("\n".join(sorted(set(newsgroups().label))))
    ours, peak = whole_process(*COMMAND, "train", rows, "--classes", classes, "--out", MODEL)
    theirs = whole_process(*COMMAND, "cluster", rows, "-k", 20, "--out", OUT)[0]
    yield ratio("`train --classes`, 100,000 short rows / `cluster`", ours, theirs, 3)
    yield at_most("The same, peak memory", "", peak, 3, " GiB")


def encoder():
    """The process starts with an empty cache, so it also writes the encoder's graph."""
    rows = short_rows(100_000)
    time, peak = whole_process(*COMMAND, "cluster", rows, "-k", 20, "--encoder", ENCODER)
    what = "`cluster` with the encoder, 100,000 short rows"
    yield at_most(what, f"{peak:.2g} GiB", time, 300, " s")


def cluster():
    docs = posts(20_000)
    ours = whole_process(*COMMAND, "cluster", docs, "-k", 20, "--out", OUT)[0]
    theirs = whole_process(*RIVAL, "nmf", docs, OUT)[0]
    yield ratio("`cluster`, 20,000 posts / TF-IDF and NMF", ours, theirs, 1)


def first_train():
    """The kernels are compiled at install, so only Python's own caches can differ."""
    few = saved("few", newsgroups()[:: scaled(94)][:200])
    command = [*COMMAND, "train", few, "--out", MODEL]
    with tempfile.TemporaryDirectory() as copy:
        package = Path(chisim_cli.__file__).parent
        shutil.copytree(package, Path(copy, package.name), ignore=shutil.ignore_patterns("*.pyc"))
        shutil.copytree(CONFIGS, Path(copy, CONFIGS.name))
        with contextlib.chdir(copy):
            first, second = (whole_process(*command)[0] for _ in range(2))
    detail = f"{first:.3g} s − {second:.3g} s"
    yield at_most("The first `train` − the second, 200 rows", detail, first - second, 3, " s")


def labelling():
    """What follows an answer on the page, with 200 labels among 20,000 posts."""
    truth = pd.read_csv(posts(20_000))
    docs = saved("unlabelled", truth.assign(label=""))
    classes = dict.fromkeys(sorted(set(truth.label)), "")
    for named in (None, list(classes)):
        collection = Collection(docs, Reading(), Learning(classes=named))
        rows = collection.rows
        labelled, others = rows[: scaled(200)], rows[scaled(200) :]
        labels = {
            x: frozenset([truth.label[int(collection.documents[x].name) - 1]]) for x in labelled
        }
        choosing = partial(collection.choose, 25, others, labels, classes, labels)
        for what, step in (
            ("Choosing", choosing),
            ("Refitting", partial(collection.quick_model, labels, classes, rows)),
        ):
            step()  # it reads the archive, once
            what += " after an answer, 20,000 posts" + ", with class names" * bool(named)
            yield at_most(what, "", seconds(step, repeats=2), 1, " s")


def topic_page():
    page = OUT.with_suffix(".html")
    whole_process(*COMMAND, "cluster", posts(100_000), "-k", 20, "--out", OUT, "--html", page)
    with BROWSERS["chromium"]() as browser:
        opening = seconds(browser.get, page.as_uri())
        assert browser.find_elements("css selector", "article")
    detail = f"{mebibytes(page):.0f} MiB"
    yield at_most("The page of 100,000 posts opens", detail, opening, 2, " s")


def growth():
    files = {n: posts(n) for n in (200_000, 20_000, 2_000)}
    # After each command come the larger size and its GiB. FILE stands for so many posts.
    calls = [
        ("train", 200_000, 2.5, FILE, "--folds", 0, "--out", MODEL),
        ("predict", 200_000, 4, MODEL, FILE, "--out", OUT),
        ("classify", 200_000, 2, FILE, FILE, "--out", OUT),
        ("cluster", 200_000, 4, FILE, "-k", 20, "--out", OUT),
        ("similar", 200_000, 4, FILE, "hockey"),
        ("audit", 20_000, 4, FILE, "--out", OUT),
        ("run", 20_000, 4, FILE, "--runs", 1, "--out", OUT.parent / "results"),
    ]
    for command, n, most_memory, *arguments in calls:
        (large, peak), (small, _) = (
            whole_process(*COMMAND, command, *(files[size] if x is FILE else x for x in arguments))
            for size in (n, n // 10)
        )
        yield ratio(f"`{command}`, {n:,} / {n // 10:,} posts", large, small, 12)
        yield at_most("The same, peak memory", "", peak, most_memory, " GiB")
