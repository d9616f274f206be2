import inspect
import json
import shutil
from pathlib import Path

import click
import pytest

import chisim_cli
from chisim_cli.cli.main import main
from tests.helpers import EXAMPLE, ROOT, records, require_corpus, write

V1 = Path(__file__).parent / "v1"
CORPUS_OF = {"corpus": "reuters21578", "standard": "20ng-bydate"}
EXPERIMENTS = [
    pytest.param(path.stem, marks=[pytest.mark.slow] * (path.stem in CORPUS_OF))
    for path in sorted(V1.glob("configs/*.yaml"))
]


def frozen(name):
    return json.loads((V1 / f"{name}.json").read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def users_folder(isolated, tmp_path):
    shutil.copytree(V1, tmp_path, dirs_exist_ok=True)
    shutil.copy(EXAMPLE, tmp_path)
    write("few.csv", "".join(EXAMPLE.read_text().splitlines(keepends=True)[:17]))
    for path in Path("results").glob("*/scores.json"):
        write(path, path.read_text().replace("/FOLDER", tmp_path.as_posix()))


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_record_still_checks(chisim, name):
    if name in CORPUS_OF:
        require_corpus(CORPUS_OF[name])
    result = chisim("check", name)
    assert (result.stdout, result.stderr) == (f"ok {name}\n", "")


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_config_gives_its_scores(chisim, name):
    if name in CORPUS_OF:
        require_corpus(CORPUS_OF[name])
    today = records(chisim("run", f"configs/{name}.yaml", "--format", "csv").stdout)
    released = records((V1 / "results" / name / "table.csv").read_text())
    assert [row for row in released if row not in today] == []


def test_a_rerun_knows_the_old_record_for_its_own(chisim):
    chisim("run", "configs/every-other-key.yaml")
    assert not list(Path("results").glob("*@*"))


@pytest.mark.parametrize(
    ("call", "lines"), frozen("calls").items(), ids=range(len(frozen("calls")))
)
def test_a_call_gives_its_columns_and_values(chisim, call, lines):
    today, released = records(chisim(*call.split()).stdout), records("\n".join(lines))
    assert list(today[0])[: len(released[0])] == list(released[0])
    metrics = {row.get("metric") for row in released}  # a new score is a new row
    today = [row for row in today if row.get("metric") in metrics]
    for new, old in zip(today, released, strict=True):
        assert new.get("text", "").startswith(old.pop("text", "").rstrip("…"))
        assert old.items() <= new.items()


@pytest.mark.parametrize(("name", "released"), frozen("commands").items(), ids=frozen("commands"))
def test_a_command_keeps_its_arguments_and_flags(name, released):
    command = main
    for word in name.split():
        command = command.commands[word]
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    assert [p.nargs for p in arguments[: len(released["arguments"])]] == released["arguments"]
    assert not any(p.required for p in arguments[len(released["arguments"]) :])
    assert set(released["flags"]) <= {flag for p in command.params for flag in p.opts}


@pytest.mark.parametrize(("name", "released"), frozen("names").items(), ids=frozen("names"))
def test_a_public_name_keeps_its_parameters_in_order(name, released):
    estimator = getattr(chisim_cli, name)
    defaults = [[p.name, p.default] for p in inspect.signature(estimator).parameters.values()]
    expected = [list(item) for item in released["parameters"].items()]
    assert json.loads(json.dumps(defaults))[: len(expected)] == expected
    for method, parameters in released["methods"].items():
        today = list(inspect.signature(getattr(estimator, method)).parameters)[1:]
        assert today[: len(parameters)] == parameters


def test_the_shipped_configs_keep_their_names():
    assert [n for n in frozen("shipped") if not (ROOT / "configs" / f"{n}.yaml").exists()] == []


@pytest.mark.parametrize("kind", ["classifier", "several-labels", "clusterer"])
def test_a_model_of_format_1_gives_its_answers(chisim, kind):
    folder = V1.parent / "models-1"
    today = records(chisim("predict", folder / f"{kind}.chisim", folder / "new.txt").stdout)
    for new, old in zip(today, records((folder / f"{kind}.csv").read_text()), strict=True):
        for name in old.keys() & {"score", "confidence"}:
            assert float(new[name]) == pytest.approx(float(old.pop(name)), abs=2e-4)
        assert old.items() <= new.items()
