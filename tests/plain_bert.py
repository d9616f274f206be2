"""BERT as Devlin et al. (2019) define it, in full precision."""

import numpy as np
from scipy.special import erf, softmax


def mean_of_tokens(weights, config, ids):
    """The unit vector of one text."""

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    x = weights["embeddings.word_embeddings.weight"][ids]
    x = x + weights["embeddings.position_embeddings.weight"][: len(ids)]
    x = normalised(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        queries, keys, values = (
            np.hsplit(dense(x, f"{layer}.attention.self.{part}"), config["num_attention_heads"])
            for part in ("query", "key", "value")
        )
        heads = [
            softmax(q @ k.T / q.shape[1] ** 0.5, axis=1) @ v
            for q, k, v in zip(queries, keys, values, strict=True)
        ]
        attended = dense(np.hstack(heads), f"{layer}.attention.output.dense")
        x = normalised(x + attended, f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        inner = inner * (1 + erf(inner / 2**0.5)) / 2
        x = normalised(x + dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    return x.mean(axis=0) / np.linalg.norm(x.mean(axis=0))
