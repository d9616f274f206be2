"""A model file with edited fields is either refused or gives answers. It never crashes."""

import subprocess

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chisim_cli.classifier import model_file as schema
from chisim_cli.cli.main import main
from chisim_cli.topics import model_file
from tests.files.test_model_file import contents, rewritten
from tests.helpers import COMMAND, EXAMPLE, as_csv, example_rows, nested_subjects, write

SCHEMAS = {"classifier": schema.SCHEMA, "clusterer": model_file.SCHEMA}
NUMBERS = [-1, 0, 1, 3, 5000, 2**31 - 1, 2**31, 2**62, -(2**62)]
VALUES = [
    *NUMBERS,
    10**400,
    0.5,
    float("nan"),
    None,
    True,
    "",
    "a b",
    [],
    [[]],
    ["a"],
    {},
    {"a": 1},
]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Train models with word vectors, a disputed text and sub-topics.

    Only the student's fields are then empty.
    """
    folder = tmp_path_factory.mktemp("models")
    rows = example_rows()
    data = write(folder / "d.csv", as_csv([*rows, (rows[0][0], "baking")]))
    nested = write(folder / "n.txt", "\n".join(nested_subjects()[0]))
    for call in (
        ["train", data, "--unlabelled", nested, "--folds", 0, "--out", folder / "classifier"],
        ["cluster", nested, "-k", 2, "--save", folder / "clusterer"],
    ):
        assert CliRunner().invoke(main, list(map(str, call))).exit_code == 0
    write(folder / "new.txt", "\n".join([*dict(rows[:9]), *nested_subjects()[0][::20]]))
    return folder


@st.composite
def edits_of_array(draw, array):
    how = draw(st.sampled_from(["entry", "all", "cut", "longer", "reversed", "type", "axes"]))
    if not array.size:
        array = np.ones((1,) * array.ndim, array.dtype)
    if how in ("entry", "all"):
        is_float = array.dtype.kind == "f"
        edited = array.astype(draw(st.sampled_from([array.dtype, float if is_float else np.int64])))
        place = draw(st.integers(0, array.size - 1)) if how == "entry" else slice(None)
        with np.errstate(all="ignore"):
            number = draw(st.sampled_from(NUMBERS + [np.nan, np.inf] * is_float))
            edited.flat[place] = np.array(number).astype(edited.dtype)
        return edited
    if how == "cut":
        return array[..., : draw(st.sampled_from([0, 1, -1]))]
    if how == "type":
        with np.errstate(all="ignore"):
            return array.astype(draw(st.sampled_from(["u1", "i1", "u8", "f2", "f8", ">i4", "U3"])))
    others = {"longer": np.concatenate([array, array]), "reversed": array[::-1]}
    return others.get(how, array[None])


def edits_of_value(value):
    other = st.sampled_from(VALUES)
    if not isinstance(value, list) or not value:
        return other | other.map(lambda item: [item])
    return other | st.sampled_from([value[1:], value * 2]) | other.map(lambda x: [x, *value[1:]])


@pytest.mark.parametrize(("kind", "name"), [(x, name) for x in SCHEMAS for name in SCHEMAS[x]])
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_each_field(models, kind, name, data):
    header, arrays = contents(models / kind)
    if name in arrays:
        content = rewritten(models / kind, **{name: data.draw(edits_of_array(arrays[name]))})
    else:
        edited = header["values"] | {name: data.draw(edits_of_value(header["values"][name]))}
        content = rewritten(models / kind, {"values": edited})
    for command in ("predict", "count"):
        call = [command, str(write("edited", content)), str(models / "new.txt")]
        result = CliRunner().invoke(main, call, catch_exceptions=False)
        assert result.exit_code == 0 or "is damaged" in result.stderr or "encoder" in result.stderr


@pytest.mark.slow
def test_counts_that_sum_to_nothing(models):
    _, arrays = contents(models / "classifier")
    counts = np.full(len(arrays["coefficients_per_feature"]), 5000)
    counts[-1] = -counts[:-1].sum()
    model = write("edited", rewritten(models / "classifier", coefficients_per_feature=counts))
    result = subprocess.run([*COMMAND, "predict", model, EXAMPLE], capture_output=True, text=True)
    assert result.returncode == 2 and "is damaged" in result.stderr
