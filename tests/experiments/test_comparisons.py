"""The numbers behind a table's marks, its caption, and its plots."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import chisim_cli
from chisim_cli.experiments.results.record import read_record
from chisim_cli.experiments.tables.plots import sweep_curves
from tests.helpers import config, records

METHODS = (
    "{nb: naive_bayes, knn: cosine_knn, weak: {algorithm: chisim, n_iter: 0, label_weight: 0}}"
)
SWEEP = "protocol: {runs: 3}\ngrid: {preprocessing.select.top: [20, 500]}"


def test_each_pair_has_its_difference_interval_and_p():
    results = chisim_cli.run(config(METHODS, SWEEP), out="out", jobs=1)
    pairs = results.comparisons
    assert len(pairs) == 6
    assert records(pairs.to_csv(index=False)) == records(
        Path("out/mine/comparisons.csv").read_text()
    )
    scores = results.scores.query("metric == 'accuracy'")
    runs = scores[scores["preprocessing.select.top"] == "20"].groupby("method").value.agg(list)
    differences = np.subtract(runs["nb"], runs["knn"])
    error = differences.std(ddof=1) * np.sqrt(1 / 3 + 1)
    first = pairs.iloc[0]
    assert (first.method, first.other) == ("nb", "knn")
    assert first.difference == pytest.approx(differences.mean())
    expected = stats.t.interval(0.95, 2, differences.mean(), error)
    assert (first.low, first.high) == pytest.approx(expected, abs=1e-5)
    assert first.p == pytest.approx(2 * stats.t.sf(abs(differences.mean()) / error, 2), rel=1e-3)
    assert (pairs.p_holm >= pairs.p).all()
    assert set(results.summary["preprocessing.select.top"]) == {"20", "500"}


def test_a_weak_design_says_so_and_what_would_do_better(chisim):
    result = chisim("run", config(METHODS))
    assert "too weak to show a gap" in result.stderr and "split: kfold" in result.stderr
    assert "too weak" not in result.stdout + Path("results/mine/table.tex").read_text()
    assert "too weak" not in chisim("run", config("{a: cosine_knn, b: cosine_knn}")).stderr


def test_a_caption_names_what_was_set(chisim):
    output = chisim("run", config(), "--set", "preprocessing.select.top=50").stdout
    assert output.startswith("mine, with preprocessing.select.top=50\n")
    [folder] = Path("results").iterdir()
    chisim("report", folder)
    assert r"\caption{mine, with preprocessing.select.top=50}" in (folder / "table.tex").read_text()
    assert chisim("run", config(), "--set", "protocol.runs=3").stdout.startswith("mine\n")


def test_plots_are_in_the_tables_units_and_in_any_format(chisim):
    chisim("run", config(more=SWEEP), "--plot-format", "pdf", "--plot-format", "svg")
    assert Path("results/mine/curve.pdf").read_bytes().startswith(b"%PDF")
    assert "accuracy in percent" in Path("results/mine/curve.svg").read_text()
    record = read_record(Path("results/mine"))
    plotted = sweep_curves(record).axes[0].lines[0].get_ydata()
    means = [np.mean(point.scores["cosine"]["accuracy"]) for point in record.points]
    assert plotted == pytest.approx(100 * np.array(means))
