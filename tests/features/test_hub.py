"""Encoders from a hub of our own, on the loopback address."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants

from chisim_cli.base.errors import ChisimError
from chisim_cli.features.encoders.choice import pinned
from chisim_cli.features.encoders.encoder import _load, checked_paths, encode
from tests.features.test_encoders import MOON, POOLING, assert_encodes_as, encoder
from tests.helpers import COMMAND, ENCODER, EXAMPLE, require_encoder, snapshot

TRAIN = ["train", EXAMPLE, "--out", "m", "--folds", 0]
TRAIN += ["--set", "methods.chisim-text.encoder_weight=1"]  # or the labels might drop the encoder


def git_id(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def tree_entry(name):
    """Describe a file as the hub does, which keeps all but small files in Git LFS."""
    content = Path("tiny", name).read_bytes()
    entry = {"type": "file", "path": name, "size": len(content), "oid": git_id(content)}
    if name.endswith(".json"):
        return entry
    lfs = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 1}
    return entry | {"oid": git_id(b"a pointer"), "lfs": lfs}


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Serve the folder `tiny` as any repository, to a client whose cache is the folder `home`.

    `hub.refusals` maps a file's name, or "tree" for the list of files, to an HTTP status.
    """

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            files = [x.relative_to("tiny").as_posix() for x in Path("tiny").rglob("*.*")]
            *_, revision, name = self.path.split("/", 5)
            if "/tree/" in self.path:
                name = "tree"
                folder = {"type": "directory", "path": "onnx", "oid": "0"}
                self.content = json.dumps([folder, *map(tree_entry, files)]).encode()
            else:
                self.content = Path("tiny", name).read_bytes() if name in files else b""
            if name in server.refusals:
                self.content = b'{"error": "Refused"}'
            self.send_response(server.refusals.get(name, 200 if self.content else 404))
            self.send_header("X-Repo-Commit", revision if len(revision) == 40 else "a" * 40)
            self.send_header("ETag", git_id(self.content))
            self.send_header("Content-Length", str(len(self.content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.content)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.refusals = [], {}
        server.address = f"http://127.0.0.1:{server.server_port}"
        template = server.address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "home/hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.delenv("CHISIM_OFFLINE")  # these tests read no corpus
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def english():
    """Put the real English encoder into `tiny`. Ask for this before `hub`, which hides it."""
    require_encoder()
    Path("tiny").mkdir()
    for name, path in checked_paths(pinned(ENCODER)).items():
        Path("tiny", name).symlink_to(path)


def damage(name):
    """Change a downloaded file, as a failing disk would. Return its path and old content."""
    [path] = Path("home").glob(f"hub/*/snapshots/*/{name}")
    content = path.read_bytes()
    middle = len(content) // 2
    path.write_bytes(content[:middle] + b"x" * 8 + content[middle + 8 :])
    _load.cache_clear()  # as in a new process
    return path, content


@pytest.mark.slow
def test_damaged_weights_of_a_default_encoder_are_downloaded_again(english, hub, chisim):
    chisim(*TRAIN, "--encoder", ENCODER)
    expected = chisim("predict", "m", EXAMPLE).stdout
    for command in [*TRAIN, "--encoder", ENCODER], ["predict", "m", EXAMPLE]:
        path, intact = damage("model.safetensors")
        assert "is damaged, so it is downloaded again" in chisim(*command).stderr
        assert hashlib.sha256(path.read_bytes()).digest() == hashlib.sha256(intact).digest()
        assert chisim("predict", "m", EXAMPLE).stdout == expected


def test_a_default_encoder_that_arrives_altered_is_refused(hub):
    encoder({"model.safetensors": "other weights", "config.json": {}})
    with pytest.raises(ChisimError, match=r"model\.safetensors .* has the wrong checksum"):
        pinned(ENCODER)


def test_a_model_that_was_trained_with_damaged_weights_is_refused():
    require_encoder()
    intact = pinned(ENCODER)
    damaged = replace(intact, digests=(("model.safetensors", "0" * 64), *intact.digests[1:]))
    with pytest.raises(ChisimError, match="trained with a damaged copy"):
        encode(damaged, ["moon"])


@pytest.mark.parametrize("name", ["onnx/model.onnx", "onnx/weights.bin", "tokenizer.json", POOLING])
def test_any_damaged_file_of_a_named_encoder_is_downloaded_again(hub, name):
    encoder({POOLING: {"pooling_mode": "cls"}}, external=True)
    intact = pinned("our/tiny")
    path, content = damage(name)
    assert pinned("our/tiny") == intact
    assert path.read_bytes() == content


def test_a_damaged_list_of_files_is_made_anew(hub):
    encoder({POOLING: {"pooling_mode": "cls"}})
    pinned("our/tiny")
    [listing] = Path("cache/encoders").iterdir()
    listing.write_bytes(listing.read_bytes().replace(b"1_Pooling", b"1_Fooling"))
    assert_encodes_as("our/tiny", MOON)


@pytest.mark.parametrize("refused", ["tokenizer.json", "tree", "onnx/model.onnx"])
@pytest.mark.parametrize(
    ("status", "advice"),
    [(401, "Check the name"), (403, "refuses access"), (429, "too many requests"), (503, "later")],
)
def test_the_hubs_refusal_is_named(hub, chisim, monkeypatch, refused, status, advice):
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # between the library's tries
    encoder()
    hub.refusals = {refused: status}
    said = chisim(*TRAIN, "--encoder", "our/tiny", status=2).stderr
    assert f"HTTP status {status}" in said and advice in said
    assert "connection" not in said


def test_offline_nothing_is_downloaded(hub, chisim, monkeypatch):
    encoder()
    monkeypatch.setenv("CHISIM_OFFLINE", "1")
    monkeypatch.delenv("CHISIM_ENCODER")
    for name in ("auto", "our/tiny"):
        said = chisim(*TRAIN, "--encoder", name, status=2).stderr
        assert "not on this machine, and CHISIM_OFFLINE forbids a download" in said
    assert hub.requests == []


def test_offline_a_downloaded_encoder_works_unless_it_is_damaged(hub, chisim, monkeypatch):
    encoder({POOLING: {"pooling_mode": "cls"}})
    online = pinned("our/tiny")
    hub.requests.clear()
    monkeypatch.setenv("CHISIM_OFFLINE", "1")
    assert pinned("our/tiny") == online
    shutil.rmtree("cache")  # which held the hub's list of the files
    assert pinned("our/tiny") == online
    chisim(*TRAIN, "--encoder", "our/tiny")
    damage("onnx/model.onnx")
    before = snapshot("home")
    assert "is damaged, and CHISIM_OFFLINE" in chisim("predict", "m", EXAMPLE, status=2).stderr
    assert hub.requests == [] and snapshot("home") == before


def call_with(hub, *arguments, home="home", program=COMMAND):
    clean = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
    own = {"HF_ENDPOINT": hub.address, "HF_HOME": home}
    command = [*program, *map(str, arguments)]
    return subprocess.run(command, env=clean | own, capture_output=True, text=True)


@pytest.mark.slow
def test_a_repository_that_is_partly_cached_gives_the_same_model(hub):
    encoder({POOLING: {"pooling_mode": "cls"}, "config.json": {}})
    wanted = ["tokenizer.json", "config.json", "onnx/model.onnx"]
    code = f"import huggingface_hub as h; [h.hf_hub_download('our/tiny', x) for x in {wanted}]"
    assert call_with(hub, code, home="partly", program=[sys.executable, "-c"]).returncode == 0
    classify = ["classify", EXAMPLE, EXAMPLE, "--encoder", "our/tiny"]
    from_partly_cached = call_with(hub, *classify, home="partly").stdout
    shutil.rmtree("cache")
    assert from_partly_cached == call_with(hub, *classify).stdout != ""


@pytest.mark.slow
def test_a_hub_is_asked_once_and_its_error_picks_no_other_file(hub):
    call = partial(call_with, hub)
    encoder(model="model.onnx")
    encoder({POOLING: {"pooling_mode": "cls"}}, external=True)
    train = [*TRAIN, "--encoder", "our/tiny"]
    hub.refusals = {"onnx/model.onnx": 403}
    assert "could not get the encoder" in call(*train).stderr
    hub.refusals = {}
    assert call(*train).returncode == 0
    hub.requests.clear()
    assert call(*train).returncode == 0
    cached = call("predict", "m", EXAMPLE)
    assert not hub.requests and "Downloading" not in cached.stderr
    elsewhere = call("predict", "m", EXAMPLE, home="another")
    assert "Downloading onnx/model.onnx" in elsewhere.stderr and elsewhere.stdout == cached.stdout
