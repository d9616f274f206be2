"""Past the sizes at which the models begin to sample. Most limits are lowered to get there."""

import numpy as np
import pytest

from chisim_cli import Archive, TextClassifier, TextClusterer
from chisim_cli.analysis.scores import partition_scores
from tests.helpers import as_csv, records, subjects, write

TEXTS, _lists = subjects(200)
LABELS = np.array([label for [label] in _lists])
NAMES = {"sky": "comet, moon", "bread": "dough, oven", "bike": "wheel, pedal"}


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    limits = {
        "features.archive._SIMILARITY_DOCUMENTS": 150,
        "features.archive.SPACE_DOCUMENTS": 200,
        "features.views._MOST_PAIRS": 300,
        "features.views._PAIR_KEYS": 2000,
        "features.vectors.topic_vectors._MOST_WORDS": 25,
        "classifier.out_of_fold._ENOUGH": 100,
        "classifier.out_of_fold._MOST_PER_FOLD": 60,
        "classifier.supervision._MOST_CORRECTING": 9,
        "analysis.choosing._SHORTLIST": 50,
        "analysis.choosing._MOST_LABELLED": 9,
        "topics.estimator._MOST_DOCUMENTS": 200,
        "topics.first_groups._SAMPLE": 150,
        "topics.kept_classes._SAMPLE": 150,
        "topics.overlap._MOST_DOCUMENTS": 100,
        "topics.subtopics._SAMPLE": 80,
        "topics.names._MOST_DOCUMENTS": 100,
        "jobs.cross_validation._MOST_MARGINS": 900,
        "jobs.cross_validation._MOST_CALIBRATING": 100,
    }
    for name, limit in limits.items():
        monkeypatch.setattr(f"chisim_cli.{name}", limit)


@pytest.mark.parametrize(("every", "classes"), [(1, None), (30, None), (30, NAMES), (601, NAMES)])
def test_the_classifier(every, classes):
    y = [label if row % every == every - 1 else None for row, label in enumerate(LABELS)]
    model = TextClassifier(classes=classes).fit(TEXTS, y)
    assert model.score(subjects(200, seed=1)[0], LABELS) > 0.97
    backwards = TextClassifier(classes=classes).fit(TEXTS[::-1], y[::-1])
    assert (backwards.decision_function(TEXTS) == model.decision_function(TEXTS)).all()


@pytest.mark.parametrize("n_clusters", [None, 3])
def test_the_clusterer(n_clusters):
    model = TextClusterer(n_clusters).fit(Archive(TEXTS))
    found = partition_scores(np.arange(600) // 200, model.strengths_.argmax(axis=1))
    assert found["accuracy"] > 0.97 and all(model.names_)


def test_trains_estimate_and_the_choice_of_documents(chisim):
    write("all.csv", as_csv(zip(TEXTS, LABELS, strict=True)))
    assert "on 300 documents" in chisim("train", "all.csv", "--out", "m").stdout
    write("few.csv", as_csv((x, LABELS[i] if i % 30 == 0 else "") for i, x in enumerate(TEXTS)))
    rows = records(chisim("label", "few.csv", "--choose", "--next", 580).stdout)
    assert sorted(int(row["document"]) - 1 for row in rows) == [i for i in range(600) if i % 30]
