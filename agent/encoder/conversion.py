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

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
PIECES = "sentencepiece.bpe.model"
FILES = ("config.json", PIECES, "model.safetensors")


def convert(published: Path, folder: Path) -> None:
    config = json.loads((published / "config.json").read_text("utf-8"))
    weights = {name: _floats(each) for name, each in deserialize((published / "model.safetensors").read_bytes())}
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
        spec.weight, spec.bias = (
            np.concatenate([weights[f"{n}.{part}"] for n in names]) for part in ("weight", "bias")
        )

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    # This family of models counts positions from just after its padding token.
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"][
        config["pad_token_id"] + 1 :
    ]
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
    model.optimize(quantization="int8")
    folder.mkdir(parents=True, exist_ok=True)
    model.save(str(folder))
    shutil.copyfile(published / PIECES, folder / PIECES)


def _floats(tensor: dict[str, Any]) -> NDArray[np.float32]:
    """NumPy has no bfloat16, which is the upper half of a 32-bit float."""
    halves = np.frombuffer(tensor["data"], "<u2").astype(np.uint32)
    return (halves << 16).view(np.float32).reshape(tensor["shape"])
