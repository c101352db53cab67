"""Writes this release's backup of the demo, which every later release must restore.

python -m tests.config.backup.release [--replace]
"""

import os
import sys
import tempfile
import tomllib
from pathlib import Path

from config.catalogues import ROOT
from tests.config.backup import installations
from tests.database import OUTSIDE
from tests.server import Server


def main():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    backup, notes = (installations.RELEASED / f"{version}.{suffix}" for suffix in ("backup", "json"))
    if backup.exists() and sys.argv[1:] != ["--replace"]:
        sys.exit(f"{backup} exists. Once {version} is released it is never rewritten; until then, add --replace.")
    for name in [name for name in os.environ if name.startswith(OUTSIDE)]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "home")) as server:
        installations.run(server, "fill", server.home / notes.name)
        server.run("backup", server.home / backup.name)
        installations.RELEASED.mkdir(exist_ok=True)
        for file in (backup, notes):
            file.write_bytes((server.home / file.name).read_bytes())
    print(f"{backup}: {backup.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
