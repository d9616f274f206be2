"""A saved model comes back as it was, and a damaged file is refused."""

import io
import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from chisim_cli import ChisimError, TextClassifier
from chisim_cli.classifier.model_file import SCHEMA
from chisim_cli.files.model_file import FORMAT_VERSION
from tests.helpers import EXAMPLE, write

TEXTS = ["flour and butter", "oven and dough", "moon and stars", "comet and planet"]


def contents(path):
    with np.load(path) as entries:
        arrays = dict(entries)
    return json.loads(arrays.pop("header").tobytes()), arrays


def rewritten(model, header=None, **changes):
    """Return the model file's bytes, with these keys of its header and these arrays replaced."""
    old_header, arrays = contents(model)
    content = json.dumps(old_header | (header or {})).encode()
    buffer = io.BytesIO()
    np.savez(buffer, header=np.frombuffer(content, np.uint8), **arrays | changes)
    return buffer.getvalue()


def flipped(model):
    content = model.read_bytes()
    return content[:-9000] + bytes(99 * [7]) + content[-8901:]


class Trap:
    """Creates the file `sprung` if it is ever unpickled."""

    def __reduce__(self):
        return open, ("sprung", "w")


DAMAGE = {
    "cut off": (lambda m: m.read_bytes()[:-99], "is damaged"),
    "flipped": (flipped, "is damaged"),
    "empty": (lambda m: b"", "is damaged"),
    "newer": (lambda m: rewritten(m, {"format_version": FORMAT_VERSION + 1}), "a newer chisim"),
    "misfit": (lambda m: rewritten(m, intercepts=np.ones(3)), "is damaged"),
    "no values": (lambda m: rewritten(m, {"values": {}}), "is damaged"),
    "pickle": (lambda m: rewritten(m, intercepts=np.array([Trap()])), "is damaged"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_bad_model_file(chisim, kind):
    chisim("train", EXAMPLE, "--out", "m.chisim", "--folds", 0)
    change, cause = DAMAGE[kind]
    result = chisim("predict", write("bad", change(Path("m.chisim"))), EXAMPLE, status=2)
    assert cause in result.stderr and not result.stdout and not Path("sprung").exists()


def test_a_file_has_the_schemas_fields_and_no_others():
    TextClassifier().fit(TEXTS, list("aabb")).save("m")
    header, arrays = contents("m")
    assert sorted([*header["values"], *arrays]) == sorted(SCHEMA)


@pytest.mark.parametrize(
    "pair",
    [
        (date(2020, 1, 2), date(2021, 3, 4)),
        (datetime(2020, 1, 2, 3, tzinfo=UTC), datetime(2021, 3, 4, tzinfo=UTC)),
        (pd.Timestamp("2020-01-02"), pd.Timestamp("2021-03-04")),
        (np.datetime64("2020-01-02", "ns"), np.datetime64("2021-03-04", "ns")),
        (timedelta(days=1), timedelta(days=2)),
        (Decimal("1.10"), Decimal("2.5")),
        (b"a", b"b"),
        (False, True),
        (1.5, 2.5),
    ],
    ids=lambda pair: type(pair[0]).__name__,
)
def test_labels_come_back_as_they_were(pair):
    labels = [pair[0], pair[0], pair[1], pair[1]]
    TextClassifier().fit(TEXTS, labels).save("m")
    assert list(TextClassifier.load("m").predict(TEXTS)) == labels


def test_a_random_state_comes_back():
    model = TextClassifier(random_state=np.random.RandomState(3)).fit(TEXTS, list("aabb"))
    model.save("m")
    assert TextClassifier.load("m").random_state.random() == model.random_state.random()


@pytest.mark.parametrize(
    "pair",
    [pd.period_range("2020", periods=2, freq="Y"), pd.to_datetime([1, 2])],
    ids=["periods", "nanoseconds"],
)
def test_a_label_that_cannot_be_saved_is_an_error_and_the_old_file_stays(pair):
    old = write("m", "the old model")
    model = TextClassifier().fit(TEXTS, [pair[0], pair[0], pair[1], pair[1]])
    with pytest.raises(ChisimError, match="cannot hold"):
        model.save(old)
    assert old.read_text() == "the old model"
