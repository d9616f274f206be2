"""Encoders as tiny ONNX models in a folder."""

import json
import os
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from chisim_cli.base.errors import ChisimError
from chisim_cli.features.encoders.choice import pinned
from chisim_cli.features.encoders.encoder import _load, _LoadedEncoder, encode
from tests.helpers import EXAMPLE, write
from tests.plain_text import unit

WORDS = ["?", "moon", "dough", "wheel", "soil", "query"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 64)).astype(np.float32)
MOON, DOUGH, WHEEL, QUERY = TABLE[[1, 2, 3, 5]]


def encoder(files=None, *, model="onnx/model.onnx", table=TABLE, more_input=None, external=False):
    """A folder whose model gives each token its row of the table, or of its place in the text."""
    inputs = ["input_ids", *([more_input] if more_input else [])]
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", inputs[-1]], ["tokens"])],
        "tiny",
        [helper.make_tensor_value_info(x, TensorProto.INT64, [1, "n"]) for x in inputs],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "n", 64])],
        [numpy_helper.from_array(table, "table")],
    )
    made = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    path = write(Path("tiny", model), "")
    onnx.save(made, path, save_as_external_data=external, location="weights.bin")
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"},
    }
    for name, content in {"tokenizer.json": tokenizer, **(files or {})}.items():
        write(Path("tiny", name), json.dumps(content))
    _load.cache_clear()  # as in a new process
    return "tiny"


def assert_encodes_as(folder, expected, text="moon dough wheel"):
    [found] = encode(replace(pinned(folder), most_pieces=1), [text])
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), atol=1e-6)


POOLING = "1_Pooling/config.json"
LIMIT = "tokenizer_config.json"
PROMPT = {"prompts": {"q": "query "}, "default_prompt_name": "q"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, MOON + DOUGH + WHEEL),
        ({POOLING: {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}}, MOON),
        ({POOLING: {"pooling_mode": "lasttoken"}}, WHEEL),
        ({POOLING: {"pooling_mode_max_tokens": True}}, TABLE[1:4].max(axis=0)),
        ({POOLING: {"pooling_mode_weightedmean_tokens": True}}, MOON + 2 * DOUGH + 3 * WHEEL),
        ({"sentence_bert_config.json": {"max_seq_length": 2}}, MOON + DOUGH),
        ({"sentence_bert_config.json": {}, LIMIT: {"model_max_length": 2}}, MOON + DOUGH),
        ({"config.json": {"max_position_embeddings": 1}}, MOON),
        ({"config_sentence_transformers.json": PROMPT}, QUERY + MOON + DOUGH + WHEEL),
    ],
)
def test_the_repositorys_configuration_is_followed(files, expected):
    assert_encodes_as(encoder(files), expected)


@pytest.mark.parametrize(("limit", "n_dough"), [(300, 44), (1e30, 0)])
def test_the_tokenizers_limit_may_be_above_the_usual_one(limit, n_dough):
    folder = encoder({LIMIT: {"model_max_length": limit}})
    assert_encodes_as(folder, 256 * MOON + n_dough * DOUGH, "moon " * 256 + "dough " * 100)


def test_a_long_text_is_read_in_four_pieces_and_the_first_counts_twice():
    model = pinned(encoder({LIMIT: {"model_max_length": 10}}))
    quarters = ["moon  " * 100, "dough " * 100, "wheel " * 100, "query " * 100]
    short, long = encode(model, ["moon dough", "".join(quarters)])
    np.testing.assert_allclose(short, unit(MOON + DOUGH), atol=1e-6)
    expected = 2 * unit(MOON) + unit(DOUGH) + unit(WHEEL) + unit(QUERY)
    np.testing.assert_allclose(long, unit(expected), atol=1e-6)


@pytest.mark.parametrize("options", [{"external": True}, {"model": "onnx/model_qint8_arm64.onnx"}])
def test_other_layouts(options):
    assert_encodes_as(encoder(**options), MOON + DOUGH + WHEEL)


def test_position_ids():
    assert_encodes_as(encoder(more_input="position_ids"), TABLE[:3].sum(axis=0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"files": {"modules.json": [{"type": "models.Dense", "path": "2"}]}}, "a Dense layer"),
        ({"files": {POOLING: {"pooling_mode": ["cls", "max"]}}}, "pools by cls and max"),
        ({"files": {"config.json": []}}, "should hold a dict"),
        ({"more_input": "task_id"}, "needs the input task_id"),
        ({"model": "model.bin"}, "neither an ONNX model nor"),
    ],
)
def test_what_cannot_be_followed_is_refused(options, message):
    with pytest.raises(ChisimError, match=message):
        encode(pinned(encoder(**options)), ["moon"])


