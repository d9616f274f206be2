"""`count`, and the columns and dates that it goes by."""

from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest

import chisim_cli
from chisim_cli.base.errors import ChisimError
from chisim_cli.jobs.subsets import By, ShareTable, Subsets
from chisim_cli.pages import share_plot
from tests.helpers import EXAMPLE, ROOT, as_csv, records, subjects, write

RELEASED = ROOT / "tests" / "released" / "v2" / "models"


def test_many_moments_are_counted_by_their_days(chisim, archive, monkeypatch):
    texts, _ = subjects(20, seed=1)
    moments = [f"{13 + i % 3}/2/2024 10:{i:02}" for i in range(60)]
    write("new.csv", as_csv(zip(texts, moments, strict=True), ["text", "when"]))
    whole = chisim("count", "model", "new.csv", "--by", "when").stdout
    monkeypatch.setattr("chisim_cli.jobs.tallies.MOST_SUBSETS", 5)
    monkeypatch.setattr("chisim_cli.base.strings._BATCH_CHARACTERS", 3000)
    assert chisim("count", "model", "new.csv", "--by", "when").stdout == whole
    assert len(records(whole)) == 3 * 3


def test_many_dates_keep_their_month_first(chisim, archive, monkeypatch):
    texts, _ = subjects(20, seed=1)
    days = [f"2/{1 + i % 20}/2024" for i in range(60)]
    write("new.csv", as_csv(zip(texts, days, strict=True), ["text", "when"]))
    monkeypatch.setattr("chisim_cli.jobs.tallies.MOST_SUBSETS", 5)
    rows = records(chisim("count", "model", "new.csv", "--by", "when", "--per", "month").stdout)
    assert {row["group"] for row in rows} == {"2024-02"}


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
    assert "plain counts" not in result.stderr
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("per", "days", "runs"),
    [
        (
            "month",
            ["2024-01-09", "2024-02-01", "2024-04-30", "2024-06-01", "2024-07-31"],
            [2, 1, 2],
        ),
        ("week", ["2024-12-23", "2024-12-30", "2025-01-13"], [2, 1]),
        ("year", ["2023-01-01", "2024-01-01", "2025-01-01", "2027-01-01"], [3, 1]),
    ],
)
def test_a_plot_draws_no_line_through_a_period_without_documents(per, days, runs, monkeypatch):
    figures = []
    monkeypatch.setattr(share_plot, "figure_bytes", lambda x, _: figures.append(x) or b"")
    subsets = Subsets.of([(day,) for day in days], By(columns=("date",), per=per))
    table = ShareTable.plain(subsets, ["sky"], np.ones((len(days), 1), bool))
    share_plot.write_share_plot(Path("a.png"), table)
    assert [len(line.get_xdata()) for line in figures[0].axes[0].lines] == runs


def test_count_by_another_column_and_from_python(chisim, archive):
    rows = records(chisim("count", "model", "new.csv", "--by", 3, "--plot", "a.svg").stdout)
    assert {row["group"] for row in rows} == {"'=Web", "post"}
    whole = chisim_cli.count("model", "new.csv")
    assert whole.share.tolist() == pytest.approx([1 / 41, 20 / 41, 20 / 41], abs=0.01)


def test_two_columns_are_crossed(chisim, archive):
    result = chisim("count", "model", "new.csv", "--by", "via", "--by", "date", "--per", "month")
    sizes = {(x["group"], x["label"]): int(x["documents"]) for x in records(result.stdout)}
    expected = {("'=Web;2024-01", "sky"): 20, ("'=Web;2024-02", "bread"): 20}
    assert {key: n for key, n in sizes.items() if n} == expected | {("post;(empty)", "bike"): 1}
    crossed = chisim_cli.count("model", "new.csv", by=["date", "via"], per="year")
    assert crossed.group.unique().tolist() == ["2024;=Web", "(empty);post"]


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


def test_the_intervals_allow_for_texts_from_another_field_in_their_own_group(chisim, archive):
    familiar = [(text, "familiar") for text in subjects(20, seed=1)[0]]
    foreign = [(row["text"], "foreign") for row in records(EXAMPLE.read_text())]
    write("mixed.csv", as_csv(familiar + foreign, ["text", "source"]))
    result = chisim("count", "model", "mixed.csv", "--by", "source")
    assert "whatever classes those might have" in " ".join(result.stderr.split())
    for row in records(result.stdout):
        low, high = float(row["low"]), float(row["high"])
        # No foreign text is of any of the model's classes, and a third of the others of each.
        assert low == 0 if row["group"] == "foreign" else 0.2 < low < 1 / 3 < high < 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("new.csv", "named twice"),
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
    return list(
        Subsets.of([(x,) for x in cells], By(columns=("when",), per=per, date_order=order)).rows
    )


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
