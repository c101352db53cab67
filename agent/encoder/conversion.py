"""Turns the published weights into an 8-bit CTranslate2 model, which runs with no PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import TransformerEncoderModelSpec, TransformerEncoderSpec
from ctranslate2.specs.common_spec import Activation, EmbeddingsMerge
from numpy.typing import NDArray
from safetensors import deserialize

from .published import CONFIG, PIECES, WEIGHTS

_ROWS_AT_ONCE = 8192


def convert(published: Path, folder: Path) -> None:
    config = json.loads((published / CONFIG).read_text("utf-8"))
    tensors = deserialize((published / WEIGHTS).read_bytes())  # type: ignore[no-untyped-call]
    halves = {name: _halves(each) for name, each in tensors}
    # From here on, each tensor is freed once it is converted.
    del tensors
    encoder = TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )

    def linear(spec: Any, *names: str) -> None:
        _quantize(spec, np.concatenate([halves.pop(f"{name}.weight") for name in names]))
        spec.bias = _floats(np.concatenate([halves[f"{name}.bias"] for name in names]))

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = _floats(halves[f"{name}.weight"]), _floats(halves[f"{name}.bias"])

    encoder.scale_embeddings = False
    _quantize(encoder.embeddings[0], halves.pop("embeddings.word_embeddings.weight"))
    _quantize(encoder.embeddings[1], halves.pop("embeddings.token_type_embeddings.weight"))
    # This family of models counts positions from just after its padding token.
    positions = halves["embeddings.position_embeddings.weight"][config["pad_token_id"] + 1 :]
    encoder.position_encodings.encodings = _floats(positions)
    norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        name = f"encoder.layer.{number}"
        linear(layer.self_attention.linear[0], *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(layer.self_attention.linear[1], f"{name}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{name}.attention.output.LayerNorm")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output.LayerNorm")

    model = TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    # Tokens are passed by number, so their names only have to differ.
    model.register_vocabulary([str(number) for number in range(len(encoder.embeddings[0].weight))])
    model.validate()
    folder.mkdir(parents=True, exist_ok=True)
    model.save(str(folder))
    shutil.copyfile(published / PIECES, folder / PIECES)


def _quantize(spec: Any, halves: NDArray[np.uint16]) -> None:
    """As CTranslate2 would, but a few rows at a time: its own way holds the vocabulary in floats several times over."""
    spec.weight, spec.weight_scale = np.empty(halves.shape, np.int8), np.empty(len(halves), np.float32)
    for first in range(0, len(halves), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        floats = _floats(halves[rows])
        largest = np.abs(floats).max(axis=1)
        spec.weight_scale[rows] = 127 / np.where(largest == 0, 127, largest)
        spec.weight[rows] = np.rint(floats * spec.weight_scale[rows, None])


def _halves(tensor: dict[str, Any]) -> NDArray[np.uint16]:
    """NumPy has no bfloat16, which is the upper half of a 32-bit float."""
    return np.frombuffer(tensor["data"], "<u2").reshape(tensor["shape"])


def _floats(halves: NDArray[np.uint16]) -> NDArray[np.float32]:
    return (halves.astype(np.uint32) << 16).view(np.float32)
