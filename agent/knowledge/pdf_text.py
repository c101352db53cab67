"""Prints a PDF's text as JSON. It is a program of its own, because a parser that loops or swells can only be killed."""

import contextlib
import io
import json
import resource
import sys

import pypdf

MOST_BYTES_OF_MEMORY = 1 << 30


def read(content: bytes, most_pages: int) -> dict[str, object]:
    reader = pypdf.PdfReader(io.BytesIO(content))
    # A file that only restricts printing or copying opens with an empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        return {"refusal": "encrypted"}
    if len(reader.pages) > most_pages:
        return {"refusal": "pages"}
    return {"pages": [page.extract_text() for page in reader.pages]}


if __name__ == "__main__":
    with contextlib.suppress(ValueError):  # macOS refuses this limit.
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES_OF_MEMORY, MOST_BYTES_OF_MEMORY))
    json.dump(read(sys.stdin.buffer.read(), int(sys.argv[1])), sys.stdout)
