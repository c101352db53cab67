"""The sentence encoder itself."""

from collections.abc import Sequence
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from .published import PIECES, SIZE

_MOST_TOKENS = 126
_BATCH = 32
# The model numbers the pieces one higher than their own file does, to make room for these.
_START, _END, _UNKNOWN = 0, 2, 3


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._pieces = SentencePieceProcessor(model_file=str(folder / PIECES))
        self._model = ctranslate2.Encoder(str(folder), device="cpu", compute_type="int8", intra_threads=1)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One vector of unit length for each text."""
        tokens = [self._tokens(text) for text in texts]
        vectors = np.empty((len(texts), SIZE), np.float32)
        by_length = sorted(range(len(texts)), key=lambda index: len(tokens[index]))
        for first in range(0, len(texts), _BATCH):
            batch = by_length[first : first + _BATCH]
            states = np.array(self._model.forward_batch([tokens[index] for index in batch]).last_hidden_state)
            vectors[batch] = states[:, 0]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _tokens(self, text: str) -> list[int]:
        pieces = self._pieces.encode(text.encode(errors="ignore").decode())[:_MOST_TOKENS]
        return [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]
