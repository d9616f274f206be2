"""What `train`, `evaluate` and `count` make of the column `drawn`."""

import random
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import chisim_cli
from chisim_cli import TextClassifier
from chisim_cli.classifier.cross_fitting import dependence_in
from chisim_cli.files.class_files import classes_in
from tests.helpers import EXAMPLE, ROOT, as_csv, records, require_corpus, subjects, write
from tests.jobs.test_estimate import expected, made_up

HEADER = ("text", "label", "drawn", "desk")
TEXTS, _lists = subjects(200)
ROWS = random.Random(0).sample([(x, y) for x, [y] in zip(TEXTS, _lists, strict=True)], 600)
ROWS = [row for number, row in enumerate(ROWS) if row[1] != "bike" or number % 2]
TRUE_SHARES = {x: np.mean([label == x for _, label in ROWS]) for x in ("bike", "bread", "sky")}


def archive(n_random=100, n_chosen=0, drawn="random", name="a.csv"):
    """The chosen rows are the hardest there can be: their labels have nothing to do with them."""
    rng = random.Random(0)
    rows = [
        (text, *((label, drawn) if number < n_random else ("", "")), "ab"[number % 2])
        for number, (text, label) in enumerate(ROWS)
    ]
    rows += [(made_up(rng, 9), rng.choice([*TRUE_SHARES]), "Chosen", "a") for _ in range(n_chosen)]
    return write(name, as_csv(rows, HEADER))


def shares_of(output, group=""):
    rows = [row for row in records(output) if row["group"] == group]
    return {row["label"]: [float(row[x]) for x in ("low", "share", "high")] for row in rows}


def test_trains_accuracy_is_that_of_the_random_rows_and_it_learns_from_all(chisim):
    output = chisim("train", archive(40, n_chosen=160), "--out", "m").stdout
    assert expected(output) > 95 and "on 40 documents drawn at random" in output
    assert TextClassifier.load("m").model_.memory.n_labelled == 200
    paragraph = " ".join(chisim("evaluate", "m").stdout.split())
    assert "200 labelled texts (40 drawn at random, 160 chosen by active learning)" in paragraph
    assert f"accuracy was {expected(output):.1f}% (95% interval" in paragraph


@pytest.mark.parametrize(
    ("draws", "share"), [([""], 1 / 5), (["random"], 1 / 10), (["random", "chosen"], 1 / 20)]
)
@pytest.mark.parametrize("noise", [0.2, 1])
def test_the_accuracys_upper_end_allows_for_the_held_out_texts(chisim, draws, share, noise):
    rng = random.Random(0)
    labels = [rng.choice([*TRUE_SHARES]) if rng.random() < noise else x for _, x in ROWS]
    rows = [
        (text, x, how, "") for (text, _), x, how in zip(ROWS, labels, draws * 100, strict=False)
    ]
    data = write("d.csv", as_csv(rows, HEADER))
    outputs = [chisim("train", data, "--out", "m").stdout]
    if "random" in draws:
        outputs.append(chisim("evaluate", "m", data, "--format", "text").stdout)
    score = TextClassifier.load("m").model_.provenance.score
    low, high = stats.binomtest(round(100 * score.value), 100).proportion_ci(method="wilson")
    commonest = max(Counter(x for _, x, how, _ in rows if how != "chosen").values()) / 100
    by_mistakes = 1 - (1 - high) * (1 - share)
    by_lead = commonest + (high - commonest) / (1 - share)
    assert (by_lead < by_mistakes) == (noise == 1)
    assert score[1:3] == pytest.approx((low, np.clip(by_lead, high, by_mistakes)), abs=1e-3)
    for output in outputs:
        assert f"{100 * score.low:.1f} to {100 * score.high:.1f}" in output
        assert "The upper end is raised" in " ".join(output.split())
    assert f"models lacked {share:.0%} of" in " ".join(chisim("evaluate", "m").stdout.split())


def in_families(seed):
    """Return a file with a sample, and the true share of x. Save a model of the sample as `m`.

    A family's texts are alike enough to predict each other, but are no near-copies.
    """
    rng = random.Random(0)
    families = [(made_up(rng, 7), rng.choice("xy")) for _ in range(50)]
    whole = pd.DataFrame(
        [(f"{words} {made_up(rng, 4)}", label) for words, label in families * 12],
        columns=["text", "label"],
    )
    sample = whole.sample(80, random_state=seed).assign(drawn="random")
    TextClassifier(encoder=None).fit(sample.text, sample.label, drawn=sample.drawn).save("m")
    return sample.reindex(whole.index).assign(text=whole.text), (whole.label == "x").mean()


@pytest.mark.slow
def test_a_models_intervals_cover_where_texts_come_in_families():
    errors = []
    for seed in range(40):
        rows, truth = in_families(seed)
        _, share, low, high = chisim_cli.count("m", rows).iloc[0, 2:]
        errors.append((share - truth) / ((high - low) / 2 / 1.96))
    assert 0.85 < np.sqrt(np.mean(np.square(errors))) < 1.1  # in standard errors


