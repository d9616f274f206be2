"""`count`, and the columns and dates that it goes by."""

from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

import chisim_cli
from chisim_cli.analysis import quantification as shares
from chisim_cli.classifier.calibration import calibrate
from chisim_cli.errors import ChisimError
from chisim_cli.jobs.answers.subsets import By, Subsets
from chisim_cli.label_matrices import one_hot
from tests.helpers import EXAMPLE, ROOT, as_csv, records, subjects, write

RELEASED = ROOT / "tests" / "released" / "v2" / "models"


def noisy_margins(labels, rng):
    return labels - 0.5 + rng.normal(0, 0.5, labels.shape)


def estimator_of(labels, rng, multilabel):
    margins = noisy_margins(labels, rng)
    calibration = calibrate(margins, labels, multilabel)
    return shares.Quantifier(shares.HeldOutMargins.of(margins, labels), calibration), calibration


def test_em_finds_the_shares_of_highest_likelihood():
    rng = np.random.default_rng(0)
    labels = one_hot(rng.choice(3, 300, p=[0.7, 0.2, 0.1]), 3)
    probabilities = softmax(4 * noisy_margins(labels, rng), axis=1)
    factors = np.array([1.0, 2.0, 0.5])
    best = minimize(lambda x: -np.log(probabilities * factors @ softmax(x)).sum(), np.zeros(3))
    found = shares.most_likely_shares(probabilities, factors[:, None], np.ones((300, 1)))
    np.testing.assert_allclose(found[:, 0], softmax(best.x), atol=1e-3)


def test_the_held_out_documents_get_their_own_shares():
    rng = np.random.default_rng(0)
    labels = one_hot(rng.choice(3, 2000, p=[0.7, 0.2, 0.1]), 3)
    probabilities = softmax(3 * noisy_margins(labels, rng) + [0, 0, 1], axis=1)
    once = np.ones((2000, 1))
    factors = shares.likelihood_factors(probabilities, labels.astype(float), once)
    found = shares.most_likely_shares(probabilities, factors, once)
    np.testing.assert_allclose(found[:, 0], labels.mean(axis=0), atol=2e-3)


@pytest.mark.parametrize("multilabel", [False, True])
def test_shares_beat_counting_and_their_intervals_cover(multilabel):
    rng = np.random.default_rng(0)

    def drawn(mix, size):
        return rng.random((size, 4)) < mix if multilabel else one_hot(rng.choice(4, size, p=mix), 4)

    errors, counting_errors, covered = [], [], []
    for mix in rng.dirichlet(np.ones(4), 20):
        estimator, calibration = estimator_of(drawn([0.55, 0.25, 0.1, 0.1], 1500), rng, multilabel)
        margins = noisy_margins(drawn(mix, 1500), rng)
        share, low, high = estimator.shares(margins)
        errors.append(np.abs(share - mix))
        counting_errors.append(np.abs(calibration.chosen(margins).mean(axis=0) - mix))
        covered.append((low <= mix) & (mix <= high))
        assert (high - low).max() < 0.35
    assert np.mean(errors) < 0.5 * np.mean(counting_errors)
    assert np.mean(covered) > 0.9


def test_a_large_sample_gets_the_interval_of_all_its_documents(monkeypatch):
    rng = np.random.default_rng(0)
    estimator, _ = estimator_of(one_hot(rng.choice(3, 3000), 3), rng, multilabel=False)
    margins = noisy_margins(one_hot(rng.choice(3, 4000, p=[0.6, 0.3, 0.1]), 3), rng)
    whole = estimator.shares(margins)
    monkeypatch.setattr(shares, "_MOST_RESAMPLED", 500)
    np.testing.assert_allclose(estimator.shares(margins), whole, atol=0.008)


@pytest.fixture
def archive(chisim):
    """A model, and a file in which January is about the sky and February about bread."""
    texts, labels = subjects()
    write("train.csv", as_csv((text, own[0]) for text, own in zip(texts, labels, strict=True)))
    chisim("train", "train.csv", "--out", "model", "--folds", 0)
    new, _ = subjects(20, seed=1)
    rows = [(text, f"{i % 20 + 1}/{i // 20 + 1}/2024", "=Web") for i, text in enumerate(new[:40])]
    write("new.csv", as_csv([*rows, (new[40], "", "post"), ("", "", "")], ["text", "Date", "via"]))


