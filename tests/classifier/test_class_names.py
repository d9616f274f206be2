import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics.pairwise import rbf_kernel

from chisim_cli import Archive, TextClassifier, TextClusterer, load
from chisim_cli.analysis.gaussian_process import corrected
from chisim_cli.features.class_names import THE_REST, texts_of_classes
from chisim_cli.features.vectors.text_space import neighbour_means, spread
from chisim_cli.files.class_files import read_classes
from tests import plain_text
from tests.helpers import ROOT, require_corpus, subjects

NAMES = {"sky": "telescope", "bread": "dough", "bike": "wheel"}
TEXTS, LABELS = subjects()
LABELS = [own[0] for own in LABELS]
WITHOUT_THE_NAMES = ["comet orbit nebula", "yeast crust loaf", "saddle pedal brake"]


@pytest.mark.parametrize("spreading", ["neighbours", "class_columns", "none"])
def test_names_reach_texts_that_never_use_them(spreading):
    model = TextClassifier(classes=NAMES, spreading=spreading).fit(TEXTS)
    assert model.predict(WITHOUT_THE_NAMES).tolist() == list(NAMES)
    assert model.classes_.tolist() == sorted(NAMES) and not model.calibrated_


def test_a_name_is_split_into_words():
    model = TextClassifier(classes=["comet_orbit", "YeastLoaf", "saddle.pedal"]).fit(TEXTS)
    assert model.predict(["moon", "flour", "tyre"]).tolist() == model.classes


@pytest.mark.parametrize(
    ("classes", "rests"),
    [
        ({"rent": "", "Other": "anything else"}, ["Other"]),
        ({"card_lost": "", "NotCardLost": "", "not urgent": ""}, ["NotCardLost"]),
        ({"spam": "", "non-spam": "", "other fees": "", "notes": "", "es": ""}, ["non-spam"]),
        ({"fiction": "", "non-fiction": "history, science"}, []),
        ({"Miete": "", "Sonstiges": "*"}, ["Sonstiges"]),
    ],
)
def test_which_classes_take_the_rest(classes, rests):
    texts = texts_of_classes(classes)
    assert [name for name in classes if texts[name] == THE_REST] == rests


@pytest.mark.parametrize("rest", [{"not sky": ""}, {"other": ""}, {"wheel": "*"}])
def test_the_rest_takes_what_fits_no_name(rest):
    [name] = rest
    model = TextClassifier(classes={"sky": "telescope", **rest}).fit(TEXTS)
    assert model.predict(WITHOUT_THE_NAMES).tolist() == ["sky", name, name]


def test_the_rest_is_no_topic():
    topics = TextClusterer(3, classes={"sky": "telescope", "other": "dough"}).fit(TEXTS)
    assert "sky" in topics.names_ and "other" not in topics.names_


def test_labels_overrule_misleading_names():
    swapped = NAMES | {"sky": "dough", "bread": "telescope"}
    labels = [label if i % 4 == 0 else None for i, label in enumerate(LABELS)]
    model = TextClassifier(classes=swapped).fit(TEXTS, labels)
    assert model.predict(WITHOUT_THE_NAMES).tolist() == list(NAMES) and model.calibrated_


def test_a_class_without_labels_is_predicted_with_or_without_unlabelled_texts():
    two_classes = TextClassifier(classes=NAMES).fit(TEXTS[:80], LABELS[:80])
    assert two_classes.predict(["wheel"]).tolist() == ["bike"]
    with_texts = TextClassifier(classes=NAMES).fit(TEXTS[:80], LABELS[:80], unlabelled=TEXTS[80:])
    assert with_texts.predict(WITHOUT_THE_NAMES).tolist() == list(NAMES)


def test_several_labels_with_names():
    texts, labels = subjects(mixed=30)
    model = TextClassifier(classes=NAMES).fit(
        texts, [x if i % 3 else [] for i, x in enumerate(labels)]
    )
    assert model.predict(subjects(0, mixed=3, seed=1)[0]) == [["bread", "sky"]] * 3


@pytest.mark.parametrize(
    ("classes", "labels", "cause"),
    [
        (["a"], None, "two or more"),
        (["a", "b", "a"], None, "named 2 times"),
        (["a", " "], None, "has no name"),
        (["a", "b"], ["a", "c"], "'c' is not one of"),
        (None, None, "give labels"),
    ],
)
def test_bad_classes(classes, labels, cause):
    with pytest.raises(ValueError, match=cause):
        TextClassifier(classes=classes).fit(["moon", "oven"], labels)


@settings(max_examples=25)
@given(st.lists(st.text("abc ", min_size=1, max_size=9), min_size=1, max_size=25))
def test_any_small_archive_gives_a_model(texts):
    model = TextClassifier(classes=["aa", "bb"]).fit([*texts, "cc"])
    assert np.isfinite(model.predict_proba(texts)).all()


def test_the_neighbours_and_the_spreading_are_the_plain_ones():
    rng = np.random.default_rng(0)
    vectors = plain_text.unit(rng.normal(size=(60, 5))).astype(np.float32)
    means = plain_text.neighbour_means(vectors, 4)
    np.testing.assert_allclose(neighbour_means(vectors, 4).toarray(), means, atol=1e-6)
    seeds = rng.random((60, 3))
    limit = np.linalg.solve(np.eye(60) - 0.7 * means, 0.3 * seeds)
    np.testing.assert_allclose(spread(means, seeds, reach=0.7, steps=60), limit, atol=1e-5)


def test_the_corrections_are_a_gaussian_process():
    rng = np.random.default_rng(0)
    points, guess, labels = rng.random((30, 2)), rng.random((30, 3)), rng.random((8, 3)) < 0.4
    process = GaussianProcessRegressor(RBF(1), alpha=0.3, optimizer=None)
    expected = guess + process.fit(points[:8], labels - guess[:8]).predict(points)
    kernel = rbf_kernel(points, points[:8], gamma=0.5)
    np.testing.assert_allclose(corrected(guess, kernel, np.arange(8), labels), expected, atol=1e-8)


def test_r8_from_names_with_no_step_down():
    require_corpus("reuters21578")
    test, train = (part for _, part in load("r8").groupby("split"))
    classes = read_classes(ROOT / "configs/classes/r8.txt")
    archive = Archive(train.text)
    scores = []
    for per_class in (0, 1, 10):
        labels = train.label.where(train.groupby("label").cumcount() < per_class)
        model = TextClassifier(classes=classes, calibration_folds=0).fit(archive, labels)
        scores.append(model.score(test.text, test.label))
    assert scores[0] > 0.87 and scores[1] > scores[0] - 0.01 and scores[2] > scores[0]
