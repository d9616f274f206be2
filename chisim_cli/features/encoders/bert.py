"""Write BERT (Devlin et al., 2019) as an 8-bit ONNX graph, from its safetensors weights.

ONNX Runtime's own quantiser takes one scale for a whole batch. This graph takes one for each token,
so a text's vector does not depend on the other texts of its batch. The graph has no attention mask,
so the texts of a batch must have the same number of tokens.
"""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from chisim_cli.base.arrays import Array

_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators
_LARGEST = 127  # the largest value of a signed byte
# An x86 processor without VNNI adds pairs of products in 16 bits. Larger weights could overflow.
_LARGEST_WEIGHT = 64


def bert_graph(weights_file: Path, config: dict[str, Any]) -> bytes:
    """Return a graph that maps `input_ids` (texts × tokens) to texts × tokens × dimensions."""
    with safe_open(weights_file, "numpy") as weights:
        graph = _Bert(weights, config)
        states = graph.embeddings("input_ids")
        for number in range(config["num_hidden_layers"]):
            states = graph.layer(states, f"encoder.layer.{number}")
    inputs = [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])]
    outputs = [helper.make_tensor_value_info(states, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=9,
    )
    return model.SerializeToString()


class _Bert:
    """A graph that is being built. Each method adds nodes, and returns the name of their output."""

    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._weights = weights
        self._config = config
        self._stored_names = {_usual_name(x): x for x in weights.keys()}  # noqa: SIM118

    def embeddings(self, ids: str) -> str:
        words, scales = _quantised_rows(self._weight("embeddings.word_embeddings.weight"), _LARGEST)
        of_words = self._node("Cast", self._node("Gather", words, ids), to=TensorProto.FLOAT)
        of_words = self._node("Mul", of_words, self._node("Gather", scales, ids))

        places = self._weight("embeddings.position_embeddings.weight")
        places = places + self._weight("embeddings.token_type_embeddings.weight")[0]
        n_tokens = self._node("Shape", ids, start=1)
        of_places = self._node("Slice", places, np.array([0]), n_tokens)
        return self._normalised_sum(of_words, of_places, "embeddings")

    def layer(self, states: str, name: str) -> str:
        quantised = self._quantised(states)
        query, key, value = (
            self._dense(quantised, f"{name}.attention.self.{part}")
            for part in ("query", "key", "value")
        )
        n_heads = self._config["num_attention_heads"]
        attended = self._node(
            "MultiHeadAttention", query, key, value, domain=_RUNTIME, num_heads=n_heads
        )
        attended = self._dense(self._quantised(attended), f"{name}.attention.output.dense")
        states = self._normalised_sum(attended, states, f"{name}.attention.output")

        inner = self._dense(self._quantised(states), f"{name}.intermediate.dense")
        inner = self._node("Gelu", inner, domain=_RUNTIME)
        output = self._dense(self._quantised(inner), f"{name}.output.dense")
        return self._normalised_sum(output, states, f"{name}.output")

    def _quantised(self, states: str) -> tuple[str, str]:
        """Return the states as 8-bit shares of each token's largest value, and those values."""
        largest = self._node("ReduceMax", self._node("Abs", states), np.array([-1]))
        largest = self._node("Max", largest, np.float32(1e-9))
        shares = self._node("Mul", states, self._node("Reciprocal", largest))
        return self._node(
            "QuantizeLinear", shares, np.float32(1 / _LARGEST), np.uint8(128)
        ), largest

    def _dense(self, quantised: tuple[str, str], name: str) -> str:
        shares, largest = quantised
        matrix, scales = _quantised_rows(self._weight(f"{name}.weight"), _LARGEST_WEIGHT)
        product = self._node(
            "MatMulIntegerToFloat",
            *(shares, matrix.T, np.float32(1 / _LARGEST), scales[:, 0], np.uint8(128)),
            domain=_RUNTIME,
        )
        return self._node("Add", self._node("Mul", product, largest), self._weight(f"{name}.bias"))

    def _normalised_sum(self, one: str, other: str, name: str) -> str:
        return self._node(
            "LayerNormalization",
            self._node("Add", one, other),
            self._weight(f"{name}.LayerNorm.weight"),
            self._weight(f"{name}.LayerNorm.bias"),
            epsilon=float(self._config.get("layer_norm_eps", 1e-12)),
        )

    def _weight(self, name: str) -> Array:
        if name not in self._stored_names:
            raise ValueError(f"its weights lack {name}, which every BERT has")
        return self._weights.get_tensor(self._stored_names[name]).astype(np.float32, copy=False)

    def _node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add one node. Each input is the name of another node's output, or an array."""
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        output = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, values: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.array(values, order="C"), name))
        return name


def _usual_name(stored: str) -> str:
    """Return the name that a weight has in a plain BERT of today."""
    name = stored.removeprefix("bert.")  # a model that was saved with a task's head has this
    # Checkpoints that were converted from TensorFlow, such as Google's own, keep its names.
    name = name.replace("LayerNorm.gamma", "LayerNorm.weight")
    return name.replace("LayerNorm.beta", "LayerNorm.bias")


def _quantised_rows(matrix: Array, largest: int) -> tuple[Array, Array]:
    """Return the matrix as whole numbers up to `largest`, and the scale of each row."""
    scales = np.maximum(matrix.max(axis=1), -matrix.min(axis=1)).clip(1e-9)[:, None] / largest
    scaled = matrix / scales
    return np.rint(scaled, out=scaled).astype(np.int8), scales