def test_count_by_month(chisim, archive):
    result = chisim(
        "count", "model", "new.csv", "--by", "date", "--per", "month", "--plot", "a.png"
    )
    rows = records(result.stdout)
    assert list(rows[0]) == ["group", "label", "documents", "share", "low", "high"]
    assert [(x["group"], x["label"], x["documents"]) for x in rows if float(x["share"]) > 0.9] == [
        ("2024-01", "sky", "20"),
        ("2024-02", "bread", "20"),
        ("(empty)", "bike", "1"),
    ]
    assert all(0 <= float(x["low"]) <= float(x["share"]) <= float(x["high"]) <= 1 for x in rows)
    assert float(rows[-1]["high"]) > 0.5  # one document says little
    assert "plain counts" not in result.stderr
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_count_by_another_column_and_from_python(chisim, archive):
    rows = records(chisim("count", "model", "new.csv", "--by", 3, "--plot", "a.svg").stdout)
    assert {row["group"] for row in rows} == {"'=Web", "post"}
    whole = chisim_cli.count("model", "new.csv")
    assert whole.share.tolist() == pytest.approx([1 / 41, 20 / 41, 20 / 41], abs=0.01)


def test_without_held_out_labels_the_counts_are_plain(chisim):
    chisim("train", write("a.txt", "\n".join(subjects()[0])), "--out", "names",
           "--classes", write("classes.txt", "comet\ndough\nwheel"))  # fmt: skip
    for model in ("names", RELEASED / "classifier.chisim", RELEASED / "clusterer.chisim"):
        result = chisim("count", model, EXAMPLE, "--plot", "a.pdf")
        assert "plain counts" in result.stderr
        for row in records(result.stdout):
            assert float(row["share"]) == pytest.approx(int(row["documents"]) / 120, abs=1e-4)


def test_texts_from_another_field_get_a_warning(chisim, archive):
    assert "unlike the training documents" in chisim("count", "model", EXAMPLE).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--per month", "need --by"),
        ("--by dat", "did you mean 'Date'"),
        ("--by via --per year", "'=Web' is not a date"),
        ("--by date --date-order mdy", "'13/1/2024' is not a date with the month first"),
        ("--plot a.gif", ".png, .pdf or .svg"),
        ("--out new.csv", "would change the input"),
    ],
)
def test_a_bad_call(chisim, archive, options, message):
    assert message in chisim("count", "model", "new.csv", *options.split(), status=2).stderr


def groups(cells, per=None, order=None):
    return list(Subsets.of(cells, By(by="when", per=per, date_order=order)).rows)


@pytest.mark.parametrize(
    "cell",
    [
        *(date(2024, 3, 25), datetime(2024, 3, 25, 23, 59), "2024-03-25", " 2024/3/25 "),
        *("2024-03-25T23:59:00-08:00", "2024-03-25 10:00:00.000Z", "20240325", 20240325),
        *("25/03/2024", "3/25/2024 4:05 PM", "25.03.24", "25. 3. 2024", "25-Mar-24"),
        *("March 25, 2024", "25th MARCH 2024", "Mon, 25 Mar 2024 23:00:00 EST"),
        *("2024年3月25日", 1711368000, "1711368000000", "45376.5"),
    ],
)
def test_a_date_as_people_write_it(cell):
    periods = [groups([cell], per) for per in ("day", "week", "month", "year")]
    assert periods == [["2024-03-25"], ["2024-W13"], ["2024-03"], ["2024"]]


def test_one_date_shows_the_order_of_the_others():
    assert groups(["01/02/2024", "13/02/2024"], "month") == ["2024-02"]
    assert groups(["01/02/2024", "01/13/2024"], "month") == ["2024-01"]
    assert groups(["01/02/2024"], "month", "mdy") == ["2024-01"]
    assert groups(["01/02/2024"], "year") == ["2024"]
    assert groups(["2024-12-30"], "week") == ["2025-W01"]
    assert groups(["Feb 1987", "1987-03", "4/1987"], "month") == ["1987-02", "1987-03", "1987-04"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "03/04/2024"], "ambiguous: it could be in 2024-02 or 2024-01"),
        (["24-03-25"], "ambiguous"),
        (["13/02/2024", "02/13/2024"], "mix day first and month first"),
        (["2024-02-30"], "not a date"),
        (["March 25"], "not a date"),
        (["123"], "not a date"),
        (["2024"], "names no month: give --per year"),
    ],
)
def test_a_doubtful_date_is_refused(cells, message):
    with pytest.raises(ChisimError, match=message):
        groups(cells, "month")


def test_without_a_period_values_are_merged_as_labels_are():
    assert groups(["10", 2, 2.0, "Web", "web", "web", None]) == ["2", "10", "web", "(empty)"]
    assert groups(["2024-03-25 10:00", "25 March 2024"]) == ["2024-03-25"]
