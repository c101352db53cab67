"""A small multilingual sentence encoder: texts in, vectors out. One process holds it, and the others ask that one."""

from .encoding import encode, encode_batch, fetch_and_wait, never_wait, remember
from .published import SIZE

__all__ = ["SIZE", "encode", "encode_batch", "fetch_and_wait", "never_wait", "remember"]
