"""`regress`, and `count` without a model."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import chisim_cli
from tests.helpers import compile_latex, records, subjects, write

SIZE = 900


def made_up_archive():
    """Sky is likelier in the Green party, with more likes, and later. The guesses miss that."""
    rng = np.random.default_rng(0)
    days = rng.integers(0, 1461, SIZE)
    rows = pd.DataFrame(
        {
            "party": rng.choice(["Red", "Green", "Blue"], SIZE, p=[0.5, 0.3, 0.2]),
            "likes": rng.integers(0, 40, SIZE) / 4,
            "date": (pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")).strftime("%Y-%m-%d"),
            "author": rng.integers(0, 60, SIZE),
        }
    )
    chance = 0.1 + 0.3 * (rows.party == "Green") + 0.02 * rows.likes + 0.2 * days / 1461
    is_sky = rng.random(SIZE) < chance
    texts = np.reshape(subjects(SIZE)[0], (3, SIZE))
    looks_like_sky = is_sky ^ (rng.random(SIZE) < 0.1)
    rows["text"] = np.where(looks_like_sky, texts[0], texts[1])
    rows["label"] = np.where(is_sky, "sky", "bread")
    rows["llm"] = np.where(is_sky & (rng.random(SIZE) < 0.95), "Sky.", "bread")
    return rows


WHOLE = made_up_archive()
IS_DRAWN = np.arange(SIZE) < 200
SAMPLED = WHOLE.assign(
    label=WHOLE.label.where(IS_DRAWN, ""),
    drawn=np.where(IS_DRAWN, "random", ""),
    chance=200 / SIZE,
)
ON = ["party", "likes", "date"]
FLAGS = [x for name in ON for x in ("--on", name)]


def saved(rows=SAMPLED, **options):
    rows.to_csv("a.csv", index=False, **options)
    return "a.csv"


def of_sky(rows=SAMPLED, on=ON, **options):
    found = chisim_cli.regress(rows, on, **options)
    return found[found.label == "sky"].set_index("term").drop(columns="label")


@pytest.mark.slow
@pytest.mark.parametrize("logistic", [False, True])
@pytest.mark.parametrize("group_column", [None, "author"])
def test_a_fully_labelled_file_gives_statsmodels_table(logistic, group_column):
    from statsmodels.formula.api import logit, ols

    years = pd.to_datetime(WHOLE.date).map(pd.Timestamp.toordinal) / 365.25
    rows = WHOLE.assign(sky=1 * (WHOLE.label == "sky"), years=years - years.mean())
    model = (logit if logistic else ols)("sky ~ C(party, Treatment('Red')) + likes + years", rows)
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": rows.author}}
    theirs = model.fit(**errors if group_column else {"cov_type": "HC1"})
    whole = WHOLE.assign(text=WHOLE.text.where(WHOLE.index > 0, ""))  # a label needs no text
    ours = of_sky(whole, logistic=logistic, group_column=group_column)
    assert [*ours.index] == ["(intercept)", "party=Blue", "party=Green", "likes", "date (per year)"]
    expected = np.column_stack([theirs.params, theirs.bse, theirs.conf_int(), theirs.pvalues])
    np.testing.assert_allclose(ours, expected, rtol=2e-5)


def test_the_text_and_the_guesses_each_narrow_intervals_that_hold():
    truth = of_sky(WHOLE).estimate
    found = [of_sky(WHOLE[IS_DRAWN]), of_sky(), of_sky(guess_column="llm")]
    for own in found[1:]:
        assert ((own.low < truth) & (truth < own.high)).all()
    alone, by_text, with_guesses = (own.se.sum() for own in found)
    assert by_text < 0.85 * alone and with_guesses < 0.85 * by_text


def test_count_needs_no_model(chisim):
    rows = records(chisim("count", saved(), "--by", "party", "--guess-column", "llm").stdout)
    assert len(rows) == 6
    for row in rows:
        truth = (WHOLE.label[WHOLE.party == row["group"]] == row["label"]).mean()
        assert float(row["low"]) <= truth <= float(row["high"]) < float(row["low"]) + 0.13
    shares = chisim_cli.count(SAMPLED, by="party", guess_column="llm")
    assert shares.share.tolist() == [float(row["share"]) for row in rows]
    assert "cross-fitted" in shares.attrs["methods"] and "a guess [name" in shares.attrs["methods"]
    exact = chisim_cli.count(WHOLE).iloc[1]
    assert exact.low == exact.share == exact.high == round((WHOLE.label == "sky").mean(), 4)


def test_without_any_help_the_shares_are_no_worse_than_the_samples():
    from scipy.stats import binomtest

    noise = SAMPLED.assign(text=SAMPLED.text.to_numpy()[::-1], llm=SAMPLED.llm.to_numpy()[::-1])
    found = chisim_cli.count(noise, guess_column="llm").iloc[1]
    low, high = binomtest((SAMPLED.label == "sky").sum(), 200).proportion_ci(method="wilson")
    assert found.high - found.low <= (high - low) * np.sqrt(1 - 200 / SIZE) + 0.002


def test_of_two_classes_readers_see_one_and_programs_both(chisim):
    result = chisim("regress", saved(), *FLAGS, "--plot", "a.svg")
    assert result.stdout.startswith("label,term,estimate,se,low,high,p\nbread,(intercept),")
    [green] = [
        x for x in records(result.stdout) if (x["label"], x["term"]) == ("sky", "party=Green")
    ]
    assert re.search(rf"party=Green +{100 * float(green['estimate']):.1f} ", result.stderr)
    assert "compared with party=Red" in " ".join(result.stderr.split())
    assert "linear probability model" in result.stderr
    plot = Path("a.svg").read_text()
    assert "party=Green" in plot and "sky" in plot and "bread" not in plot
    rest = saved(SAMPLED.replace({"label": {"sky": "other"}}))
    shown = chisim("count", rest, "--format", "text", "--plot", "a.svg").stdout
    assert "bread" in shown and "other" not in shown + Path("a.svg").read_text()


def test_the_latex_compiles_with_users_words_and_several_classes(chisim):
    rows = SAMPLED.replace({"party": {"Green": r"R&D_\100%"}})
    rows.loc[:40, "label"] = "$third"
    chisim("regress", saved(rows), *FLAGS, "--logistic", "--out", "t.tex", "--plot", "a.pdf")
    table = Path("t.tex").read_text()
    assert "log-odds" in table and "$<$0.001" in table and "bread" in table
    assert r"\label{tab:regression-t}" in table
    compile_latex(table)


def test_a_file_as_people_save_it_gives_the_same(chisim):
    clean = chisim("regress", saved(), *FLAGS).stdout
    rows = SAMPLED.assign(date=pd.to_datetime(SAMPLED.date).dt.strftime("%d.%m.%Y 10:30"))
    rows.loc[::9, "party"] = rows.party.str.upper() + " "
    assert chisim("regress", saved(rows, sep=";", decimal=","), *FLAGS).stdout == clean
    compact = SAMPLED.assign(date=SAMPLED.date.str.replace("-", ""))
    assert chisim("regress", saved(compact), *FLAGS).stdout == clean
    day_numbers = (pd.to_datetime(SAMPLED.date) - pd.Timestamp("1899-12-30")).dt.days
    assert chisim("regress", saved(SAMPLED.assign(date=day_numbers)), *FLAGS).stdout == clean
    is_green = SAMPLED.party == "Green"
    pd.testing.assert_frame_equal(
        *(of_sky(SAMPLED.assign(x=x), "x") for x in (is_green, 1 * is_green))
    )


@pytest.mark.parametrize("form", ["%Y-%m", "%m.%Y", "%B %Y", "%d/%m/%y"])
def test_other_dates_give_the_same_trend(form):
    in_the_sixties = pd.to_datetime(WHOLE.date) - pd.DateOffset(years=52)
    by_month = of_sky(WHOLE.assign(date=in_the_sixties.dt.strftime(form))).estimate[
        "date (per year)"
    ]
    assert by_month == pytest.approx(of_sky(WHOLE).estimate["date (per year)"], abs=0.002)


def test_rows_with_a_missing_value_are_left_out_and_counted(chisim):
    rows = WHOLE.astype({"likes": object})
    rows.loc[:9, "likes"], rows.loc[10:14, "date"], rows.loc[15:17, "party"] = "NA", "#N/A", " "
    pd.testing.assert_frame_equal(of_sky(rows), of_sky(WHOLE[18:]))
    notes = " ".join(chisim("regress", saved(rows), *FLAGS).stderr.split())
    assert "10 documents have no value of likes" in notes and "3 documents have no" in notes


def test_a_value_with_too_few_labels_gets_no_number(chisim):
    rows = SAMPLED.copy()
    rows.loc[197:220, "party"] = "Pirate"
    result = chisim("regress", saved(rows), "--on", "party")
    assert "sky,party=Pirate,,,,,\n" in result.stdout
    assert "fewer than 5 random labels for party=Pirate" in " ".join(result.stderr.split())


def test_labels_with_very_unequal_chances_can_be_too_few(chisim):
    rows = SAMPLED.copy()
    rows.loc[194:220, "party"] = "Pirate"
    assert "sky,party=Pirate,,,,,\n" not in chisim("regress", saved(rows), "--on", "party").stdout
    rows.loc[195:199, "chance"] = 0.9
    result = chisim("regress", saved(rows), "--on", "party")
    assert "sky,party=Pirate,,,,,\n" in result.stdout
    assert "party=Pirate (allowing for their unequal chances)" in " ".join(result.stderr.split())


def test_rows_without_a_group_are_left_out_and_make_no_groups(chisim):
    rows = WHOLE.assign(author=WHOLE.author.where(WHOLE.index >= 30))
    pd.testing.assert_frame_equal(*(of_sky(x, group_column="author") for x in (rows, rows[30:])))
    few = saved(SAMPLED.assign(party=SAMPLED.party.where(SAMPLED.index >= 30)))
    refusal = chisim("regress", few, "--on", "likes", "--group-column", "party", status=2).stderr
    assert "only 3 values of party" in refusal and "30 documents have no value of" in refusal


def test_a_word_that_may_mean_no_value_is_a_value_with_a_note(chisim):
    result = chisim("regress", saved(WHOLE.replace("Blue", "n/a")), "--on", "party")
    assert "sky,party=n/a,0" in result.stdout.replace("-", "")
    assert "'n/a' counts as a value" in result.stderr


def test_the_table_says_what_a_reader_could_not_guess(chisim):
    def table(rows, *options):
        call = "regress", saved(rows), "--on", "party", "--format", "text", *options
        return " ".join(chisim(*call).stdout.split())

    rows = SAMPLED.assign(label=SAMPLED.label.where(SAMPLED.index >= 20, ""))
    plain, unusual = table(SAMPLED), table(rows, "--group-column", "author")
    for words in ("clustered by author (60 groups)", "the 20 unanswered"):
        assert words in unusual and words not in plain


def test_a_copy_of_a_drawn_text_is_not_called_chosen():
    rows = SAMPLED.copy()
    rows.loc[300:302, ["label", "drawn"]] = rows.label[0], "chosen"
    rows.loc[300, "text"] = rows.text[0]
    assert " 2 labels that were chosen" in chisim_cli.regress(rows, "party").attrs["methods"]


def test_differences_share_a_scale_and_a_slope_has_its_own(chisim):
    rows = SAMPLED.assign(early=SAMPLED.date < "2021")
    chisim("regress", saved(rows), *FLAGS[:4], "--on", "early", "--plot", "a.svg")
    _, differences, slope = Path("a.svg").read_text().split('<g id="axes_')
    assert "party=Green" in differences and "early" in differences and "likes" in slope


def test_a_separated_class_gets_no_number_and_the_others_do(chisim):
    rows = SAMPLED.copy()
    rows.loc[IS_DRAWN & (rows.party != "Blue") & (rows.index % 5 == 0), "label"] = "bike"
    result = chisim("regress", saved(rows), *FLAGS, "--logistic")
    assert {x["label"] for x in records(result.stdout) if x["estimate"]} == {"bread", "sky"}
    assert "separation: on one side of party=Blue," in result.stderr


def test_chances_are_weighed_and_rows_without_one_are_told_apart(chisim):
    is_sky = WHOLE.label == "sky"
    chance = np.where(is_sky, 0.6, 0.1)
    is_drawn = np.random.default_rng(0).random(SIZE) < chance
    rows = SAMPLED.assign(
        text=SAMPLED.text.to_numpy()[::-1],
        label=WHOLE.label.where(is_drawn, ""),
        drawn=np.where(is_drawn, "random", ""),
        chance=chance,
    )
    found, truth = of_sky(rows, "party").iloc[0], of_sky(WHOLE, "party").iloc[0]
    assert found.low < truth.estimate < found.high < is_sky[is_drawn].mean()
    later = pd.concat([rows, WHOLE[:50].assign(label="")])
    assert "50 documents came after the last draw" in " ".join(
        chisim("regress", saved(later), "--on", "party").stderr.split()
    )


def test_labels_from_outside_the_draw_count_but_stand_for_no_others(chisim):
    found_by_search = ~IS_DRAWN & (WHOLE.label == "sky") & (WHOLE.party == "Blue")
    rows = SAMPLED.copy()
    rows.loc[found_by_search, ["label", "chance"]] = "sky", np.nan
    rows = rows[~(IS_DRAWN & (WHOLE.label == "sky") & (WHOLE.party == "Blue"))]
    found, truth = (of_sky(x, "party").loc["party=Blue"] for x in (rows, WHOLE.loc[rows.index]))
    assert found.estimate == pytest.approx(truth.estimate, abs=0.06)
    only_those = rows.assign(x=found_by_search[rows.index] | (rows.index > 850))
    refusal = chisim("regress", saved(only_those), "--on", "x", status=2).stderr
    assert "fewer than 5 random labels for x=1" in refusal
    later = pd.concat([SAMPLED, WHOLE[:50].assign(label=WHOLE.label.replace("bread", ""))])
    assert (
        "Draw from the others" in chisim("regress", saved(later), "--on", "party", status=2).stderr
    )


def test_the_rows_of_a_sample_alone_are_not_taken_for_the_archive():
    from scipy.stats import binomtest

    alone = SAMPLED[IS_DRAWN].drop(columns="chance")
    with_chosen = pd.concat([alone, WHOLE[WHOLE.label == "sky"].assign(drawn="chosen")])
    expected = binomtest((alone.label == "sky").sum(), 200).proportion_ci(method="wilson")
    for found in (
        chisim_cli.count(with_chosen),
        chisim_cli.count(WHOLE[IS_DRAWN], random_sample=True),
    ):
        assert (found.low[1], found.high[1]) == pytest.approx(expected, abs=1e-4)
    pd.testing.assert_frame_equal(of_sky(with_chosen), of_sky(WHOLE[IS_DRAWN]))


@pytest.mark.parametrize("row", [0, 500], ids=["labelled", "unlabelled"])
@pytest.mark.parametrize("label", ["sky", "bread"])
def test_a_far_outlier_is_not_taken_for_separation(row, label):
    rows = SAMPLED.copy()
    rows.loc[0, "label"], rows.loc[row, "likes"] = label, 1e8
    assert of_sky(rows, "likes", logistic=True).estimate.notna().all()


def test_numbers_far_from_zero_give_the_same_slope():
    far = of_sky(SAMPLED.assign(likes=SAMPLED.likes + 1.7e12), "likes")
    np.testing.assert_allclose(far[1:], of_sky(on="likes")[1:], rtol=1e-3)


def test_chosen_labels_do_not_count_and_unanswered_rows_widen_the_interval():
    usual = of_sky(on="party").iloc[0]
    chosen = SAMPLED.copy()
    chosen.loc[~IS_DRAWN & (WHOLE.label == "sky"), ["label", "drawn"]] = "sky", "chosen"
    assert of_sky(chosen, "party").estimate.iloc[0] == pytest.approx(usual.estimate, abs=0.03)
    skipped = of_sky(SAMPLED.assign(label=SAMPLED.label.where(SAMPLED.index >= 20, "")), "party")
    assert skipped.high.iloc[0] - skipped.low.iloc[0] > usual.high - usual.low + 0.07


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (WHOLE.drop(columns="label"), "--on party", "chisim label FILE"),
        (SAMPLED.drop(columns=["drawn", "chance"]), "--on party", "give --random-sample"),
        (
            SAMPLED.replace("random", "chosen").assign(chance=""),
            "--on party",
            "no random labelled sample",
        ),
        (SAMPLED[IS_DRAWN], "--on party", "Give the whole labelled file"),
        (SAMPLED.assign(chance=SAMPLED.chance.where(IS_DRAWN)), "--on party", "their chance too"),
        (SAMPLED[SAMPLED.label != "bread"], "--on party", "with the rows of every class"),
        (SAMPLED.replace({"label": {"": "NA"}}), "--on party", "not drawn has the label 'NA'"),
        (SAMPLED.assign(chance=222222), "--on party", "from 0 to 1"),
        (
            SAMPLED.assign(label=["sky;bread", *SAMPLED.label[1:]]),
            "--on party",
            "--label-separator",
        ),
        (SAMPLED.replace("sky", "bread"), "--on party", "have the same label"),
        (SAMPLED, "--on partie", "did you mean 'party'"),
        (SAMPLED.assign(x=2 * SAMPLED.likes + 1), "--on likes --on x", "x follows from likes"),
        (SAMPLED.assign(x=SAMPLED.party == "Red"), "--on party --on x", "collinear"),
        (SAMPLED.assign(x="same"), "--on x", "the same value"),
        (SAMPLED.assign(x=""), "--on x", "the column is empty"),
        (SAMPLED, "--on likes --group-column party", "only 3 values of party with a random label"),
        (
            SAMPLED.assign(x=1 * (SAMPLED.index > 197)),
            "--on x",
            "fewer than 5 random labels for x=1",
        ),
        (SAMPLED.assign(x="id" + SAMPLED.index.astype(str)), "--on x", "--group-column instead"),
        (SAMPLED.replace({"likes": {0.25: "many"}}), "--on likes", "but 'many' is not"),
        (
            SAMPLED.assign(date=SAMPLED.date.where(SAMPLED.index > 0, "soon")),
            "--on date",
            "'soon' is not a date",
        ),
        (
            SAMPLED.assign(x=np.resize(["1/2/2020", "3/4/2021", "5/6/2022"], SIZE)),
            "--on x",
            "--date-order",
        ),
        (SAMPLED.assign(x=WHOLE.label), "--on x --logistic", "separation: on one side of x=sky"),
        (SAMPLED, "--on party --guess-confidence likes", "give --guess-column too"),
    ],
)
def test_what_cannot_be_regressed_is_refused_with_its_cause(chisim, rows, options, cause):
    assert cause in chisim("regress", saved(rows), *options.split(), status=2).stderr


def test_count_tells_a_model_from_documents(chisim):
    chisim("train", saved(), "--out", "m", "--folds", 0)
    assert "name the documents" in chisim("count", "m", status=2).stderr
    assert "without a model" in chisim("count", "m", "a.csv", "--guess-column", 7, status=2).stderr
    assert "no such" in chisim("count", "lost.chisim", "a.csv", status=2).stderr.lower()
    assert "chisim label FILE" in chisim("count", write("b.txt", "a text"), status=2).stderr
    for name, part in (("b.csv", SAMPLED[:300]), ("c.csv", SAMPLED[300:])):
        part.to_csv(name, index=False)
    assert chisim("count", "b.csv", "c.csv").stdout == chisim("count", "a.csv").stdout
