from collections import Counter

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

from chisim_cli import Archive, TextClassifier, TextClusterer
from chisim_cli.features import archive as archive_module
from chisim_cli.features.words import Words
from tests.helpers import as_csv, example_rows, write

TEXTS, LABELS = (list(column) for column in zip(*example_rows(), strict=True))


@pytest.fixture
def calls(monkeypatch):
    """How often each piece of the work that needs no labels has been done."""
    counts = Counter()

    def count(owner, name):
        original = getattr(owner, name)

        def counted(*arguments):
            counts[name] += 1
            return original(*arguments)

        monkeypatch.setattr(owner, name, counted)

    count(archive_module, "word_vectors")
    count(archive_module, "topic_vectors")
    count(archive_module.DistinctTexts, "_count")
    count(Words, "of")
    return counts


def test_an_archive_gives_what_its_strings_give():
    archive = Archive(TEXTS)
    labels = LABELS[:40] + [None] * 80
    shared, alone = (TextClassifier().fit(texts, labels) for texts in (archive, TEXTS))
    assert (shared.predict_proba(archive[40:]) == alone.predict_proba(TEXTS[40:])).all()
    assert shared.explain(archive[[3, 99]]) == alone.explain([TEXTS[3], TEXTS[99]])
    groups, others = (TextClusterer(4).fit(texts) for texts in (archive, TEXTS))
    assert (groups.strengths_ == others.strengths_).all()


def test_new_labels_repeat_no_reading(calls):
    archive = Archive(TEXTS)
    for n in (20, 30, 40):
        TextClassifier().fit(archive, LABELS[:n] + [None] * (120 - n)).predict(archive)
    assert (calls["of"], calls["word_vectors"]) == (1, 1)
    for k in (3, 4):
        TextClusterer(k).fit(archive)
    # Each clustering splits its texts once more, without addresses and markup, to name its topics.
    assert (calls["of"], calls["word_vectors"], calls["topic_vectors"]) == (3, 1, 1)


def test_trains_folds_repeat_no_reading(chisim, calls):
    rows = zip(TEXTS, LABELS[:60] + [""] * 60, strict=True)
    chisim("train", write("t.csv", as_csv(rows)), "--out", "m")
    assert calls == {"of": 1, "word_vectors": 1, "_count": 1}


def test_a_folds_model_is_the_one_that_its_strings_give():
    archive = Archive(TEXTS)
    TextClassifier().fit(archive, LABELS)  # counts the word pairs of all texts
    shared = TextClassifier(tol=1e-4).fit(archive[:80], LABELS[:80])
    alone = TextClassifier(tol=1e-4).fit(TEXTS[:80], LABELS[:80])
    np.testing.assert_allclose(
        shared.decision_function(archive[80:]), alone.decision_function(TEXTS[80:]), atol=2e-3
    )


def test_scikit_learns_cross_validation_takes_an_archive(calls):
    assert cross_val_score(TextClassifier(), Archive(TEXTS), LABELS, cv=3).mean() > 0.6
    assert calls["of"] == 1
