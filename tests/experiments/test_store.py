import json
import shutil
from pathlib import Path

from chisim_cli.experiments.results.record import FORMAT_VERSION, read_record
from tests.helpers import EXAMPLE, ROOT, write


def test_results_can_be_moved_with_their_data(chisim):
    write("here/data/d.csv", EXAMPLE.read_text()), write("here/stop.txt", "the")
    options = ["--method", "cosine-knn", "--runs", 2, "--stopwords", "here/stop.txt"]
    chisim("run", "here/data/d.csv", *options, "--out", "here/results")
    [saved] = Path("here/results").iterdir()
    assert '"path": "../../data/d.csv"' in (saved / "scores.json").read_text()
    shutil.move("here", "there")
    assert chisim("check", saved.name, "--results", "there/results").stdout == "ok d\n"


def test_a_first_version_record_opens_whole():
    folder = ROOT / "tests/released/v1/results/sweep"
    stored, record = json.loads((folder / "scores.json").read_text()), read_record(folder)
    assert (stored["format_version"], record.format_version) == (1, FORMAT_VERSION)
    for old, new in zip(stored["points"], record.points, strict=True):
        assert (old["at"], old["scores"]) == (new.at, new.scores)
        assert old["config"]["methods"] == new.config.methods
        assert old["data"].items() <= new.data.model_dump().items()
