"""Keeps the French catalogues in step with the source, in a form that gives small diffs, and finds their faults."""

import re
from collections.abc import Iterable, Iterator, Mapping
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, read_po, write_po
from django.core.management import CommandError

LANGUAGE = "fr"
_PLURALS = "nplurals=2; plural=(n > 1);"

# No dates and no names: they would change, and clash in merges, with every extraction.
_HEADER = f"""\
msgid ""
msgstr ""
"Language: {LANGUAGE}\\n"
"MIME-Version: 1.0\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Content-Transfer-Encoding: 8bit\\n"
"Plural-Forms: {_PLURALS}\\n"

"""

Key = tuple[str, str]
Messages = Mapping[Key, Message]


def read(path: Path) -> Messages:
    """A file's messages by context and English text; none if there is no such file."""
    if not path.exists():
        return {}
    # xgettext leaves these blanks in the header of a template that has plurals, and Babel cannot read them.
    content = path.read_bytes().replace(b"nplurals=INTEGER; plural=EXPRESSION;", _PLURALS.encode())
    try:
        catalogue = read_po(BytesIO(content), locale=LANGUAGE, charset="utf-8", abort_invalid=True)
    except PoFileError as error:
        raise CommandError(f"{path}: {error}") from error
    return {(message.context or "", _forms(message.id)[0]): message for message in catalogue if message.id}


def write(path: Path, extracted: Messages, known: Iterable[Messages]) -> None:
    """Write the extracted messages, each with the first translation that `known` has of exactly that text."""
    known = list(known)
    catalogue = _empty_catalogue()
    for key, message in sorted(extracted.items()):
        candidates = (messages[key] for messages in known if key in messages)
        found = next((old for old in candidates if old.id == message.id and any(_forms(old.string))), message)
        catalogue.add(
            message.id,
            found.string,
            context=message.context,
            flags=message.flags | (found.flags & {"fuzzy"}),
            auto_comments=message.auto_comments,
            user_comments=found.user_comments,
        )
    body = BytesIO()
    write_po(body, catalogue, width=0, no_location=True, omit_header=True)
    content = (_HEADER.encode() + body.getvalue()).rstrip() + b"\n"
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def faults(extracted: Mapping[Path, Messages], translated: Mapping[Path, Messages]) -> Iterator[str]:
    first_seen: dict[Key, tuple[Path, Message]] = {}
    for path, messages in extracted.items():
        for key, source in messages.items():
            message = translated[path].get(key)
            if message is None or message.id != source.id:
                yield f"{path}: {key[1]!r} is not extracted; run `make messages`"
            elif fault := _fault(message):
                yield f"{path}: {key[1]!r} {fault}"
            else:
                # Django merges the catalogues, so one of the two would silently win everywhere.
                other_path, other = first_seen.setdefault(key, (path, message))
                if other.id == message.id and other.string != message.string:
                    yield f"{path}: {key[1]!r} is {message.string!r} here but {other.string!r} in {other_path}"


def _empty_catalogue() -> Catalog:
    # From the header: left to itself, Babel gives French a third plural form, for millions.
    return read_po(BytesIO(_HEADER.encode()))


def _fault(message: Message) -> str:
    if not all(_forms(message.string)):
        return "is not translated"
    if message.fuzzy:
        return "is marked fuzzy"
    if any(re.search(r"\w'\w", form) for form in _forms(message.string)):
        return "has a straight apostrophe: write ’"
    if errors := message.check(_empty_catalogue()):
        return f"has a faulty translation: {errors[0]}"
    return ""


def _forms(text: str | Iterable[str] | None) -> tuple[str, ...]:
    return (text or "",) if text is None or isinstance(text, str) else tuple(text)
