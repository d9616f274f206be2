import inspect
import json
import re
import shutil
from hashlib import sha256
from pathlib import Path

import click
import numpy as np
import pytest

import chisim_cli
from chisim_cli.cli.main import main
from chisim_cli.features.languages import grammar_words
from tests.annotate.sitting import Sitting, written
from tests.helpers import EXAMPLE, ROOT, as_csv, records, require_corpus, require_encoder, write

V1 = Path(__file__).parent / "v1"
V2 = Path(__file__).parent / "v2"
V3 = Path(__file__).parent / "v3"
V4 = Path(__file__).parent / "v4"
CORPUS_OF = {"corpus": "reuters21578", "standard": "20ng-bydate"}
EXPERIMENTS = [
    pytest.param(path.stem, marks=[pytest.mark.slow] * (path.stem in CORPUS_OF))
    for path in sorted(V1.glob("configs/*.yaml"))
]


def frozen(name, release=V1):
    return json.loads((release / f"{name}.json").read_text(encoding="utf-8"))


def of_each_release(name):
    return [
        pytest.param(key, value, id=f"{release.name}-{key}")
        for release in (V1, V2, V3)
        for key, value in frozen(name, release).items()
    ]


@pytest.fixture(autouse=True)
def users_folder(isolated, tmp_path):
    for release in (V2, V3, V4):
        shutil.copytree(release, tmp_path / release.name)
        shutil.copy(EXAMPLE, tmp_path / release.name)
    shutil.copytree(V1, tmp_path, dirs_exist_ok=True)
    shutil.copy(EXAMPLE, tmp_path)
    write("few.csv", "".join(EXAMPLE.read_text().splitlines(keepends=True)[:17]))
    for path in Path("results").glob("*/scores.json"):
        write(path, path.read_text().replace("/FOLDER", tmp_path.as_posix()))


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_record_still_checks(chisim, name):
    if name in CORPUS_OF:
        require_corpus(CORPUS_OF[name])
    result = chisim("check", f"results/{name}")
    assert (result.stdout, result.stderr) == (f"ok {name}\n", "")
    assert chisim("check", name).stdout == f"ok {name}\n"  # from its config


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_config_gives_its_scores(chisim, name):
    if name in CORPUS_OF:
        require_corpus(CORPUS_OF[name])
    today = records(chisim("run", f"configs/{name}.yaml", "--format", "csv").stdout)
    for released in records((V1 / "results" / name / "table.csv").read_text()):
        assert any(released.items() <= row.items() for row in today)


def test_a_rerun_knows_the_old_record_for_its_own(chisim):
    chisim("run", "configs/every-other-key.yaml")
    assert not list(Path("results").glob("*@*"))


@pytest.mark.parametrize(
    ("call", "lines"), frozen("calls").items(), ids=range(len(frozen("calls")))
)
def test_a_call_gives_its_columns_and_values(chisim, call, lines):
    if "--method svm" in call:  # which on a user's file has other defaults: see the changelog
        values = ",".join(map(str, frozen("names", V3)["LinearSVM"]["parameters"]["C"]))
        call += f" --set preprocessing.weighting=binary --set methods.svm.C=[{values}]"
    today, released = records(chisim(*call.split()).stdout), records("\n".join(lines))
    assert list(today[0])[: len(released[0])] == list(released[0])
    metrics = {row.get("metric") for row in released}  # a new score is a new row
    today = [row for row in today if row.get("metric") in metrics]
    for new, old in zip(today, released, strict=True):
        assert new.get("text", "").startswith(old.pop("text", "").rstrip("…"))
        assert old.items() <= new.items()


@pytest.mark.parametrize(("name", "released"), of_each_release("commands"))
def test_a_command_keeps_its_arguments_and_flags(name, released):
    command = main
    for word in name.split():
        command = command.commands[word]
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    for argument, nargs in zip(arguments, released["arguments"], strict=False):
        assert argument.nargs in (nargs, -1)  # what took one file may take several
    assert len(arguments) >= len(released["arguments"])
    assert not any(p.required for p in arguments[len(released["arguments"]) :])
    assert set(released["flags"]) <= {flag for p in command.params for flag in p.opts}


# The changelog has the upgrade step for each.
NEW_DEFAULTS = {
    "TextClassifier": {"encoder": "auto", "encoder_weight": None, "log_ratio_power": None},
    "TextClusterer": {"encoder": "auto"},
}


@pytest.mark.parametrize(("name", "released"), of_each_release("names"))
def test_a_public_name_keeps_its_parameters_in_order(name, released):
    estimator = getattr(chisim_cli, name)
    parameters = inspect.signature(estimator).parameters.values()
    defaults = [[p.name, None if p.default is p.empty else p.default] for p in parameters]
    expected = [
        [key, NEW_DEFAULTS.get(name, {}).get(key, x)] for key, x in released["parameters"].items()
    ]
    if expected[-1][0] == "options":  # keywords, which have no position
        assert defaults[-1] == expected.pop()
    assert json.loads(json.dumps(defaults))[: len(expected)] == expected
    for method, parameters in released["methods"].items():
        today = [x for x in inspect.signature(getattr(estimator, method)).parameters if x != "self"]
        assert today[: len(parameters)] == parameters


