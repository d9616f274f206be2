"""An output is what its name says, replaces only its own kind, and leaks nothing."""

import gzip
import hashlib
import os
import pickle
import stat
import subprocess
import threading
from pathlib import Path

import pandas as pd
import pytest

import chisim_cli
from tests.helpers import COMMAND, EXAMPLE, example_rows, records, snapshot, write

TRAIN = ["train", EXAMPLE, "--folds", 0, "--out"]
PREDICT = ["predict", "m", EXAMPLE, "--out"]
PAGE = ["evaluate", "m", EXAMPLE, "--html"]


@pytest.fixture(autouse=True)
def model(isolated, chisim):
    chisim(*TRAIN, "m")
    return Path("m")


@pytest.mark.parametrize(
    "call",
    [
        [*TRAIN, "new.csv"],
        [*TRAIN, "data"],
        [*TRAIN, "data.chisim"],
        ["cluster", EXAMPLE, "--save", "data"],
        [*PREDICT, "new.chisim"],
        [*PREDICT, "new.html"],
        [*PREDICT, "new.xls"],
        [*PREDICT, "another"],
        [*PREDICT, "new.csv", "--format", "json"],
        [*PREDICT, "new.xlsx", "--format", "csv"],
        [*PAGE, "new.csv"],
        [*PAGE, "data"],
        ["count", "m", EXAMPLE, "--plot", "data.png"],
    ],
    ids=lambda call: " ".join(map(str, [call[0], *call[-2:]])),
)
def test_another_kind_of_name_or_file_is_refused(chisim, model, call):
    for name in ("data", "data.chisim", "data.png"):
        write(name, EXAMPLE.read_bytes())
    write("another", model.read_bytes())
    before = snapshot(".")
    chisim(*call, status=2)
    assert snapshot(".") == before


def test_saving_from_python_replaces_no_data_either(model):
    with pytest.raises(chisim_cli.ChisimError, match="no model file"):
        chisim_cli.TextClassifier.load(model).save(write("data", "text,label\n"))


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("o.parquet", pd.read_parquet),
        ("o.tsv", lambda name: pd.read_csv(name, sep="\t")),
        ("o.csv.gz", lambda name: pd.read_csv(gzip.open(name))),  # noqa: SIM115
        ("o.ndjson", lambda name: pd.read_json(name, lines=True, precise_float=True)),
        ("o.xlsx", pd.read_excel),
    ],
)
def test_a_file_holds_what_its_name_says_and_replaces_its_like(chisim, name, read):
    expected = chisim_cli.predict("m", EXAMPLE)[["label", "text", "confidence"]]
    for _ in range(2):
        chisim(*PREDICT, name)
        assert read(name)[list(expected)].values.tolist() == expected.values.tolist()


@pytest.mark.parametrize("call", [TRAIN, PREDICT, PAGE], ids=lambda call: call[0])
def test_a_link_is_written_through_and_the_mode_is_kept(chisim, call):
    target = write("elsewhere/target", "")
    target.chmod(0o600)
    Path("link").symlink_to(target)
    chisim(*call, "link")
    assert Path("link").is_symlink() and target.stat().st_size
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


@pytest.mark.parametrize("call", [TRAIN, PREDICT], ids=lambda call: call[0])
def test_a_named_pipe(chisim, call):
    os.mkfifo("pipe")
    reader = threading.Thread(target=lambda: write("got", Path("pipe").read_bytes()), daemon=True)
    reader.start()
    chisim(*call, "pipe")
    reader.join()
    output = chisim("predict", "got", EXAMPLE).stdout if call is TRAIN else Path("got").read_text()
    assert output == chisim("predict", "m", EXAMPLE).stdout


@pytest.mark.slow
@pytest.mark.parametrize("out", [">(cat >> got)", "/dev/stdout >> got"])
def test_what_the_shell_has_opened(out):
    got = write("got", "earlier\n")
    script = f'"$@" --out {out}; status=$?; wait; exit $status'
    subprocess.run(["bash", "-c", script, "-", *COMMAND, "predict", "m", EXAMPLE], check=True)
    earlier, _, rows = got.read_text().partition("\n")
    assert earlier == "earlier" and len(records(rows)) == 120


@pytest.mark.parametrize(
    "call", [["train", EXAMPLE, "--out", "other"], ["evaluate", "m", "few", EXAMPLE]], ids=str
)
def test_the_page_of_scores_has_texts_only_on_request(chisim, call):
    chisim(*TRAIN, "few", "--set", "dataset.per_class=3")

    def texts_in_page(*options):
        chisim(*call, "--html", "page.html", *options)
        page = Path("page.html").read_text()
        return [text for text, _ in example_rows() if text[:25] in page], page

    assert texts_in_page()[0] == []
    texts, page = texts_in_page("--with-texts")
    assert len(texts) > 100 and "This page holds the texts" in page


def test_the_page_of_topics_says_at_its_top_that_it_holds_the_texts(chisim):
    chisim("cluster", EXAMPLE, "-k", 2, "--html", "page.html")
    assert "This page holds the texts" in Path("page.html").read_text().partition("</header>")[0]


class Trap:
    def __reduce__(self):
        return open, ("sprung", "w")


def test_the_cache_is_private_and_runs_nothing(chisim):
    Path("cache/documents").mkdir(0o755, parents=True)
    run = ["run", EXAMPLE, "--method", "svm", "--method", "chisim-text", "--runs", 2]
    first = chisim(*run).stdout
    assert chisim(*run).stdout == first
    assert not [x for x in [Path("cache"), *Path("cache").rglob("*")] if x.stat().st_mode & 0o077]
    trap = pickle.dumps(Trap())
    for content in (trap, hashlib.sha256(trap).digest() + trap):
        for path in snapshot("cache"):
            path.write_bytes(content)
        assert chisim(*run).stdout == first and not Path("sprung").exists()
