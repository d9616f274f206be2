"""What real archives add to clean corpora, and what that costs."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import chisim_cli
from chisim_cli import TextClassifier, TextClusterer
from chisim_cli.experiments.corpora.boilerplate import with_boilerplate
from chisim_cli.features.encoders.choice import pinned
from chisim_cli.files.class_files import classes_in
from chisim_cli.files.storage import CONFIGS
from tests.benchmarks.documents import MODEL
from tests.benchmarks.measuring import at_least, at_most, met
from tests.benchmarks.sizes import corpus, each_of, repeated, scaled
from tests.helpers import ENCODER

CLASSES_FILES = {"banking77": "banking77", "sib200-eng": "sib200", "emotions": "emotions"}
NEW_SIGNATURE = "Written on the move, so please forgive brevity"


def boilerplate(size=600, encoder=ENCODER):
    """`size` training texts of at most ten classes. A row shows: clean / messy / messy and kept."""
    size = scaled(size)
    for name, classes_file in each_of(*CLASSES_FILES.items()):
        rows = corpus(name).query("split == 'train'")
        rows = rows.assign(label=[own if isinstance(own, str) else own[0] for own in rows.label])
        classes = np.unique(rows.label)
        rows = rows[rows.label.isin(classes[:: -(-len(classes) // 10)])]
        rows = rows.sample(frac=1, random_state=0)
        known, new = rows[:size], rows[size : 2 * size]
        named = classes_in(CONFIGS / "classes" / f"{classes_file}.txt")
        named = {label: named[label] for label in known.label}

        clean = _scores(known, named, encoder=encoder)
        yield from _drift_rows(name, new)
        for kind in each_of("footers", "signatures", "notice"):
            messy = known.assign(text=[with_boilerplate(text, kind) for text in known.text])
            cut, kept = (
                _scores(messy, named, encoder=encoder, keep_boilerplate=keep)
                for keep in (False, True)
            )
            for what, score in clean.items():
                detail = f"{score:.1f} / {cut[what]:.1f} / {kept[what]:.1f}"
                lost = abs(score - cut[what])
                yield at_most(f"{what}, {name} with {kind}", detail, lost, 2, " points")


def _scores(rows, named, **options):
    """In percent. The model that `train` makes is left in MODEL."""
    topics = TextClusterer(len(named), depth=1, **options).fit(rows.text)
    from_names = TextClassifier(classes=named, calibration_folds=0, **options).fit(rows.text)
    try:
        chisim_cli.train(rows[["text", "label"]], MODEL, **options)
        estimate = TextClassifier.load(MODEL).model_.provenance.score.value
    except chisim_cli.ChisimError:  # a long notice can make near-copies of all the texts
        estimate = np.nan
    return {
        "Topics' adjusted Rand index": 100
        * adjusted_rand_score(rows.label, topics.strengths_.argmax(axis=1)),
        "Accuracy from names": 100 * from_names.score(rows.text, rows.label),
        "`train`'s estimate": 100 * estimate,
    }


def _drift_rows(name, rows):
    """The report on new texts, which have gained a signature since MODEL was trained."""
    signed = [f"{text}\n\n{NEW_SIGNATURE}" for text in rows.text]
    before, after = (
        chisim_cli.evaluate(MODEL, list(texts)).set_index("property").value
        for texts in (rows.text, signed)
    )
    is_named = "new repeated passages" in after
    said = after["expected accuracy"]
    passes = pd.notna(said) or pd.isna(before["expected accuracy"])
    expected = f"{100 * said:.1f}" if pd.notna(said) else "can't tell"
    truth = TextClassifier.load(MODEL).score(signed, rows.label)
    yield [
        f"Drift with a new signature, {name}: accuracy expected / true",
        f"{expected} / {100 * truth:.1f}",
        "named" if is_named else "not named",
        "named, and the gate passes",
        met(is_named and passes),
    ]


def long_texts(size=1500):
    """A logistic regression on the encoder's vectors alone, with eight labels a class.

    It is tested on `size` posts of 20 Newsgroups without their subject lines, in ten draws.
    """
    rows = corpus("20ng").assign(text=lambda x: x.text.str.partition("\n")[2])
    known = rows.query("split == 'train'").groupby("label").sample(scaled(24), random_state=0)
    new = rows.query("split == 'test'").sample(scaled(size), random_state=0)
    accuracies = []
    for encoder in (replace(pinned(ENCODER), most_pieces=1), pinned(ENCODER)):
        of_known, of_new = (encoder.vectors_of(list(x.text)) for x in (known, new))
        scores = []
        for draw in range(repeated(10)):
            few = known.reset_index().groupby("label").sample(scaled(8), random_state=draw)
            fitted = LogisticRegression(C=10).fit(of_known[few.index], few.label)
            scores.append(100 * fitted.score(of_new, new.label))
        accuracies.append(np.mean(scores))
    detail = "{:.1f} / {:.1f}".format(*accuracies)
    yield at_least("20 Newsgroups, the first piece / all pieces", detail, accuracies[1], 64, "%")


def small_classes(size=1000):
    """`size` made-up classes. Each has six keywords, and three texts with three of them each."""
    size = scaled(size)
    rng = np.random.default_rng(0)
    keywords = rng.integers(5 * size, size=(size, 6))

    def texts_of(labels):
        own = [rng.choice(keywords[label], 3, replace=False) for label in labels]
        words = np.hstack([own, rng.integers(5 * size, size=(len(labels), 6))])
        return [" ".join(f"w{word}" for word in text) for text in rng.permuted(words, axis=1)]

    labels = np.tile(np.arange(size), 3)
    texts, new = texts_of(labels), texts_of(labels)
    baseline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
    ours, theirs = (
        100 * model.fit(texts, labels).score(new, labels)
        for model in (TextClassifier(encoder=None), baseline)
    )
    what = f"{size:,} classes of three texts: TF-IDF and LinearSVC − chisim"
    yield at_most(what, f"{theirs:.1f} − {ours:.1f}", theirs - ours, 2, " points")