def test_the_shipped_configs_keep_their_names_unless_the_changelog_retires_them():
    names = [*frozen("shipped"), *frozen("shipped", V2)]
    missing = [name for name in names if not (ROOT / "configs" / f"{name}.yaml").exists()]
    [retired] = re.findall("The studies .* are retired", (ROOT / "docs/changelog.md").read_text())
    assert [name for name in missing if f"`{name.removeprefix('studies/')}`" not in retired] == []


def assert_same_answers(output, expected):
    """But for a model of version 1, whose reasons no longer name words such as "the"."""
    for new, old in zip(records(output), records(expected.read_text()), strict=True):
        assert [name for name in new if name in old] == list(old)
        if old.get("flag") == "no text":  # an empty text has since lost its guessed label
            assert [new[name] for name in ("label", "score", "confidence")] == ["", "", ""]
            assert new["flag"] == "no text"
            continue
        if not {V3, V4} & set(expected.parents):
            reasons = set(old.pop("because", "").split(", ")) - {
                *grammar_words([], np.zeros(0)),
                "",
            }
            assert reasons <= set(new.get("because", "").split(", "))
        for name in old.keys() & {"score", "confidence"}:
            assert float(new[name]) == pytest.approx(float(old.pop(name)), abs=2e-4)
        assert old.items() <= new.items()


@pytest.mark.parametrize("kind", ["classifier", "several-labels", "clusterer"])
def test_a_model_of_format_1_gives_its_answers(chisim, kind):
    folder = V1.parent / "models-1"
    output = chisim("predict", folder / f"{kind}.chisim", folder / "new.txt").stdout
    assert_same_answers(output, folder / f"{kind}.csv")


@pytest.mark.parametrize(("kind", "column"), [("classifier", "label"), ("clusterer", "groups")])
def test_a_model_whose_words_were_not_folded_keeps_its_labels(chisim, kind, column):
    """But for the words that folding makes one: Maße and Masse, sınır and sinir."""
    model = V1.parent / "models-1" / f"unfolded-{kind}.chisim"
    today = records(chisim("predict", model, model.with_name("unfolded.txt")).stdout)
    released = records(model.with_suffix(".csv").read_text())
    changed = {
        x["text"] for x, old in zip(today, released, strict=True) if x[column] != old[column]
    }
    assert changed <= {"maße", "masse", "sınır"}