def test_the_dependence_is_of_the_learned_labels_in_any_spelling(monkeypatch):
    rows, _ = in_families(seed=1)
    respelled = rows.assign(label=rows.label.where(rows.index % 2 == 0, rows.label.str.upper()))
    reworded = rows.assign(text=rows.text + " again")
    found, of_respelled, of_reworded = (
        chisim_cli.count("m", x) for x in (rows, respelled, reworded)
    )
    pd.testing.assert_frame_equal(found, of_respelled)
    monkeypatch.setattr("chisim_cli.jobs.count.dependence_in", lambda *_: 0.0)
    assert chisim_cli.count("m", rows).low[0] > found.low[0] + 0.01
    pd.testing.assert_frame_equal(chisim_cli.count("m", reworded), of_reworded)


@pytest.mark.parametrize("texts", [["sky", "?"], ["a", "a", "b"], ["sky", "bread", "bike"], []])
def test_the_dependence_of_a_tiny_sample_is_a_number(texts):
    model = TextClassifier(encoder=None).fit(TEXTS[::20], [x for [x] in _lists[::20]]).model_
    labels = np.eye(3, dtype=bool)[: len(texts)]
    assert 0 <= dependence_in(model, texts, labels) < np.inf


def test_chosen_rows_alone_give_no_figure(chisim):
    result = chisim("train", archive(60, drawn="chosen"), "--out", "m")
    assert "What to expect" not in result.stdout and "No accuracy can be given" in result.stderr
    assert "accuracy is unknown" in " ".join(chisim("evaluate", "m").stdout.split())
    assert (
        "was chosen" in chisim("train", "a.csv", "--out", "m", "--random-sample", status=2).stderr
    )


def test_a_random_text_that_is_alone_in_its_class_counts_as_a_mistake(chisim):
    path = archive(30)
    write(path, path.read_text() + "".join(f"only {x} here,{x},random,a\n" for x in "pqrstuvwxy"))
    output = chisim("train", path, "--out", "m").stdout
    assert "on 40 documents" in output and expected(output) <= 75


def test_evaluate_scores_the_random_rows_as_the_folds_did(chisim):
    rng = random.Random(0)
    rows = [(made_up(rng, 9), rng.choice("xy"), how, "") for how in ["random", "chosen"] * 60]
    data = write("d.csv", as_csv(rows, HEADER))
    promised = expected(chisim("train", data, "--out", "m").stdout)
    whole, *_ = records(chisim("evaluate", "m", data).stdout)
    assert whole["documents"] == "60" and 100 * float(whole["f1"]) == pytest.approx(
        promised, abs=0.1
    )
    assert promised < 70


@pytest.mark.parametrize("model", ["of the sample", "that mixes the classes up", "that lacks one"])
def test_shares_are_right_whatever_the_model(chisim, model):
    swapped = {"sky": "bread", "bread": "bike", "bike": "sky"}
    learned = {
        "of the sample": archive(),
        "that mixes the classes up": write(
            "b.csv", as_csv((f"{x} so", swapped[y]) for x, y in ROWS)
        ),
        "that lacks one": write("c.csv", as_csv((f"{x} so", y) for x, y in ROWS if y != "bike")),
    }[model]
    chisim("train", learned, "--out", "m", "--folds", 0)
    result = chisim("count", "m", "a.csv")
    found = shares_of(result.stdout)
    for name, (low, _, high) in found.items():
        assert low <= TRUE_SHARES[name] <= high
        in_sample = sum(label == name for _, label in ROWS[:100])
        own_low, own_high = stats.binomtest(in_sample, 100).proportion_ci(method="wilson")
        assert high - low < (0.5 if model == "of the sample" else 1) * (own_high - own_low)
    assert len(found) == 3 and sum(share for _, share, _ in found.values()) == pytest.approx(
        1, abs=1e-3
    )
    assert "from 100 random labels and the predictions" in result.stderr
    assert "documents of a.csv" in " ".join(result.stderr.split())


def test_the_option_says_what_the_column_does(chisim):
    chisim("train", archive(), "--out", "m")
    archive(drawn="", name="plain.csv")
    chisim("train", "plain.csv", "--out", "n", "--random-sample")
    by_column = chisim("count", "m", "a.csv", "--by", "desk").stdout
    assert chisim("count", "n", "plain.csv", "--by", "desk", "--random-sample").stdout == by_column
    assert "adjusted count" in chisim("count", "n", "plain.csv").stderr
    assert chisim_cli.count("n", "plain.csv", random_sample=True).attrs["methods"].count("PPI++")


def test_a_group_without_a_random_label_promises_nothing(chisim):
    path = archive()
    write(path, path.read_text() + f"{TEXTS[0]} again,,,c\n" * 5)
    chisim("train", path, "--out", "m")
    result = chisim("count", "m", path, "--by", "desk")
    assert {(low, high) for low, _, high in shares_of(result.stdout, "c").values()} == {(0, 1)}
    assert "1 group(s) have no random label" in result.stderr
    assert max(high - low for low, _, high in shares_of(result.stdout, "a").values()) < 0.25


