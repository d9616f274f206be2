"""Encoders that come as safetensors."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from chisim_cli.base.errors import ChisimError
from chisim_cli.features.encoders.choice import pinned
from chisim_cli.features.encoders.encoder import _load, checked_paths, encode
from chisim_cli.features.encoders.hub import ENGLISH, MULTILINGUAL
from tests import plain_bert
from tests.features.test_encoders import encoder
from tests.helpers import ENCODER, ROOT, example_rows, require_encoder, write

TEXTS = [text for text, _ in example_rows()]
GERMAN = (ROOT / "data/example-german.csv").read_text().splitlines()[1:]


@pytest.mark.parametrize(
    ("name", "texts"),
    [(ENGLISH.name, TEXTS[:12]), (MULTILINGUAL.name, [*GERMAN[:8], "包裹还没有到", "ลืมรหัสผ่าน"])],
)
def test_the_vectors_are_those_of_a_plain_bert(name, texts):
    require_encoder()
    default = pinned(name)
    paths = checked_paths(default)
    weights = load_file(paths["model.safetensors"])
    config = json.loads(paths["config.json"].read_text())
    tokenizer = Tokenizer.from_file(str(paths["tokenizer.json"])).compile()
    tokens = [tokenizer.encode(text, padding=None).ids for text in texts]
    plain = np.array([plain_bert.mean_of_tokens(weights, config, ids) for ids in tokens])
    assert (encode(default, texts) * plain).sum(axis=1).min() > 0.99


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
    intact = graph.read_bytes()
    middle = len(intact) * 3 // 4  # among a layer's weights, so that the graph would still load
    for damaged in b"damaged", intact[:middle] + bytes(50_000) + intact[middle + 50_000 :]:
        graph.write_bytes(damaged)
        assert (as_a_new_process() == first).all()
        assert graph.read_bytes() == intact


def small_bert(folder, rename=lambda name: name, **config):
    """Write a BERT of one layer with random weights, and return the folder's name."""
    rng = np.random.default_rng(0)
    layer = "encoder.layer.0"
    dense = [f"attention.self.{x}" for x in ("query", "key", "value")]
    dense += ["attention.output.dense", "intermediate.dense", "output.dense"]
    norms = ["embeddings", f"{layer}.attention.output", f"{layer}.output"]
    tables = ["word", "position", "token_type"]
    shapes = {f"embeddings.{x}_embeddings.weight": (16, 16) for x in tables}
    shapes |= {f"{layer}.{x}.weight": (16, 16) for x in dense}
    shapes |= {f"{layer}.{x}.bias": (16,) for x in dense}
    shapes |= {f"{x}.LayerNorm.{part}": (16,) for x in norms for part in ("weight", "bias")}
    weights = {rename(x): rng.normal(size=shape).astype(np.float32) for x, shape in shapes.items()}
    config |= {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2}
    Path(encoder({"config.json": config})).rename(folder)
    shutil.rmtree(f"{folder}/onnx")
    save_file(weights, f"{folder}/model.safetensors")
    return folder


def test_weights_may_have_the_names_of_googles_checkpoints():
    def rename(name):
        name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
        return f"bert.{name}"

    expected = encode(pinned(small_bert("plain")), ["moon dough"])
    assert (encode(pinned(small_bert("google", rename)), ["moon dough"]) == expected).all()


def test_a_missing_weight_is_named():
    folder = small_bert("odd", lambda name: name.replace("query", "question"))
    with pytest.raises(
        ChisimError, match=r"weights lack encoder\.layer\.0\.attention\.self\.query"
    ):
        encode(pinned(folder), ["moon"])


@pytest.mark.parametrize(
    ("architecture", "dimensions"), [("BertModel", 64), ("BertForMaskedLM", 16)]
)
def test_the_export_of_a_task_is_not_taken_for_the_encoder(architecture, dimensions):
    folder = small_bert("both", architectures=[architecture])
    shutil.copy(Path(encoder(model="model.onnx"), "model.onnx"), folder)
    assert encode(pinned(folder), ["moon"]).shape == (1, dimensions)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "mpnet"}, "is mpnet, and .* only bert"),
        ({"model_type": "bert", "hidden_act": "relu"}, "hidden_act is relu"),
        ({"model_type": "bert"}, "cannot be used"),
    ],
)
def test_what_is_not_bert_is_refused(config, message):
    write("other/config.json", json.dumps(config))
    write("other/tokenizer.json", "{}")
    write("other/model.safetensors", "")
    with pytest.raises(ChisimError, match=message):
        encode(pinned("other"), ["moon"])
