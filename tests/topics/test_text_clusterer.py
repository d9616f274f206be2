"""Finding overlapping groups of texts, and choosing their number."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from chisim_cli import TextClusterer
from chisim_cli.analysis.scores import clustering_scores
from chisim_cli.topics import regression
from chisim_cli.topics.first_groups import modularity
from tests import plain_text
from tests.helpers import ENCODER, example_rows, records, require_encoder, subjects, write


def omega(labels, memberships):
    names = sorted({name for own in labels for name in own})
    truth = np.array([[name in own for name in names] for own in labels])
    return clustering_scores(truth, memberships)["omega"]


def test_only_texts_on_two_subjects_get_two_groups():
    texts, labels = subjects(mixed=6)
    model = TextClusterer(3).fit(texts)
    counts = model.memberships_.sum(axis=1)
    assert (counts[:-6] == 1).all() and (counts[-6:] == 2).sum() >= 4
    assert omega(labels, model.memberships_) > 0.95
    assert ((model.strengths_ > 0) == model.memberships_).all()
    assert model.strengths_[-6:].max(axis=1).mean() < model.strengths_[:-6].max(axis=1).mean()
    assert (model.transform(texts) == model.strengths_).all()
    assert (TextClusterer(3).fit(texts[::-1]).strengths_[::-1] == model.strengths_).all()


def test_the_number_is_chosen():
    texts, labels = subjects()
    assert omega(labels, TextClusterer().fit_predict(texts)) == 1


def test_cluster_says_how_many_groups_it_writes(chisim):
    """The fit starts from three groups on these two subjects, and one of them is dropped."""
    texts, _ = subjects(8)
    result = chisim("cluster", write("docs.txt", "\n".join(texts[:16])))
    assert {row["groups"] for row in records(result.stdout)} == {"1", "2"}
    assert "chose 2 group(s): an unclear choice, as it began with 3" in result.stderr


def test_a_sample_carries_over_to_all_documents():
    texts, labels = subjects(800)
    assert omega(labels, TextClusterer(3, dimensions=10).fit_predict(texts)) > 0.99


def test_names_have_real_spellings_and_no_function_words():
    french = {"a": "Élysée ministre vote Sénat nous nous", "b": "pâte four farine beurre elle elle"}
    texts, _ = subjects(words=french | {"": "le la les de et pas"})
    texts = [f"{text} crème brûlée" if "pâte" in text else text for text in texts]
    found = sorted(map(set, TextClusterer(2, stopwords="none").fit(texts).telling_words_), key=min)
    assert found == [
        {"Élysée", "ministre", "vote", "Sénat"},
        {"pâte", "four", "farine", "beurre", "crème brûlée"},
    ]


@settings(max_examples=40)
@given(
    st.lists(st.text("ab c1", max_size=12), min_size=1, max_size=8), st.sampled_from([None, 1, 3])
)
def test_any_small_input_is_grouped_or_refused_in_words(texts, k):
    try:
        model = TextClusterer(k).fit(texts)
    except ValueError as error:
        assert any(cause in str(error) for cause in ("no words", "share words", "more clusters"))
    else:
        assert len(model.strengths_) == len(texts) and np.isfinite(model.strengths_).all()


def test_modularity_and_regression_are_the_plain_ones():
    rng = np.random.default_rng(0)
    graph, groups, E = rng.random((20, 20)), rng.integers(3, size=20), rng.random((20, 6))
    graph += graph.T
    assert modularity(graph, groups) == pytest.approx(plain_text.modularity(graph, groups))
    ridge = Ridge(3).fit(E, np.eye(3)[groups])
    expected = np.vstack([ridge.coef_.T, ridge.intercept_])
    np.testing.assert_allclose(
        regression.Ridge(E).coefficients(np.eye(3)[groups]), expected, atol=1e-5
    )


def test_the_encoder_finds_the_topics_of_single_sentences():
    require_encoder()
    texts, labels = zip(*((text, [label]) for text, label in example_rows()), strict=True)
    assert omega(labels, TextClusterer(4, encoder=ENCODER).fit_predict(texts)) > 0.6
