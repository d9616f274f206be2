"""`run` beside the papers' values, readings of the papers, and fair baselines for users' files."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from chisim_cli.experiments.results.verdicts import Mean
from chisim_cli.experiments.tables.paper_tables import Compared
from chisim_cli.experiments.tables.readings import judged_reading
from tests.helpers import ROOT, as_csv, means, records, require_corpus, snapshot, subjects, write

OKM = "reuters-overlap", "--method", "okm", "--method", "kokm-wsk"


def verdicts(chisim, *arguments):
    rows = records(chisim("run", *arguments, "--format", "csv").stdout)
    assert list(rows[0])[-2:] == ["published", "verdict"]
    return {
        (x["method"], x["metric"]): (x["published"], x["verdict"]) for x in rows if x["verdict"]
    }


def test_only_the_papers_settings_get_its_values(chisim):
    require_corpus("reuters21578")
    found = verdicts(chisim, *OKM)
    assert len(found) == 6 and found["okm", "f_measure"] == ("0.429", "reproduced")
    assert found["kokm-wsk", "precision"] == ("0.499", "lower")
    shown = " ".join(chisim("run", *OKM).stdout.split())
    assert "kokm-wsk KOKM, WSK 0.422 ± 0.003† 0.569 -0.147 lower" in shown
    assert "In other metrics, 3 more score(s) are higher or lower." in shown
    details = " ".join(chisim("run", *OKM, "--details").stdout.split())
    assert "kokm-wsk f_measure 0.422 0.569 ± 0.04 -0.147 -0.175 -0.118 lower" in details
    assert "kokm-wsk precision 0.268 0.499" in details and "Welch" in details

    assert {id for id, _ in verdicts(chisim, *OKM, "--set", "methods.kokm-wsk.decay=0.5")} == {
        "okm"
    }
    for change in ("protocol.runs=2", "preprocessing.weighting=binary", "dataset.seed=1"):
        assert not verdicts(chisim, *OKM, "--set", change)
    assert "differ from the paper's protocol" in chisim("run", *OKM, "--runs", 2).stdout

    mine = write("mine.yaml", "extends: reuters-overlap\nmethods: {same: okm}")
    assert verdicts(chisim, mine, "--method", "same")["same", "recall"] == ("0.968", "higher")


def test_remaking_a_table_changes_no_file(chisim):
    require_corpus("reuters21578")
    shutil.copytree(ROOT / "results/reuters-overlap", "results/reuters-overlap")
    path = Path("results/reuters-overlap/scores.json")
    write(path, json.dumps(json.loads(path.read_text()) | {"libraries": {"numpy": "older"}}))
    before = snapshot("results")
    chisim("run", "reuters-overlap")
    assert snapshot("results") == before

    record = json.loads(path.read_text())
    record["points"][0]["scores"]["okm"]["recall"][0] = 0.5
    write(path, json.dumps(record))
    chisim("run", "reuters-overlap")
    assert json.loads(path.read_text())["points"] == json.loads(before[path])["points"]


def cell(dataset, published, as_printed):
    point = SimpleNamespace(config=SimpleNamespace(dataset={"corpus": "c", "classes": dataset}))
    return None, Compared(point, Mean(as_printed, None, 1), Mean(published, None, 1), "")


@pytest.mark.parametrize(("with_much", "holds"), [(0.8, True), (0.95, False)])
def test_a_readings_choice_is_never_made_on_the_cell_that_it_is_judged_on(with_much, holds):
    def options(little, much):
        return {"little": Mean(little, None, 1), "much": Mean(much, None, 1)}

    low = *cell("a", 0.9, as_printed=0.5), options(0.55, 0.9)
    fine = [(*cell(name, 0.8, as_printed=0.8), options(0.81, with_much)) for name in "bc"]
    reading = judged_reading("more", [low, *fine])
    assert reading.holds == holds
    assert [x.choice for x in reading.cells] == ["much" if holds else "little", "much", "much"]
    assert sum(x.is_broken for x in reading.cells) == (0 if holds else 2)


def test_baselines_on_a_users_file_keep_the_words_that_tell_unless_asked(chisim):
    words = {"person": "who whom", "place": "where there", "": "pump lamp boat rope nail"}
    texts, labels = subjects(30, words=words)
    docs = write("questions.csv", as_csv(zip(texts, [x for [x] in labels], strict=True)))
    ids = ["svm", "cosine-knn", "naive-bayes", "tfidf-svm"]
    call = "run", docs, "--runs", 2, "--format", "csv", *(f"--method={id}" for id in ids)
    assert min(means(chisim(*call).stdout).values()) > 0.95
    assert means(chisim(*call, "--stopwords", "english").stdout)["svm"] < 0.7
