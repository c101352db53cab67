"""Vectors that this process has had lately. It keeps a digest of each text, never the text."""

import hashlib
import secrets
import threading
import time
from collections import OrderedDict

_SALT = secrets.token_bytes(16)


class Cache:
    def __init__(self, *, most: int, seconds: float | None = None) -> None:
        """With `seconds`, a vector that is not used for that long is dropped, even if the process is idle."""
        self._most, self._seconds = most, seconds
        self._entries: OrderedDict[bytes, tuple[bytes, float]] = OrderedDict()
        self._lock = threading.Lock()
        self._sweeper: threading.Thread | None = None

    def get(self, text: str) -> bytes | None:
        key = _digest(text)
        with self._lock:
            if (entry := self._entries.pop(key, None)) is None:
                return None
            self._entries[key] = entry[0], time.monotonic()
            return entry[0]

    def put(self, text: str, vector: bytes) -> None:
        key = _digest(text)
        with self._lock:
            self._entries.pop(key, None)
            self._entries[key] = vector, time.monotonic()
            if len(self._entries) > self._most:
                self._entries.popitem(last=False)
            if self._seconds and not (self._sweeper and self._sweeper.is_alive()):
                self._sweeper = threading.Thread(target=self._sweep, args=[self._seconds], daemon=True)
                self._sweeper.start()

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()

    def _sweep(self, seconds: float) -> None:
        while True:
            with self._lock:
                if not self._entries:
                    self._sweeper = None
                    return
                _vector, used_at = next(iter(self._entries.values()))
                if (left := used_at + seconds - time.monotonic()) <= 0:
                    self._entries.popitem(last=False)
                    continue
            threading.Event().wait(left)


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16, key=_SALT).digest()