@pytest.mark.parametrize(
    ("release", "name"),
    [(x, name) for x in (V2, V3) for name in frozen("models", x) if name != "encoder"],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_released_model_gives_its_answers(chisim, release, name):
    """From the command and from Python, and also once it is saved again in today's format."""
    released = frozen("models", release)[name]
    estimator_class = getattr(chisim_cli, released["class"])
    texts = [row["text"] for row in records((release / "new.csv").read_text())]
    original = release / "models" / f"{name}.chisim"
    estimator_class.load(original).save("again.chisim")
    for path in (original, "again.chisim"):
        output = chisim("predict", path, release / "new.csv").stdout
        assert_same_answers(output, original.with_suffix(".csv"))
        estimator = estimator_class.load(path)
        assert released["parameters"].items() <= estimator.get_params().items()
        assert [np.asarray(x).tolist() for x in estimator.predict(texts)] == released["predict"]
        values = getattr(estimator, "predict_proba", None) or estimator.transform
        np.testing.assert_allclose(values(texts), released["values"], atol=2e-4)


@pytest.mark.parametrize("has_its_output", [True, False])
def test_a_released_journal_gives_its_labels_and_goes_on(has_its_output):
    out = Path("v3/journal/labelled.csv")
    released = written(out)
    if not has_its_output:
        out.unlink()
    sitting = Sitting("v3/journal/docs.csv", "--out", out, "--classes", "v3/example-classes.txt")
    assert written(out) == released and len(released) == 11
    assert sitting.classes() == ["astronomy", "cooking", "cycling", "gardening"]
    assert [sitting.get("status")[name] for name in ("checks", "skipped")] == [2, 1]
    sitting.post("undo")
    sitting.stop()
    assert written(out) == {x: y.replace("cooking", "baking") for x, y in released.items()}


def test_a_journal_of_the_first_format_finds_a_text_whose_cleaning_has_changed():
    """The hash is the one that commit a8342f5 gives this text."""
    text = 'A comet over the harbour &lt;BR&gt;&lt;FONT face="verdana" siz'
    answer = {"text": "87c4ab057455b2cde3d171b9f971ed16", "labels": ["sky"], "is_check": True}
    write("labelled.csv.journal", json.dumps({"event": "answer", **answer}) + "\n")
    for _ in range(2):
        Sitting("v4/journal/docs.csv", "--out", "labelled.csv").stop()
        assert written() == {text: "sky"} and written(column="drawn") == {text: "random"}


@pytest.mark.parametrize("has_its_output", [True, False])
def test_a_journal_of_the_second_format_gives_its_labels_notes_and_draws(has_its_output):
    """It has a skip, an Undo, a list with two blanks, an edit of the file and three renamings."""
    out = Path("v4/journal/labelled.csv")
    labels, notes, drawn = (written(out, name) for name in ("label", "unsure_note", "drawn"))
    if not has_its_output:
        out.unlink()
    sitting = Sitting("v4/journal/docs.csv", "--out", out)
    assert (written(out), written(out, "unsure_note")) == (labels, notes) and len(labels) == 17
    assert sitting.classes() == ["astronomy", "cooking", "bikes", "plants"]
    assert drawn.items() <= written(out, "drawn").items()
    assert len(written(out, "drawn")) == len(drawn) + 2  # the blanks, which that release forgot
    assert not list(out.parent.glob("*-edited-*"))
    sitting.post("undo")
    sitting.stop()
    assert written(out) == {x: y.replace("plants", "gardening") for x, y in labels.items()}


def test_a_journal_of_the_second_format_finds_a_text_of_which_more_is_read_now():
    docs = Path("v4/journal/docs.csv")
    rows = [row["text"] for row in records(docs.read_text())]
    journal = Path("v4/journal/labelled.csv.journal")
    write(journal, re.sub(r'"ids":\[[^]]*\]', '"ids":[]', journal.read_text()))
    longer = f"{rows[0]}\nData: the rest of a mail that used to be cut here."
    write(docs, as_csv([(text,) for text in [longer, *rows[1:]]], ["text"]))
    Sitting(docs, "--out", "v4/journal/labelled.csv").stop()
    assert written("v4/journal/labelled.csv")[longer] == "astronomy"


def old_answer(text, **fields):
    """A line of the second format, as commit 022afb2 writes one for a plain text."""
    spelling, key = (sha256(x.encode()).hexdigest() for x in (text, text.lower()))
    signs = {"text": key[:32], "spelling": spelling[:16], "excerpt": text[:120]}
    return {"event": "answer", **signs, "labels": ["mine"], "is_check": False, **fields}


def write_old_journal(texts, answers):
    added = [old_answer(text)["spelling"] for text in texts]
    start = {"event": "start", "options": {}, "text_columns": ["text"], "classes": {}}
    start |= {"renamed": {}, "added": added, "removed": []}
    write("labelled.csv.journal", "".join(json.dumps(x) + "\n" for x in (start, *answers)))


def test_a_mail_that_used_to_be_cut_keeps_its_label():
    write("mail/a.eml", "Subject: Export\n\nHello\nData: 300 rows are missing from the export\n")
    write_old_journal(["Export Hello"], [old_answer("Export Hello", ids=["a.eml"])])
    Sitting("mail", "--out", "labelled.csv").stop()
    [(text, label)] = written().items()
    assert "300 rows" in text and label == "mine"


def test_a_sample_that_the_user_drew_gains_no_rows():
    texts = [row["text"] for row in records(EXAMPLE.read_text())]
    write("docs.csv", as_csv(zip(texts), ["text"]))
    write_old_journal(texts, [old_answer(x, is_check=True, list_key="own") for x in texts[:20]])
    Sitting("docs.csv", "--out", "labelled.csv").stop()
    assert written(column="drawn") == dict.fromkeys(texts[:20], "random")


@pytest.mark.parametrize("kind", ["classifier", "clusterer"])
def test_a_model_of_format_3_gives_its_answers(chisim, kind):
    model = V4 / "models" / f"{kind}.chisim"
    assert_same_answers(chisim("predict", model, V4 / "new.csv").stdout, model.with_suffix(".csv"))


def test_a_released_model_with_an_encoder_gives_its_labels(chisim):
    """Only its labels: an 8-bit encoder's sums differ between processors."""
    require_encoder()
    model = V2 / "models" / "encoder.chisim"
    today = records(chisim("predict", model, V2 / "new.csv").stdout)
    released = records(model.with_suffix(".csv").read_text())
    for row in (0, 3):
        assert today[row]["label"] == released[row]["label"]
        assert float(today[row]["score"]) == pytest.approx(float(released[row]["score"]), abs=0.05)


@pytest.mark.parametrize(("call", "released"), frozen("columns", V2).items())
def test_a_call_keeps_its_columns_in_order(chisim, monkeypatch, call, released):
    monkeypatch.chdir("v2")
    today = chisim(*call.split()).stdout.partition("\n")[0].split(",")
    assert [name for name in today if name in released] == released


@pytest.mark.parametrize(
    ("release", "name"), [("v2", "groups"), ("v2", "given-split"), ("v3", "texts")]
)
def test_a_later_record_checks_and_its_config_gives_its_scores(chisim, monkeypatch, release, name):
    monkeypatch.chdir(release)
    assert chisim("check", name).stdout == f"ok {name}\n"
    today = records(chisim("run", f"configs/{name}.yaml", "--format", "csv").stdout)
    for released in records((V1.with_name(release) / "results" / name / "table.csv").read_text()):
        assert any(released.items() <= row.items() for row in today)


def test_pythons_results_keep_their_columns():
    results = chisim_cli.run("v2/configs/groups.yaml", jobs=1)
    for name, released in frozen("frames", V2).items():
        assert [column for column in getattr(results, name) if column in released] == released
