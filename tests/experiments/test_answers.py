"""The studies' answers are true of the recorded scores.

If a claim fails after a study is recorded again, rewrite the `answer` in its config, and the claim.
"""

import numpy as np
import pandas as pd
import pytest

from chisim_cli.experiments.results.record import read_record
from chisim_cli.experiments.tables.overview import Overview
from tests.helpers import ROOT


def means(study, metric=None):
    """Return the means in percent, with a row for each point. `_` stands for `-` in a method."""
    record = read_record(ROOT / "results/studies" / study)
    rows = {
        ", ".join(point.at.values()): {
            id.replace("-", "_"): 100 * np.mean(scores[metric or record.metric])
            for id, scores in point.scores.items()
        }
        for point in record.points
    }
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.iloc[0] if len(table) == 1 else table


def at(table, value):
    """Return the rows where the grid's last key has that value, labelled by its other keys."""
    rows = table[table.index.str.endswith(f", {value}")]
    return rows.rename(lambda label: label.rpartition(", ")[0])


def each(condition):
    return np.asarray(condition).all()


def unharmed(scores):
    return np.ptp(scores) < 1


def chosen_labels(m, halves):
    return each(m.herding > m.random) and (m.herding["500"] >= m.random["1000"]) == halves


def intervals_hold(m, study):
    of_shares = each(m > 93) and each(means(study, "batch_coverage") > 93)
    return of_shares and means(study, "accuracy_coverage").mean(axis=None) > 93


def coverages(study):
    measures = ("share", "difference", "log_odds", "slope", "rare")
    return pd.DataFrame({name: means(study, f"{name}_coverage").stack() for name in measures})


def few_labels(m):
    gain = m.chisim_text - m.no_similarity
    first = at(gain, 3)
    ends = first.idxmax(), first.idxmin()
    return ends == ("20ng", "ohsumed-single") and each(first > at(gain, 50))


def text_parts(m):
    losses = m.rsub(m.chisim_text, axis=0)
    return losses.mean().idxmax() == "no_log_ratios" and each(losses.with_similarity > -0.5)


def svm_parts(m):
    gain = m.chisim_svm - m.log_ratios_only
    return gain.pop("hierarchical") > 0.5 and each(gain < 0.1)


def kernel_power(m, published):
    reuters, ohsumed = (m.kokm_wsk.filter(like=name) for name in ("reuters", "ohsumed"))
    return abs(reuters.median() - published) < 2 and each(abs(ohsumed - m.one_cluster.iloc[-1]) < 3)


def like_one_cluster(m, methods):
    return each(m[methods].sub(m.one_cluster, axis=0).abs() < 1)