@pytest.mark.parametrize("external", [False, True])
def test_changed_weights_are_refused_by_a_model_and_recomputed_by_a_run(chisim, external):
    method = "{algorithm: chisim_text, encoder: tiny}"
    write("c.yaml", f"dataset: {EXAMPLE}\nprotocol: {{runs: 1}}\nmethods: {{m: {method}}}")
    chisim("train", EXAMPLE, "--encoder", encoder(external=external), "--out", "m", "--folds", 0)
    chisim("run", "c.yaml")
    chisim("run", "c.yaml")
    assert len(list(Path("cache/scores").iterdir())) == 1
    Path("tiny/onnx/weights.bin").unlink(missing_ok=True)
    encoder(table=TABLE[::-1].copy(), external=external)
    assert "has changed since" in chisim("predict", "m", EXAMPLE, status=2).stderr
    chisim("run", "c.yaml")
    assert len(list(Path("cache/scores").iterdir())) == 2


@pytest.mark.parametrize(("given", "expected"), [(None, "1"), ("0", "0")])
def test_telemetry_is_off_unless_the_user_has_chosen(monkeypatch, given, expected):
    folder = encoder()
    encode(pinned(folder), ["moon"])  # the runtime has started, with telemetry off
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    if given:
        monkeypatch.setenv("ORT_DISABLE_TELEMETRY", given)
    _load.cache_clear()
    encode(pinned(folder), ["moon"])
    assert os.environ["ORT_DISABLE_TELEMETRY"] == expected


def n_encoded(monkeypatch):
    """Return a list that grows by the number of texts that the model is run on."""
    counts, batches = [], _LoadedEncoder.batches
    monkeypatch.setattr(
        _LoadedEncoder, "batches", lambda model, x: counts.append(len(x)) or batches(model, x)
    )
    return counts


DAMAGE = {
    "no database": lambda content: b"x" * len(content),
    "cut short": lambda content: content[: len(content) // 2],
    "later pages": lambda content: content[:4096] + b"\xff" * (len(content) - 4096),
    "a column's name": lambda content: content.replace(b"vector BLOB", b"sector BLOB"),
    "a keyword": lambda content: content.replace(b"PRIMARY KEY", b"PRIMARY \xffEY"),
    "a vector": lambda content: content.replace(
        (MOON / np.linalg.norm(MOON)).tobytes()[:8], bytes(8)
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_of_vectors_is_made_anew(monkeypatch, damage):
    tiny = pinned(encoder())
    texts = ["moon", *(f"dough wheel {number}" for number in range(100))]
    expected = encode(tiny, texts)
    [path] = Path("cache/vectors").iterdir()
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    counts = n_encoded(monkeypatch)
    assert (encode(tiny, texts) == expected).all()
    assert (encode(tiny, texts) == expected).all()
    assert counts == [1 if damage == "a vector" else len(texts)]


def test_a_busy_cache_of_vectors_is_kept(monkeypatch):
    tiny = pinned(encoder())
    expected = encode(tiny, ["moon"])
    [path] = Path("cache/vectors").iterdir()
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, timeout: connect(path, timeout=0))
    counts = n_encoded(monkeypatch)
    with closing(connect(path)) as other_process:
        other_process.execute("BEGIN EXCLUSIVE")
        assert (encode(tiny, ["moon"]) == expected).all()
        assert other_process.execute("SELECT count(*) FROM vectors").fetchone() == (1,)
    encode(tiny, ["moon"])
    assert counts == [1] and path.exists()


def test_vectors_of_another_runtime_are_not_reused(monkeypatch):
    tiny = pinned(encoder())
    counts = n_encoded(monkeypatch)
    encode(tiny, ["moon"])
    monkeypatch.setattr("onnxruntime.__version__", "0.1")
    _load.cache_clear()
    encode(tiny, ["moon"])
    assert counts == [1, 1]


def test_vectors_of_a_kernel_that_rounds_differently_are_not_reused(monkeypatch):
    tiny = pinned(encoder())
    first = encode(tiny, ["moon"])
    vectors = _LoadedEncoder._vectors
    monkeypatch.setattr(_LoadedEncoder, "_vectors", lambda *x: np.nextafter(vectors(*x), 2))
    _load.cache_clear()
    assert (encode(tiny, ["moon"]) == np.nextafter(first, 2)).all()
