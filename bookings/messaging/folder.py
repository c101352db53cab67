"""With no mail server, e-mails are files in one folder. They hold personal data, so each must be found again."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.utils import parseaddr
from pathlib import Path
from uuid import UUID

from django.conf import settings

from bookings.contacts import one_line
from bookings.scheduling.catalogue import Catalogue

BUSINESS_HEADER = "X-Creneau-Business"


@dataclass(frozen=True)
class FiledMail:
    """`uid` is that of its `Message` or `ReportCopy`, if it has one. `text` is the subject and the plain body."""

    path: Path
    written_at: datetime
    uid: UUID | None
    to: str
    text: str

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)


def has_mail_server() -> bool:
    return settings.EMAIL_BACKEND != "config.mail.FolderBackend"


def filed_mail(catalogue: Catalogue, *, before: datetime | None = None) -> Iterator[FiledMail]:
    """This business's files, oldest first. They outlive the setting of a mail server."""
    for path in sorted(Path(settings.EMAIL_FILE_PATH).glob("*.eml")):
        try:
            written_at = datetime.strptime(path.name[:22], "%Y%m%d-%H%M%S-%f").replace(tzinfo=UTC)
            if before and written_at >= before:
                return
            content = path.read_bytes()
        except (ValueError, FileNotFoundError):
            continue
        if mail := _read(catalogue, path, written_at, content):
            yield mail


def _read(catalogue: Catalogue, path: Path, written_at: datetime, content: bytes) -> FiledMail | None:
    # Parsing is slow, and most files of an installation are other businesses'.
    header = f"\n{BUSINESS_HEADER}: ".encode()
    _before, labelled, after = content.partition(b"\n\n")[0].partition(header)
    if labelled and after.split()[:1] != [str(catalogue.id).encode()]:
        return None
    mail = message_from_bytes(content, policy=policy.default)
    body = mail.get_body(("plain",))
    text = f"{mail['Subject']}\n{body.get_content() if body else ''}"
    if not labelled and not _speaks_for(catalogue, parseaddr(str(mail["From"]))[0], text):
        return None
    return FiledMail(path, written_at, _uid(str(mail["Message-ID"])), parseaddr(str(mail["To"]))[1].lower(), text)


def _speaks_for(catalogue: Catalogue, sender: str, text: str) -> bool:
    """For a file without the header. A code has no link, and only its sender's name tells whose it is."""
    if paths := [word.split("/", 3)[-1] for word in text.split() if word.startswith(("http://", "https://"))]:
        return any(
            path.startswith(f"{catalogue.slug}/") or path.endswith(f"_business={catalogue.id}") for path in paths
        )
    names = [catalogue.name] if isinstance(catalogue.name, str) else catalogue.name.values()
    return sender in map(one_line, names)


def _uid(message_id: str) -> UUID | None:
    try:
        return UUID(message_id.strip("<> ").partition("@")[0])
    except ValueError:
        return None
