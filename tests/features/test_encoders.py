"""Encoders as tiny ONNX models: in a folder, and on a hub of our own on the loopback address."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from chisim_cli.errors import ChisimError
from chisim_cli.features.encoders.choice import pinned
from chisim_cli.features.encoders.encoder import _load, encode
from tests.helpers import COMMAND, EXAMPLE, write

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
    [found] = encode(pinned(folder), [text])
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


@pytest.fixture
def hub():
    """It serves the folder `tiny` as any repository, but refuses the files named in `broken`."""

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            files = [x.relative_to("tiny").as_posix() for x in Path("tiny").rglob("*.*")]
            name = self.path.split("/", 5)[-1]
            if "/tree/" in self.path:
                listing = [{"type": "file", "path": x, "size": 1, "oid": "0"} for x in files]
                self.content = json.dumps(listing).encode()
            else:
                self.content = Path("tiny", name).read_bytes() if name in files else b""
            self.send_response(403 if name in server.broken else 200 if self.content else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha1(self.content).hexdigest())
            self.send_header("Content-Length", str(len(self.content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.content)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.broken = [], []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def call_with(hub, *arguments, home="home", program=COMMAND):
    clean = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
    own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": home}
    command = [*program, *map(str, arguments)]
    return subprocess.run(command, env=clean | own, capture_output=True, text=True)


@pytest.mark.slow
def test_a_repository_that_is_partly_cached_gives_the_same_model(hub):
    encoder({POOLING: {"pooling_mode": "cls"}, "config.json": {}})
    wanted = ["tokenizer.json", "config.json", "onnx/model.onnx"]
    code = f"import huggingface_hub as h; [h.hf_hub_download('our/tiny', x) for x in {wanted}]"
    assert call_with(hub, code, home="partly", program=[sys.executable, "-c"]).returncode == 0
    classify = ["classify", EXAMPLE, EXAMPLE, "--encoder", "our/tiny"]
    assert call_with(hub, *classify, home="partly").stdout == call_with(hub, *classify).stdout != ""


@pytest.mark.slow
def test_a_hub_is_asked_once_and_its_error_picks_no_other_file(hub):
    call = partial(call_with, hub)
    encoder(model="model.onnx")
    encoder({POOLING: {"pooling_mode": "cls"}}, external=True)
    train = ["train", EXAMPLE, "--encoder", "our/tiny", "--out", "m", "--folds", 0]
    train += ["--set", "methods.chisim-text.encoder_weight=1"]  # or the labels would drop it
    hub.broken = ["onnx/model.onnx"]
    assert "could not get the encoder" in call(*train).stderr
    hub.broken = []
    assert call(*train).returncode == 0
    hub.requests.clear()
    assert call(*train).returncode == 0
    cached = call("predict", "m", EXAMPLE)
    assert not hub.requests and "Downloading" not in cached.stderr
    elsewhere = call("predict", "m", EXAMPLE, home="another")
    assert "Downloading onnx/model.onnx" in elsewhere.stderr and elsewhere.stdout == cached.stdout
