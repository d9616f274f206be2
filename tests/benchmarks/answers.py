"""Ranked labels, "none of these" and class shares, on the corpora's standard splits."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from chisim_cli import TextClassifier
from chisim_cli.analysis.scores import ranking_scores
from chisim_cli.base.arrays import best_first, label_matrix
from chisim_cli.jobs.predict import AnswerOptions, ModelLabeller
from tests.benchmarks import rivals
from tests.benchmarks.documents import OUT
from tests.benchmarks.measuring import at_least, at_most, met, not_measured
from tests.benchmarks.quality import fitted, halves
from tests.benchmarks.sizes import repeated, scaled


def ranking():
    """fastText gets the best of four settings for each score, picked on the test part."""
    for name in ("modapte", "ohsumed-multilabel"):
        train, test = halves(name)
        model = fitted(name)
        classes = model.classes_.tolist()
        truth = label_matrix(list(test.label), classes)
        ours = ranking_scores(truth, best_first(model.decision_function(test.text), 5))
        found = []
        if find_spec("fasttext"):
            found = rivals.fasttext_rankings(train, test, classes, Path(OUT))
        theirs = [ranking_scores(truth, np.array(one)) for one in found]
        for metric, value in ours.items():
            what = f"{metric}, {name} / fastText"
            if not theirs:
                yield not_measured(what, f"{100 * value:.1f}", "fasttext")
                continue
            best = max(scores[metric] for scores in theirs)
            detail = f"{100 * value:.1f} / {100 * best:.1f}"
            yield at_least(what, detail, value / best, 1, "×")


def none():
    """A random quarter of the classes is left out of training, in each of three draws."""
    for name in ("20ng", "banking77"):
        train, test = halves(name)
        classes = np.unique(train.label)
        caught, given_up = [], []
        for seed in range(repeated(3)):
            unseen = np.random.default_rng(seed).choice(classes, len(classes) // 4, replace=False)
            known = train[~train.label.isin(unseen)]
            model = TextClassifier().fit(known.text, known.label).model_
            labeller = ModelLabeller(model, AnswerOptions(allow_none=True, no_reasons=True))
            is_none = np.array(labeller.answer(list(test.text))["label"]) == ""
            caught.append(is_none[test.label.isin(unseen)].mean())
            given_up.append(is_none[~test.label.isin(unseen)].mean())
        what = f"`--allow-none` catches unseen classes, {name}"
        yield at_least(what, "", 100 * np.mean(caught), 75, "%")
        yield at_most("It gives up of the others", "", 100 * np.mean(given_up), 10, "%")


def shares():
    """200 samples of 1,000 test documents, with mixes of classes from a flat Dirichlet."""
    ratios = []
    for name in ("r8", "ohsumed-single", "20ng", "banking77"):
        model, test = fitted(name).model_, halves(name)[1]
        estimator = model.quantifier()
        _, probabilities, given = model.decisions(test.text)
        members = [np.flatnonzero(test.label == label) for label in model.classes]
        rng = np.random.default_rng(0)
        ours, counting, covered = [], [], []
        for mix in rng.dirichlet(np.ones(len(members)), scaled(200)):
            sizes = rng.multinomial(1000, mix)
            rows = np.concatenate(list(map(rng.choice, members, sizes)))
            truth = sizes / 1000
            share, low, high = estimator.shares(
                1000, probabilities[rows].mean(axis=0), given[rows].mean(axis=0)
            )
            ours.append(np.abs(share - truth).mean())
            counting.append(np.abs(given[rows].mean(axis=0) - truth).mean())
            covered.append((low <= truth + 1e-6) & (truth <= high))
        ratios.append(np.mean(ours) / np.mean(counting))
        detail = f"{100 * np.mean(ours):.2f} / {100 * np.mean(counting):.2f} points"
        yield at_most(f"`count`'s error / counting's, {name}", detail, ratios[-1], 1, "×")
        coverage = np.mean(covered)
        yield [
            "Its intervals cover",
            "",
            f"{coverage:.1%}",
            "90 to 98%",
            met(0.9 <= coverage <= 0.98),
        ]
    yield at_most("The mean of those ratios", "", np.mean(ratios), 0.5, "×")
