import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_selection import mutual_info_classif

from chisim_cli import TextVectorizer
from chisim_cli.features.words import split_words
from chisim_cli.papers import vectorizer as selection
from tests.helpers import example_rows


def test_stop_words_stems_and_spellings():
    texts = ["The 3 ponies RUN; a pony's running x", "", "Running"]
    tokens = TextVectorizer().tokenize(texts)
    assert tokens.sequences() == [["poni", "run", "poni", "run"], [], ["run"]]
    assert tokens.words() == ["ponies", "running"]
    assert tokens.counts.toarray().tolist() == [[2, 2], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Cafe\u0301 NAÏVE straße", ["café", "naïve", "strasse"]),
        ("Привет, κόσμε", ["привет", "κόσμε"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("数据abc", ["数", "据", "abc"]),
    ],
)
def test_other_scripts(text, words):
    assert split_words(text) == words


@given(st.text(st.characters(max_codepoint=127)))
def test_the_ascii_shortcut_changes_nothing(text):
    assert [*split_words(text), "é"] == split_words(text + " é")


def test_information_gain_matches_scikit_learn():
    rng = np.random.default_rng(0)
    counts, y = rng.poisson(0.5, (50, 12)), rng.integers(0, 3, 50)
    ours = selection.information_gain(sparse.csr_array(counts), np.eye(3, dtype=bool)[y])
    assert ours == pytest.approx(mutual_info_classif(counts > 0, y, discrete_features=True))


def test_mutual_information_of_occurrences():
    ours = selection.mutual_information(sparse.csr_array([[3, 1], [0, 4]]), np.eye(2, dtype=bool))
    second = np.log(0.2 / 0.5) / 8 + np.log(0.8 / 0.5) / 2
    assert ours == pytest.approx([3 / 8 * np.log(2), second])


def test_pointwise_information_prefers_words_of_one_class_and_then_common_ones():
    counts = sparse.csr_array(
        [[1, 1, 0, 1], [0, 1, 0, 1], [0, 0, 0, 1], [0, 0, 1, 0], [0, 0, 1, 1], [0, 0, 1, 0]]
    )
    y = [0, 0, 0, 1, 1, 1]
    ours = selection.pointwise_information(counts, np.eye(2, dtype=bool)[y])
    assert ours == pytest.approx(np.log([2, 2, 2, 1.5]))
    assert selection.select_words(counts, y, "pointwise_mi", 1).tolist() == [2]
    assert selection.select_words(counts, y, "pointwise_mi", 3, 2).tolist() == [1, 2, 3]


def test_selection_skips_unseen_words_and_breaks_ties_by_column():
    counts, labels = sparse.csr_array([[0, 1, 0, 1, 1], [0, 1, 1, 0, 0]]), np.eye(2, dtype=bool)
    assert selection.select_words(counts, labels, "info_gain", 2).tolist() == [2, 3]
    assert selection.select_words(counts, labels, "info_gain", 9).tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("weighting", "row"),
    [("binary", [1, 1]), ("count", [2, 1]), ("tfidf", [2 + 2 * np.log(3 / 2), 1])],
)
def test_words_and_weights_are_learned_from_the_training_texts_alone(weighting, row):
    words = TextVectorizer(weighting=weighting).fit(["oven rye", "rye rye"], ["a", "b"])
    assert words.get_feature_names_out().tolist() == ["oven", "rye"]
    found = words.transform(["ovens tyre oven rye", "oven", "oven"]).toarray()[0]
    assert found == pytest.approx(np.array(row) / (np.hypot(*row) if weighting == "tfidf" else 1))


@pytest.mark.parametrize("options", [{"top": 40}, {"weighting": "tfidf", "top": None}])
def test_tokens_made_beforehand_give_what_the_strings_give(options):
    texts, labels = map(np.array, zip(*example_rows(), strict=True))
    train, test = np.arange(0, 120, 2), np.arange(119, 0, -2)
    tokens = TextVectorizer().tokenize(texts)
    plain = TextVectorizer(**options).fit(texts[train], labels[train]).transform(texts[test])
    early = TextVectorizer(**options).fit(tokens[train], labels[train]).transform(tokens[test])
    assert plain.nnz and (plain != early).nnz == 0


@pytest.mark.parametrize(
    ("limits", "kept"),
    [
        ({"min_share": 0.5}, ["oven", "rye"]),
        ({"min_share": 0.6}, ["rye"]),
        ({"min_share": 0.1, "min_documents": 3}, ["rye"]),
    ],
)
def test_rare_words_are_dropped_by_their_share_or_number_of_documents(limits, kept):
    words = TextVectorizer(**limits).fit(["oven rye", "oven rye", "rye", "rye malt malt malt"])
    assert words.get_feature_names_out().tolist() == kept
