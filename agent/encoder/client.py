"""Asks the process that holds the encoder, over its Unix socket.

A request is one line: a JSON list of texts. The answer is one line with the status, then, if that is ready, a vector
for each text as soon as it is known.
"""

import json
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from io import BufferedReader

from .files import own_folder
from .published import VECTOR_BYTES

_LONGEST_SOCKET_PATH = 100


class Stage(StrEnum):
    ABSENT = "absent"
    SILENT = "silent"
    PREPARING = "preparing"
    FAILED = "failed"
    READY = "ready"


@dataclass(frozen=True)
class Status:
    stage: Stage
    detail: str = ""


@contextmanager
def socket_address() -> Iterator[str]:
    """The kernel takes only short paths, so a deep folder is named by a descriptor."""
    path = own_folder() / "socket"
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        yield str(path)
        return
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def status(*, silence: float = 10) -> Status:
    try:
        with _asked([], silence) as (found, _answer):
            return found
    except (TimeoutError, BlockingIOError):
        return Status(Stage.SILENT)
    except OSError:
        return Status(Stage.ABSENT)


def vectors(texts: Sequence[str], *, silence: float) -> Iterator[bytes]:
    """Raises TimeoutError after `silence` seconds without a vector, and another OSError if there is no encoder."""
    with _asked(texts, silence) as (found, answer):
        for _text in texts:
            if found.stage is not Stage.READY or len(vector := answer.read(VECTOR_BYTES)) < VECTOR_BYTES:
                raise ConnectionError(found.detail)
            yield vector


@contextmanager
def _asked(texts: Sequence[str], silence: float) -> Iterator[tuple[Status, BufferedReader]]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(silence)
        with socket_address() as address:
            connection.connect(address)
        connection.sendall(json.dumps(texts).encode() + b"\n")
        with connection.makefile("rb") as answer:
            if not (line := answer.readline()).endswith(b"\n"):
                raise ConnectionResetError
            stage, detail = json.loads(line)
            yield Status(Stage(stage), detail), answer
