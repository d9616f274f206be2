import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_selection import mutual_info_classif

from chisim_cli.text import features
from chisim_cli.text.tokens import english_stop_words, split_words, tokenize


def test_stop_words_stems_and_spellings():
    texts = ["The 3 ponies RUN; a pony's running x", "", "Running"]
    tokens = tokenize(texts, english_stop_words(), "porter")
    assert tokens.sequences(range(3)) == [["poni", "run", "poni", "run"], [], ["run"]]
    assert tokens.words() == ["ponies", "running"]
    assert tokens.counts.toarray().tolist() == [[2, 2], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Cafe\u0301 NAÏVE straße", ["café", "naïve", "straße"]),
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
    ours = features.information_gain(sparse.csr_array(counts), np.eye(3, dtype=bool)[y])
    assert ours == pytest.approx(mutual_info_classif(counts > 0, y, discrete_features=True))


def test_mutual_information_of_occurrences():
    ours = features.mutual_information(sparse.csr_array([[3, 1], [0, 4]]), np.eye(2, dtype=bool))
    second = np.log(0.2 / 0.5) / 8 + np.log(0.8 / 0.5) / 2
    assert ours == pytest.approx([3 / 8 * np.log(2), second])


def test_selection_skips_unseen_words_and_breaks_ties_by_column():
    counts, labels = sparse.csr_array([[0, 1, 0, 1, 1], [0, 1, 1, 0, 0]]), np.eye(2, dtype=bool)
    assert features.select_words(counts, labels, "info_gain", 2).tolist() == [2, 3]
    assert features.select_words(counts, labels, "info_gain", 9).tolist() == [1, 2, 3, 4]


def test_weights_are_learned_from_the_first_matrix_alone():
    train, test = sparse.csr_array([[1, 1], [0, 2]]), sparse.csr_array([[1, 1], [5, 0], [5, 0]])
    idf = np.array([1 + np.log(3 / 2), 1])
    assert features.weigh("tfidf", train, test)[1].toarray()[0] == pytest.approx(
        idf / np.hypot(*idf)
    )
    assert features.weigh("binary", train)[0].toarray().tolist() == [[1, 1], [0, 1]]
    assert features.weigh("count", train)[0].toarray().tolist() == [[1, 1], [0, 2]]
