"""The default path, in which an encoder teaches a student: its speed, and what that costs."""

from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from chisim_cli.files.storage import CONFIGS
from tests.benchmarks.documents import MODEL, OUT, RIVAL, RIVAL_MODEL, fastest, half, ratio, saved
from tests.benchmarks.measuring import at_most, not_measured, speedup, whole_process
from tests.benchmarks.sizes import corpus, each_of, scaled
from tests.helpers import COMMAND, ENCODER

MULTILINGUAL = "paraphrase-multilingual-MiniLM-L12-v2"


def news_items(split, n):
    """Distinct ones, each of which is the first 30 to 50 words of one of R8's stories."""
    rows = corpus("r8").query("split == @split")
    items = pd.concat(
        rows.assign(text=[" ".join(text.split()[:length]) for text in rows.text])
        for length in range(30, 51)
    )
    return items.drop_duplicates("text")[: scaled(n)]


def _with_and_without_student(train, new):
    """Yield the seconds and the accuracy of `predict`, with a student and then without."""
    truth = pd.read_csv(new).label
    for cascade in ("yes", "no"):
        setting = "--set", f"methods.chisim-text.cascade={cascade}"
        whole_process(*COMMAND, "train", train, "--out", MODEL, "--encoder", ENCODER, *setting)
        time = whole_process(*COMMAND, "predict", MODEL, new, "--out", OUT)[0]
        yield time, 100 * (pd.read_csv(OUT).label == truth).mean()


def _cost(what, with_student, without):
    detail = (
        f"{without[1]:.1f} − {with_student[1]:.1f}, {without[0] / with_student[0]:.1f}× as fast"
    )
    return at_most(f"What the student costs, {what}", detail, without[1] - with_student[1], 0.5, "")


def student(size=20_000):
    """`predict` on `size` new texts. Each process starts with an empty cache."""
    archive = news_items("train", 4500).sample(frac=1, random_state=0)
    few = archive[: scaled(200)]
    partly = saved("partly", archive.assign(label=[*few.label, *[""] * (len(archive) - len(few))]))
    new = saved("new", news_items("test", size))
    ours, without = _with_and_without_student(partly, new)
    whole_process(*RIVAL, "svm_train", saved("few", few), RIVAL_MODEL)
    theirs = fastest(*RIVAL, "svm_predict", RIVAL_MODEL, new, OUT)
    yield ratio("`predict`, news items, 200 labels / TF-IDF and LinearSVC", ours[0], theirs, 8)
    yield _cost("news items", ours, without)

    test = corpus("banking77").query("split == 'test'")
    rows = test.sample(scaled(size), replace=True, random_state=0)
    new = saved("new", rows.assign(text=[f"{x} ({n})" for n, x in enumerate(rows.text)]))
    train = half("train", "banking77")
    ours, without = _with_and_without_student(train, new)
    yield _cost("BANKING77", ours, without)
    what = "`predict` on BANKING77: sentence-transformers / chisim"
    if find_spec("sentence_transformers"):  # which needs PyTorch, and so is in no extra
        whole_process(*RIVAL, "sentence_train", train, RIVAL_MODEL)
        theirs = whole_process(*RIVAL, "sentence_predict", RIVAL_MODEL, new, OUT)[0]
        yield speedup(what, theirs, ours[0], 20)
    else:
        yield not_measured(what, f"{ours[0]:.3g} s", "sentence_transformers")


def large_archive(size=100_000):
    """`train --classes` on `size` stretches of 40 words, with each of the default encoders."""
    words = " ".join([*corpus("modapte").text, *corpus("20ng").text]).split()
    items = [" ".join(words[start : start + 40]) for start in range(0, 40 * scaled(size), 40)]
    archive = saved("archive", pd.DataFrame({"text": items, "label": ""}))
    options = "--classes", Path(CONFIGS, "classes", "r8.txt"), "--out", MODEL
    for encoder in each_of(ENCODER, MULTILINGUAL):
        time, peak = whole_process(*COMMAND, "train", archive, *options, "--encoder", encoder)
        what = f"`train --classes`, {size:,} texts of 40 words, {encoder}"
        yield at_most(what, f"{peak:.2g} GiB", time, 180, " s")
