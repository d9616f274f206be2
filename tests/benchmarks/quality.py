"""How far confidence, flags, `audit` and the chosen number of groups can be trusted."""

import re
from functools import cache

import numpy as np
import pandas as pd

import chisim_cli
from chisim_cli import TextClassifier, TextClusterer
from chisim_cli.jobs.predict import AnswerOptions, ModelLabeller
from tests.benchmarks.documents import MODEL, OUT, saved
from tests.benchmarks.measuring import at_least, at_most, met, output_of
from tests.benchmarks.sizes import corpus, each_of, repeated, scaled
from tests.helpers import COMMAND


@cache
def halves(name):
    return [corpus(name).query("split == @split").reset_index() for split in ("train", "test")]


@cache
def fitted(name):
    return TextClassifier().fit(halves(name)[0].text, halves(name)[0].label)


def chisim(*arguments):
    return output_of(*COMMAND, *arguments)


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
    table = chisim("train", saved("part", rows[: scaled(5000)]), "--out", MODEL)
    chisim("predict", MODEL, saved("rest", rows[scaled(5000) :]), "--out", OUT)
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
    """Each cell is for 2, 5 and 20% of 3,000 labels changed at random."""
    for name in ("r8", "20ng", "banking77"):
        train, test = halves(name)
        rows = train.sample(scaled(3000), random_state=0).reset_index()
        classes, true = np.unique(rows.label, return_inverse=True)
        precisions, gains = [], []
        for share in (0.02, 0.05, 0.2):
            rng = np.random.default_rng(0)
            shifts = rng.integers(1, len(classes), len(rows)) * (rng.random(len(rows)) < share)
            noisy = rows.assign(label=classes[(true + shifts) % len(classes)])
            listed = chisim_cli.audit(noisy[["text", "label"]])
            sure = listed[listed.suggested != ""]
            positions = sure.document.astype(int) - 1
            mended = noisy.label.to_numpy(copy=True)
            mended[positions] = sure.suggested
            before, after = (
                TextClassifier(calibration_folds=0).fit(rows.text, y).score(test.text, test.label)
                for y in (noisy.label, mended)
            )
            precisions.append(((shifts[positions] > 0).sum(), len(sure)))
            gains.append(100 * (after - before))
        detail = ", ".join(f"{right} of {n}" for right, n in precisions)
        lowest = min((100 * right / n for right, n in precisions if n), default=0)
        yield at_least(
            f"`audit`'s suggestions for rows that were changed, {name}", detail, lowest, 50, "%"
        )
        detail = ", ".join(f"{gain:+.2f}" for gain in gains)
        yield at_least("Test accuracy gained by accepting them", detail, min(gains), 0, " points")


def drift():
    """Batches of 1,000. An answer is sound if it is within 5 points, or says that it can't tell."""

    def answers(model, batches):
        model.save(MODEL)
        for batch in batches:
            rows = chisim_cli.evaluate(MODEL, list(batch.text)).set_index("property").value
            truth = (model.predict(batch.text) == batch.label.to_numpy()).mean()
            said = rows["expected accuracy"]
            yield pd.isna(said), pd.isna(said) or abs(said - truth) <= 0.05

    def row(what, found, least_sound, most_silent=1):
        silent, sound = np.mean(found, axis=0)
        is_met = met(sound >= least_sound and silent <= most_silent)
        return [
            what,
            f"can't tell: {silent:.0%}",
            f"{sound:.0%} sound",
            f"≥ {least_sound:.0%}",
            is_met,
        ]

    size = scaled(1000)
    for name in ("r8", "20ng", "ohsumed-single", "banking77"):
        rows = pd.concat(halves(name)).sample(frac=1, random_state=0)
        unseen = np.unique(rows.label)[1::5]
        is_known = ~rows.label.isin(unseen)
        known, new = rows[is_known], rows[~is_known]
        train, alike = known[: scaled(2500)], known[scaled(2500) :]
        model = TextClassifier().fit(train.text, train.label)
        batches = (alike.sample(size, random_state=seed) for seed in range(repeated(20)))
        yield row(
            f"Batches like the training data, {name}", list(answers(model, batches)), 0.95, 0.05
        )
        batches = (
            pd.concat([alike.sample(size - n, random_state=n), new.sample(n, random_state=n)])
            for n in (size * percent // 100 for percent in range(3, 33, 3))
        )
        yield row("With 3 to 30% of unseen classes", list(answers(model, batches)), 1)

    later = halves("20ng")[1]
    bodies = later.assign(text=later.text.str.partition("\n\n")[2])
    sources = [later, bodies, bodies.assign(text=bodies.text.str[:200]), halves("r8")[1]]
    batches = (source.sample(size, random_state=0) for source in sources)
    what = "Other sources: later posts, without headers, their openings, and news"
    yield row(what, list(answers(fitted("20ng"), batches)), 1)
    english, *others = (
        corpus(f"sib200-{code}") for code in ("eng", "deu", "spa", "rus", "zho", "swh")
    )
    model = TextClassifier().fit(english.text, english.label)
    yield row("Five other languages", list(answers(model, others)), 1)


def leaves():
    for part, rows in zip(("training", "test"), halves("banking77"), strict=True):
        found = len({leaf for own in TextClusterer().fit(rows.text).subgroups_ for leaf in own})
        what = f"Leaves that `cluster` finds in banking77's {part} part"
        yield [what, "", str(found), "40 to 150", met(40 <= found <= 150)]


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
    for k in each_of(3, 4, 5, 6, 7, 8, 9, 10, 5, 8):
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
