"""How far confidence, flags, `audit` and the chosen number of groups can be trusted.

banking77 is read from train.csv and test.csv in the folder banking77 of CHISIM_MIRROR.
"""

import os
import re
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from chisim_cli import TextClassifier, TextClusterer, load
from chisim_cli.apply.labelling import AnswerOptions, ModelLabeller
from tests.benchmarks.documents import MODEL, OUT, saved
from tests.benchmarks.measuring import at_least, at_most
from tests.helpers import COMMAND, ENCODER


@cache
def halves(name):
    if name != "banking77":
        return [rows for _, rows in sorted(load(name).groupby("split"), key=lambda x: x[0])][::-1]
    files = (Path(os.environ["CHISIM_MIRROR"], name, f"{x}.csv") for x in ("train", "test"))
    return [pd.read_csv(file).rename(columns={"category": "label"}) for file in files]


@cache
def fitted(name, encoder=None):
    return TextClassifier(encoder).fit(halves(name)[0].text, halves(name)[0].label)


def chisim(*arguments):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], check=True, capture_output=True, text=True
    ).stdout


def calibration():
    for name in ("ohsumed-single", "r52", "banking77"):
        model, test = fitted(name), halves(name)[1]
        sure, right = (
            model.predict_proba(test.text).max(axis=1),
            model.predict(test.text) == test.label.to_numpy(),
        )
        error = np.abs(np.bincount((sure * 10).astype(int).clip(0, 9), sure - right)).sum() / len(
            test
        )
        yield at_most(f"Expected calibration error, {name}", "ten bins", error, 0.03, "")

    rows = pd.concat(halves("ohsumed-single")).sample(frac=1, random_state=0)
    table = chisim("train", saved("part", rows[:5000]), "--out", MODEL)
    chisim("predict", MODEL, saved("rest", rows[5000:]), "--out", OUT)
    found = pd.read_csv(OUT).assign(right=lambda x: x.label == x.input_label)
    promised, real = float(re.search(r"chisim-text +([\d.]+)", table)[1]), 100 * found.right.mean()
    what = "`train`'s accuracy / that on a random 2,400 other abstracts"
    yield at_most(what, f"{promised} / {real:.1f}", abs(promised - real), 3, " points")
    for precision, share, cut in re.findall(r"^(\d+)% +([\d.]+) +([\d.]+)", table, re.MULTILINE):
        accepted = found[found.confidence >= float(cut)]
        real, right = 100 * len(accepted) / len(found), 100 * accepted.right.mean()
        what = f"The same, share accepted at {precision}% precision (found: {right:.1f}%)"
        yield at_most(what, f"{share} / {real:.1f}", abs(float(share) - real), 3, " points")


def audit():
    from cleanlab.rank import get_label_quality_scores

    rows, rng = halves("r8")[0], np.random.default_rng(0)
    classes, codes = np.unique(rows.label, return_inverse=True)
    changed = rng.choice(len(rows), len(rows) // 20, replace=False)
    codes[changed] = (codes[changed] + rng.integers(1, len(classes), len(changed))) % len(classes)
    chisim("audit", saved("noisy", rows.assign(label=classes[codes])), "--out", OUT)
    words = TfidfVectorizer(sublinear_tf=True).fit_transform(rows.text)
    chances = cross_val_predict(
        LogisticRegression(C=10, max_iter=500), words, codes, method="predict_proba"
    )
    ranked = pd.read_csv(OUT).document - 1, get_label_quality_scores(codes, chances).argsort()
    ours, theirs = (100 * np.isin(x[: len(changed)], changed).mean() for x in ranked)
    yield at_least("`audit`: R8's changed labels (5%) among as many top rows", "", ours, 85, "%")
    yield ["The same by cleanlab, on TF-IDF and logistic regression", "", f"{theirs:.3g}%", "", ""]


def novelty():
    def flagged(texts):
        labeller = ModelLabeller(fitted("ohsumed-single").model_, AnswerOptions())
        return 100 * np.mean([bool(flag) for flag in labeller.answer(list(texts))["flag"]])

    posts = halves("20ng")[1]
    bodies = posts[posts.label.str.match(r"comp\.|rec\.sport")].text.str.partition("\n\n")[2]
    yield at_least(
        "An Ohsumed model flags posts on sport and computers", "", flagged(bodies), 80, "%"
    )
    yield at_most(
        "The same model flags Ohsumed's test part",
        "",
        flagged(halves("ohsumed-single")[1].text),
        5,
        "%",
    )


def number():
    unrelated = (
        "comp.graphics misc.forsale rec.autos rec.motorcycles rec.sport.baseball rec.sport.hockey"
    )
    unrelated += " sci.crypt sci.med sci.space soc.religion.christian"
    unrelated += " talk.politics.guns talk.politics.mideast"
    posts, rng, found = halves("20ng")[1], np.random.default_rng(0), []
    for k in (3, 4, 5, 6, 7, 8, 9, 10, 5, 8):
        chosen = posts[posts.label.isin(rng.choice(unrelated.split(), k, replace=False))]
        found.append((k, len(TextClusterer().fit(chosen.text.str.partition("\n\n")[2]).names_)))
    near = sum(abs(k - ours) <= 2 for k, ours in found)
    detail = ", ".join(f"{ours} for {k}" for k, ours in found)
    yield at_least(
        "`cluster` without -k: draws of newsgroups with the number within 2",
        detail,
        near,
        8,
        " of 10",
    )


def encoder():
    test = halves("banking77")[1]
    plain, encoded = (
        100 * fitted("banking77", x).score(test.text, test.label) for x in (None, ENCODER)
    )
    yield at_least(
        "Accuracy on banking77 with the encoder", f"without: {plain:.1f}%", encoded, 93, "%"
    )