def test_more_labels_are_asked_for_while_any_group_has_none(chisim):
    path = archive(len(ROWS))
    write(path, path.read_text() + f"{TEXTS[0]} again,,,c\n")
    chisim("train", path, "--out", "m")
    advice = chisim("count", "m", path, "--by", "desk").stderr
    assert "Some groups need random labels" in advice
    assert "No more are needed" not in advice and "About 0" not in advice


def test_labels_from_before_the_draw_count_as_they_are(chisim):
    path = archive(len(ROWS))
    write(path, path.read_text() + "".join(f"comet {n},sky,,a\n" for n in range(len(ROWS))))
    chisim("train", path, "--out", "m", "--folds", 0)
    result = chisim("count", "m", path)
    assert shares_of(result.stdout)["bread"] == [round(TRUE_SHARES["bread"] / 2, 4)] * 3
    assert "No more are needed" in result.stderr


def test_a_model_that_held_nothing_out_is_left_out_of_it(chisim):
    TextClassifier(calibration_folds=0).fit(*zip(*ROWS[:100], strict=True)).save("m")
    result = chisim("count", "m", archive())
    assert "100 random labels alone" in result.stderr and re.search(
        r"About \d+ more", result.stderr
    )
    assert shares_of(result.stdout)["sky"][1] == sum(y == "sky" for _, y in ROWS[:100]) / 100


def test_a_users_own_column_drawn_means_nothing(chisim):
    output = chisim("train", archive(drawn="by Ann"), "--out", "m").stdout
    assert "on 100 documents, each" in output


def test_few_documents_promise_no_high_precision(chisim):
    output = chisim("train", archive(100), "--out", "m").stdout
    assert re.search(r"^95% +100.0 +[\d.]+ +100 of 100", output, re.M)
    assert re.search(r"^99% +0.0 +too few labels", output, re.M)
    assert "Promising 99% takes at least 299 held-out documents without a mistake" in output
    copies = write("copies.csv", as_csv(ROWS[:20] * 20))
    assert re.search(r"^90% +0.0", chisim("evaluate", "m", copies).stderr, re.M)


def test_training_texts_do_not_count_towards_accepting_unread(chisim):
    chisim("train", write("seen.csv", as_csv(ROWS[:200])), "--out", "m", "--folds", 0)
    output = chisim("evaluate", "m", write("more.csv", as_csv(ROWS[:240]))).stderr
    assert re.search(r"^90% +100.0 +[\d.]+ +40 of 40", output, re.M)
    assert re.search(r"^95% +0.0 +too few", output, re.M)


def test_the_majority_baseline_is_never_below_chance(chisim):
    rng = random.Random(0)
    rows = [(made_up(rng, 9), "xy"[number % 2]) for number in range(52)]
    output = chisim("train", write("d.csv", as_csv(rows)), "--out", "m").stdout
    assert re.search(r"^majority class +50.0 ", output, re.M)


def test_accuracy_weighs_each_label_by_its_chance(chisim):
    chisim("train", write("seen.csv", as_csv(ROWS[:200])), "--out", "m", "--folds", 0)
    right = [(text, label, "random", "0,9") for text, label in ROWS[200:290]]
    wrong = [(text, "other", "random", "10%") for text, _ in ROWS[290:300]]
    data = write("d.csv", as_csv(right + wrong, ["text", "label", "drawn", "chance"]))
    assert records(chisim("evaluate", "m", data).stdout)[0]["recall"] == "0.5"
    write(data, data.read_text() + "the moon,sky,random,often\n")
    assert "'often' under `chance`" in chisim("evaluate", "m", data, status=2).stderr


def test_classes_without_test_documents_have_no_score(chisim):
    chisim("train", EXAMPLE, "--out", "m", "--folds", 0)
    rows = [("Knead the dough and flour the tin.", "baking")] * 9 + [("Oil the chain.", "baking")]
    result = chisim("evaluate", "m", write("new.csv", as_csv(rows)))
    assert [row["label"] for row in records(result.stdout)] == ["", "baking"]
    assert re.search(r"^m +90.0 +94.7", result.stderr, re.M)


def test_confidence_is_true_on_the_archive_whose_guesses_it_learned():
    require_corpus("ohsumed")
    rows = chisim_cli.load("ohsumed-single").sample(2000, random_state=0, ignore_index=True)
    classes = classes_in(ROOT / "configs/classes/ohsumed.txt")
    model = TextClassifier(classes=classes).fit(rows.text[:300], rows.label[:300], rows.text[300:])
    rest = rows[300:]
    confidence = model.predict_proba(rest.text)
    assert confidence.max(axis=1).mean() == pytest.approx(
        model.score(rest.text, rest.label), abs=0.04
    )
    given = model.predict(rest.text)
    is_rare = np.isin(given, model.classes_[model.model_.calibration.rare])
    assert (is_rare | (model.classes_[confidence.argmax(axis=1)] == given)).mean() > 0.99
