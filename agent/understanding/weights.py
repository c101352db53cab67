"""What `make classifier` has learnt. One set of weights goes with the encoder, and one does without."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FILE = Path(__file__).with_name("weights.npz")

Floats = NDArray[np.floating[Any]]


@cache
def learnt(name: str) -> Floats:
    with np.load(FILE) as stored:
        weights: Floats = stored[name]
    return weights
