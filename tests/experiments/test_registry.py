import re

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

import chisim_cli
from chisim_cli.experiments.registry import METHODS, Method, method_id, method_of
from tests.helpers import EXAMPLE, ROOT, as_csv, means, records, write


class ByLastMark(ClassifierMixin, BaseEstimator):
    """Reads what no matrix of words holds."""

    def fit(self, X, y):
        self.labels_ = {text[-1]: label for text, label in zip(X, y, strict=True)}
        return self

    def predict(self, X):
        return np.array([self.labels_[text[-1]] for text in X])


def test_a_method_that_reads_text_is_one_class_and_one_line(chisim, monkeypatch):
    monkeypatch.setitem(METHODS, "last_mark", Method(ByLastMark, "classification", "text"))
    kinds = {"?": "question", "!": "order"}
    data = write("d.csv", as_csv((f"{n}{mark}", kinds[mark]) for n in range(9) for mark in kinds))
    setting = write("c.yaml", "dataset: {path: d.csv}\nmethods: {mine: last_mark}")
    assert means(chisim("run", setting, "--format", "csv").stdout) == {"mine": 1.0}
    new = write("new.csv", "text\nwho?\ngo!\n")
    rows = records(chisim("classify", data, new, "--method", "last_mark").stdout)
    assert [row["label"] for row in rows] == ["question", "order"]
    assert "last_mark (classification, not in the papers)\n  Reads what" in chisim("methods").stdout


def test_in_the_experiments_only_the_registry_spells_a_methods_name():
    # "chisim" is also the program's name, and a value of Ward's `similarity`.
    names = {spelling for name in METHODS for spelling in (name, method_id(name))} - {"chisim"}
    quoted = re.compile(f"[\"']({'|'.join(names)})[\"']")
    files = [
        path
        for path in (ROOT / "chisim_cli/experiments").rglob("*.py")
        if quoted.search(path.read_text())
    ]
    assert files == [ROOT / "chisim_cli/experiments/registry.py"]


def test_every_method_is_listed_with_its_parameters(chisim):
    assert all(f"{name} (" in chisim("methods", name).stdout for name in METHODS)
    assert (
        "did you mean 'svm'"
        in chisim("classify", EXAMPLE, EXAMPLE, "--method", "svn", status=2).stderr
    )


def test_a_class_is_not_found_under_a_module_that_does_not_hold_it():
    with pytest.raises(chisim_cli.ChisimError, match=r"cannot import chisim_cli\.nowhere"):
        method_of({"algorithm": "chisim_cli.nowhere.CosineKNN"})


@pytest.mark.parametrize(
    "name", [name for name, x in METHODS.items() if x.estimator.__name__ in chisim_cli.__all__]
)
def test_a_public_class_has_the_same_task_and_input_by_its_import_path(name):
    registered = METHODS[name]
    imported = method_of({"algorithm": f"chisim_cli.{registered.estimator.__name__}"})
    assert (imported.task, imported.reads({})) == (registered.task, registered.reads({}))
    assert imported.reads_archive == registered.reads_archive