CLAIMS = {
    "20ng-all": lambda m: min(m.svm, m.naive_bayes) > m.filter(like="chisim").max() + 10,
    "20ng-topics": lambda m: (
        m.chisim_okm > m.chisim_okm_no_chisim > m.filter(regex="^(?!chisim)").max() + 10
    ),
    "baseline-readings": lambda m: each(at(m, 25) < at(m, 100)),
    "chisim-svm-parts": svm_parts,
    "chisim-text-parts": text_parts,
    "coverage-few-classes": lambda m: intervals_hold(m, "coverage-few-classes"),
    "coverage-many-classes": lambda m: intervals_hold(m, "coverage-many-classes"),
    "cross-class": lambda m: each(at(m, 0) > at(m, 1)) and np.median(at(m, 0) - at(m, 1)) < 2,
    "encoder-topics": lambda m: (
        list((gain := m.chisim_okm - m.words_only) > 2) == [False, True, True] and abs(gain.r8) < 2
    ),
    "encoder": lambda m: (
        (gain := m.with_encoder - m.chisim_text).idxmax() == "ohsumed-single" and gain.max() < 2
    ),
    "few-labels": few_labels,
    "headers": lambda m: (
        each(at(m, "Subject") > at(m, "none") + 1) and each(m.loc["20ng-19997, all"] > 97)
    ),
    "inference-corpora": lambda _: (
        each((held := coverages("inference-corpora")) > 93)
        and held.rare.max() > 98
        and each(held.drop(columns="rare") < 99)
    ),
    "inference-politeness": lambda _: (
        each(abs(coverages("inference-politeness") - 95.5) < 2.5)
        and all(
            each(abs(means("inference-politeness", f"{name}_worth").gpt_4o - 150) < 15)
            for name in ("share", "difference", "log_odds")
        )
    ),
    "iterations": lambda m: (
        each(at(m, 3) > at(m, 1)) and m.chisim_nc.filter(like="lingspam").idxmax() == "lingspam, 0"
    ),
    "label-weight": lambda m: (
        each((gain := at(m, 8) - at(m, 2)) > -1)
        and each(gain.loc[["hierarchical", "lingspam"]].max(axis=1) > 5)
    ),
    "encoder-labelling": lambda m: (
        each((gain := m.choose - m.random).filter(regex="banking77|cards") > 5)
        and each(gain.filter(regex="(emotions|politeness), [36]00") < 2)
    ),
    "encoder-labelling-worth": lambda m: (
        each(m.random > 2 * m.choose)
        and set(m.index[m.unsure > 1.15 * m.random])
        == {"banking77, 600", *m.filter(like="cards", axis=0).index}
    ),
    "labelling-20ng": lambda m: chosen_labels(m, halves=False),
    "labelling-banking77": lambda m: chosen_labels(m, halves=False),
    "labelling-ohsumed": lambda m: chosen_labels(m, halves=False),
    "labelling-r8": lambda m: chosen_labels(m, halves=True),
    "names-emotions": lambda m: (
        (gain := m.names - m.labels_only).min() > 0 and gain.idxmax() == "1"
    ),
    "names-only-20ng": lambda m: m.idxmax() == "names",
    "names-only-banking77": lambda m: m.names > m.no_chisim > m.nearest_name > m.words_only,
    "names-only-ohsumed": lambda m: m.no_chisim > m.names > m.words_only and m.max() < 60,
    "names-only-r8": lambda m: (
        m.names - 2 > max(m.no_chisim, m.words_only)
        and min(m.no_chisim, m.words_only) > m.nearest_name
    ),
    "ohsumed-all": lambda m: (
        set(m.nlargest(3).index) == {"spectral_okm", "chisim_okm", "chisim_okm_no_chisim"}
        and m.max() < 30
        and m.filter(regex="^k?okm").max() < 1
    ),
    "pruning": lambda m: each(abs(at(m, 0.6) - at(m, 0)) < 0.5) and each(at(m, 0.8) < at(m, 0) - 1),
    "reading-kernel-power": lambda m: kernel_power(m, published=56.9),
    "reading-kernel-power-unstemmed": lambda m: kernel_power(m, published=55.3),
    "relpol-groups": lambda m: (
        each(m.idxmin() == "religion.misc / politics.misc") and each(m.max() - m.min() > 3)
    ),
    "reuters-top10": lambda m: (
        set(m.nlargest(2).index) == {"chisim_okm_no_chisim", "spectral_wsk"}
        and m.filter(regex="^k?okm").max() < 3
    ),
    "guesses-politeness": lambda m: (
        each(m.both > m[["labels_alone", "guesses_alone"]].max(axis=1))
        and each(m.both > 69.6)  # GPT-4o's own accuracy
        and each(m[["random_guesses", "adversarial_guesses"]].min(axis=1) > m.labels_alone - 1)
    ),
    "labelling-guesses": lambda m: each(m.herding > 1.7 * m.random),
    "labelling-rare": lambda m: m.herding["200"] > 75 and m.random["200"] < 10,
    "names-and-the-rest": lambda m: (
        (gain := m.the_rest - m.as_a_subject).mean() > 10 and "BANKING77" in gain.idxmax()
    ),
    "rare-classes": lambda m: each(m.chisim_text > m.tfidf_svm),
    "boilerplate-topics": lambda m: (
        unharmed(m.chisim_okm)
        and each(m.keep_boilerplate[["footers", "notice"]] < m.chisim_okm.min() - 5)
    ),
    "boilerplate-names": lambda m: (
        unharmed(m.names) and each(m.keep_boilerplate[["footers", "notice"]] < m.names.min() - 5)
    ),
    "boilerplate-labels": lambda m: unharmed(m.chisim_text),
    "short-texts": lambda m: (
        each(m.chisim_text > m.words_only + 2) and each(m.no_cascade < m.chisim_text + 0.5)
    ),
    "short-topics": lambda m: (
        m.bertopic > m.chisim_okm > m[["words_only", "lsa_kmeans", "tfidf_nmf"]].max() + 10
    ),
    "sib200-all": lambda m: each(m.chisim_text >= m.words_only + 2 * (m.index != "swh")),
    "sib200-few": lambda m: (gain := m.names - m.words_only).min() > 10 and "swh" in gain.idxmin(),
    # GPT-4's published mean over the other eight languages is 82.2.
    "sib200-names": lambda m: m.names.drop("swh").mean() > 81.2 and m.names.swh < 70,
    "spectral-parts": lambda m: (
        each((leads := m.spectral_okm > m.one_cluster).filter(like="reuters"))
        and set(leads.filter(like="ohsumed")) == {True, False}
    ),
    "stand-in-draws": lambda m: like_one_cluster(m, m.filter(regex="^(?!.*subpoly)").columns),
    "subpolynomial": lambda m: all(
        own.word_pairs.max() < own[["word_counts", "tfidf"]].max(axis=None) + 0.1
        for own in (m.filter(like=name, axis=0) for name in ("reuters", "ohsumed"))
    ),
    "unsupervised-readings": lambda m: (
        (at(m, "pointwise in 0.25%") - at(m, "average MI")).chisim_pruned.mean() > 10
    ),
    "unsupervised-seed": lambda m: each(m.chisim_pruned > m.cosine),
    "vocabulary": lambda m: (
        9 < (of_sets := m.chisim_l0_nc.groupby(lambda x: x.split(",")[0])).agg(np.ptp).max() < 12
        and of_sets.idxmax().str.split().str[1].nunique() > 1
    ),
    "weighting": lambda m: (
        (at(m, "tfidf") - at(m, "binary")).loc["hierarchical"].filter(like="chisim").min() > 5
    ),
    "wsk-readings": lambda m: like_one_cluster(m, m.columns),
}


@pytest.mark.parametrize("study", CLAIMS)
def test_a_studys_answer_is_true(study):
    assert CLAIMS[study](means(study))


def test_the_answers_on_readings_are_true():
    outcomes = Overview(ROOT / "results").embed_tables(
        "<!-- table: reading-outcomes -->\n<!-- end -->"
    )
    rows = [line.strip("| ").split(" | ") for line in outcomes.splitlines() if line.endswith("s |")]
    heavier, heavier_alone, share, _, subject = ((int(x[4]), int(x[5])) for x in rows)
    assert heavier[0] == 1 < heavier[1] and heavier_alone == (1, 0)  # fixed and broken cells
    assert share[0] < share[1] and 0 < subject[0] < subject[1]
