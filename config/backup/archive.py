"""The backup file: one gzip stream, which is written and read a batch at a time.

    {"creneau_backup": 1, ...}             the manifest
    {"table": "auth_user", "bytes": 312}   then that many bytes of whole rows, in COPY's text format
    ...
    {"end": true}

Every later release must read every format that was released. To change it, raise FORMAT and keep this reader.
"""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import IO, Any

from django.core.management import CommandError

FORMAT = 1
_MARK = "creneau_backup"
_END = {"end": True}
_LONGEST_LINE = 10_000_000
# PostgreSQL sends no longer row.
_LARGEST_BATCH = 2**30


class Damaged(CommandError):
    def __init__(self, cause: object) -> None:
        super().__init__(f"The backup is damaged or incomplete ({cause}). Nothing was restored.")


class TooNew(CommandError):
    def __init__(self, version: object, detail: str) -> None:
        super().__init__(
            f"The backup is from a newer Créneau than this one (version {version}, {detail}). "
            "Upgrade Créneau, then restore it."
        )


@dataclass(frozen=True)
class Manifest:
    version: str
    made_at: str
    # As "app.name". They say which schema the rows fit.
    migrations: list[str]
    columns: dict[str, list[str]]
    # The last value given out, by table and column.
    sequences: dict[str, dict[str, int]]
    key_fingerprint: str
    secret_key: str | None


@dataclass(frozen=True)
class Batch:
    table: str
    rows: bytes

    @property
    def count(self) -> int:
        # COPY escapes the line breaks inside a value.
        return self.rows.count(b"\n")


def write(file: IO[bytes], manifest: Manifest, batches: Iterable[Batch]) -> None:
    with gzip.GzipFile(filename="", mode="wb", fileobj=file, compresslevel=6) as stream:
        stream.write(_line({_MARK: FORMAT, **asdict(manifest)}))
        for batch in batches:
            stream.write(_line({"table": batch.table, "bytes": len(batch.rows)}) + batch.rows)
        stream.write(_line(_END))


def _line(record: dict[str, Any]) -> bytes:
    return json.dumps(record).encode() + b"\n"


def read(file: IO[bytes]) -> tuple[Manifest, Iterator[Batch]]:
    """From the file's start. Damage may only show with the last batch, where gzip's checksum is."""
    file.seek(0)
    if file.read(2) != b"\x1f\x8b":
        raise _not_a_backup()
    file.seek(0)
    stream = gzip.GzipFile(mode="rb", fileobj=file)
    with _damage_reported():
        first = stream.readline(_LONGEST_LINE)
        if not first.startswith(f'{{"{_MARK}": '.encode()):
            raise _not_a_backup()
        fields = json.loads(first)
        if (written_as := fields.pop(_MARK)) > FORMAT:
            raise TooNew(fields.get("version"), f"format {written_as}")
        manifest = Manifest(**fields)
    return manifest, _batches(stream, manifest)


def verify(file: IO[bytes]) -> tuple[Manifest, int]:
    """Reads the whole file. Returns its manifest and its number of rows."""
    manifest, batches = read(file)
    return manifest, sum(batch.count for batch in batches)


def _batches(stream: gzip.GzipFile, manifest: Manifest) -> Iterator[Batch]:
    with _damage_reported():
        while (line := stream.readline(_LONGEST_LINE)) != _line(_END):
            if not line:
                raise Damaged("it stops before its end")
            heading = json.loads(line)
            if heading["table"] not in manifest.columns or not 0 < heading["bytes"] <= _LARGEST_BATCH:
                raise Damaged("a batch does not match the manifest")
            yield Batch(heading["table"], stream.read(heading["bytes"]))
        if stream.read(1):
            raise Damaged("it goes on after its end")


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise Damaged("it stops before its end") from None
    except (gzip.BadGzipFile, zlib.error, ValueError, KeyError, TypeError) as error:
        raise Damaged(error) from None


def _not_a_backup() -> CommandError:
    return CommandError("This is not a file that `creneau backup` wrote, or its start is damaged.")
