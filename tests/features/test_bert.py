"""Encoders that come as safetensors."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from chisim_cli.errors import ChisimError
from chisim_cli.features.encoders.choice import pinned
from chisim_cli.features.encoders.encoder import _load, checked_paths, encode
from chisim_cli.features.encoders.hub import ENGLISH, MULTILINGUAL
from tests import plain_bert
from tests.helpers import ENCODER, ROOT, example_rows, require_encoder, write

TEXTS = [text for text, _ in example_rows()]
GERMAN = (ROOT / "data/example-german.csv").read_text().splitlines()[1:]


@pytest.mark.parametrize(
    ("name", "texts"),
    [(ENGLISH.name, TEXTS[:12]), (MULTILINGUAL.name, [*GERMAN[:8], "包裹还没有到", "ลืมรหัสผ่าน"])],
)
def test_the_vectors_are_those_of_a_plain_bert(name, texts):
    require_encoder()
    encoder = pinned(name)
    paths = checked_paths(encoder)
    weights = load_file(paths["model.safetensors"])
    config = json.loads(paths["config.json"].read_text())
    tokenizer = Tokenizer.from_file(str(paths["tokenizer.json"])).compile()
    tokens = [tokenizer.encode(text, padding=None).ids for text in texts]
    plain = np.array([plain_bert.mean_of_tokens(weights, config, ids) for ids in tokens])
    assert (encode(encoder, texts) * plain).sum(axis=1).min() > 0.99


def test_a_vector_does_not_depend_on_its_batch(monkeypatch):
    require_encoder()
    together = encode(pinned(ENCODER), TEXTS)
    monkeypatch.setenv("CHISIM_CACHE", "another")
    alone = np.vstack([encode(pinned(ENCODER), [text]) for text in TEXTS[::4]])
    assert (together[::4] == alone).all()


def test_a_folders_graph_is_written_once_and_again_if_damaged():
    require_encoder()
    Path("folder").mkdir()
    for name, path in checked_paths(pinned(ENCODER)).items():
        Path("folder", name).symlink_to(path)

    def as_a_new_process():
        _load.cache_clear()
        shutil.rmtree("cache/vectors", ignore_errors=True)
        return encode(pinned("folder"), TEXTS[:2])

    first = as_a_new_process()
    [graph] = Path("cache/encoders").iterdir()
    written = graph.stat()
    assert written.st_size < 25 * 2**20
    as_a_new_process()
    assert graph.stat().st_ino == written.st_ino
    graph.write_bytes(b"damaged")
    assert (as_a_new_process() == first).all()


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "mpnet"}, "is mpnet, and .* only bert"),
        ({"model_type": "bert", "hidden_act": "relu"}, "hidden_act .* is relu"),
        ({"model_type": "bert"}, "cannot be used"),
    ],
)
def test_what_is_not_bert_is_refused(config, message):
    write("other/config.json", json.dumps(config))
    write("other/tokenizer.json", "{}")
    write("other/model.safetensors", "")
    with pytest.raises(ChisimError, match=message):
        encode(pinned("other"), ["moon"])
