"""A model never passes a text that it learned from off as unseen."""

import pytest

from chisim_cli import TextClassifier
from chisim_cli.features.words import Words
from tests.helpers import ROOT, example_rows

TEXTS, LABELS = (list(column) for column in zip(*example_rows(), strict=True))


@pytest.mark.parametrize(("folds", "n_held_out"), [(0, 0), (5, 80)])
def test_a_training_text_is_known_by_heart_unless_a_fold_held_it_out(folds, n_held_out):
    TextClassifier(calibration_folds=folds).fit(TEXTS[:80], LABELS[:80]).save("m")
    memory, words = TextClassifier.load("m").model_.memory, Words.of(TEXTS)
    assert (memory.n_labelled, memory.n_held_out_labels) == (80, n_held_out)
    assert memory.recognise(words).is_learned.tolist() == [True] * 80 + [False] * 40
    assert memory.recognise(words).is_by_heart.sum() == 80 - n_held_out


def test_a_model_that_recorded_nothing_may_have_learned_any_text_even_if_saved_again():
    original = ROOT / "tests/released/models-1/classifier.chisim"
    TextClassifier.load(original).save("again")
    for path in (original, "again"):
        model, words = TextClassifier.load(path).model_, Words.of(TEXTS)
        assert model.memory.n_labelled is None and model.provenance.score is None
        assert model.memory.recognise(words).is_learned.all()
        assert model.memory.recognise(words).is_by_heart.all()
