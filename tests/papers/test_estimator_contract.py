import inspect
import pickle
import re

import pytest
from sklearn.base import clone, is_classifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import chisim_cli
from chisim_cli.experiments.registry import METHODS
from tests.helpers import example_rows

SMALL = {"n_clusters": 2, "generations": 1, "n_init": 1}


def small(estimator):
    parameters = estimator.get_params()
    return estimator.set_params(**{key: value for key, value in SMALL.items() if key in parameters})


ESTIMATORS = [
    *(small(algorithm.estimator()) for algorithm in METHODS.values() if algorithm.input != "text"),
    chisim_cli.ChiSim(),
    chisim_cli.ChiSimClassifier(decision="nearest_class", cross_class=0.5),
    chisim_cli.KernelOverlappingKMeans(2, kernel="rbf"),
]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_scikit_learns_checks(estimator):
    predicts_memberships = hasattr(estimator, "predict") and not is_classifier(estimator)
    excused = {
        f"check_estimator_sparse_{kind}": "wants one label each" for kind in ("array", "matrix")
    }
    check_estimator(estimator, expected_failed_checks=excused if predicts_memberships else None)


# BERTopic's recipe needs an encoder, and has a test of its own.
TEXT_METHODS = [name for name, x in METHODS.items() if x.input == "text" and name != "bertopic"]


@pytest.mark.parametrize("name", TEXT_METHODS)
def test_a_text_method_clones_pickles_and_keeps_its_parameters(name):
    texts, labels = zip(*example_rows(), strict=True)
    model = small(METHODS[name].estimator())
    before = model.get_params()
    assert model.fit(texts, labels) is model
    assert model.get_params() == before == clone(model).get_params()

    def answers(fitted):
        return fitted.predict(texts) if hasattr(fitted, "predict") else fitted.memberships_

    assert (answers(pickle.loads(pickle.dumps(model))) == answers(model)).all()


@pytest.mark.parametrize("name", [*chisim_cli.__all__, *METHODS])
def test_a_docstring_gives_every_parameter(name):
    thing = METHODS[name].estimator if name in METHODS else getattr(chisim_cli, name)
    parameters = [] if name in ("ChisimError", "load") else inspect.signature(thing).parameters
    described = re.findall(r"^ *([\w, ]+) : ", inspect.getdoc(thing), re.MULTILINE)
    assert set(parameters) <= set(", ".join(described).split(", "))


def test_pipeline_and_grid_search():
    texts, labels = zip(*example_rows(), strict=True)
    pipeline = make_pipeline(CountVectorizer(stop_words="english"), chisim_cli.ChiSimClassifier())
    grid = {"chisimclassifier__cross_class": [0, 1], "chisimclassifier__n_iter": [0, 2]}
    assert GridSearchCV(pipeline, grid, cv=3).fit(texts, labels).best_score_ > 0.5


def test_fit_uses_the_value_that_passed_the_check():
    texts, labels = zip(*example_rows(), strict=True)
    X = CountVectorizer().fit_transform(texts)
    typed = chisim_cli.ChiSimClassifier(n_iter="2", n_neighbors=3.0).fit(X, labels)
    plain = chisim_cli.ChiSimClassifier(n_iter=2, n_neighbors=3).fit(X, labels)
    assert (typed.predict_proba(X) == plain.predict_proba(X)).all()


def test_every_public_name_resolves():
    assert [getattr(chisim_cli, name).__name__ for name in chisim_cli.__all__] == chisim_cli.__all__
    assert not hasattr(chisim_cli, "Missing")
