"""Files under CRENEAU_HOME, which only its owner may read."""

import os
import secrets
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from config.errors import SetupError


def make_private_folder(folder: Path) -> None:
    if not folder.parent.exists():
        make_private_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)


def prepare_home(home: Path) -> None:
    try:
        make_private_folder(home)
        with tempfile.TemporaryFile(dir=home):
            pass
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise SetupError(f"Cannot write to {home} ({cause}). Set CRENEAU_HOME to a folder of your own.") from error


def write_whole(path: Path, content: bytes) -> None:
    """Create a file with mode 600 that readers see complete or not at all. Raises FileExistsError if it is there."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", suffix=".part") as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)


@cache
def secret_key(home: Path) -> str:
    """The installation's key, made on first use. When processes race, they all get the winner's."""
    path = home / "secret_key"
    if not path.exists():
        prepare_home(home)
        with suppress(FileExistsError):
            write_whole(path, secrets.token_urlsafe(50).encode())
    if not (key := path.read_text().strip()):
        raise SetupError(f"{path} is empty. Restore it, or delete it to get a new secret key.")
    return key
