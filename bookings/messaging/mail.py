"""Hands one e-mail to the mail server."""

import smtplib
import time
from contextlib import suppress
from email.encoders import encode_base64
from email.mime.base import MIMEBase
from email.utils import formataddr, parseaddr
from uuid import UUID

from django.conf import settings
from django.core.mail import EmailMultiAlternatives, get_connection

from bookings.models.messages import Cause

from .calendar_files import CalendarFile
from .folder import BUSINESS_HEADER, has_mail_server
from .letters import Email
from .refusals import Undeliverable

REST_SECONDS = 15

# A server that hangs would otherwise hold every worker thread for a whole time limit, message after message.
_resting_until: dict[tuple[str, int], float] = {}


def send_email(email: Email, *, to: str, uid: UUID, business_id: int | None = None) -> None:
    """With no mail server, it writes the file and raises `Undeliverable`: nobody has been told."""
    server = settings.EMAIL_HOST, settings.EMAIL_PORT
    if time.monotonic() < _resting_until.get(server, 0):
        raise TimeoutError("The mail server is not answering.")
    connection, began = get_connection(), time.monotonic()
    try:
        connection.open()
        message = _mime(email, to, uid)
        if business_id and not has_mail_server():
            message.extra_headers[BUSINESS_HEADER] = str(business_id)
        connection.send_messages([message])
    except OSError as error:
        if time.monotonic() - began >= settings.EMAIL_TIMEOUT:
            _resting_until[server] = time.monotonic() + REST_SECONDS
        if reply := _final_refusal(error):
            raise Undeliverable(Cause.EMAIL_REFUSED, reply) from error
        raise
    except ValueError as error:
        raise Undeliverable(Cause.EMAIL_REFUSED, str(error)) from error
    finally:
        # A server that has taken the message and then fumbles its goodbye must not get it again.
        with suppress(OSError):
            connection.close()
    if not has_mail_server():
        raise Undeliverable(Cause.NO_MAIL_SERVER)


def _final_refusal(error: OSError) -> str:
    """A 5xx about this recipient or this content. One about our login or our address is the operator's to mend."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code, reply = next(iter(error.recipients.values()))
    elif isinstance(error, smtplib.SMTPDataError):
        code, reply = error.smtp_code, error.smtp_error if isinstance(error.smtp_error, bytes) else b""
    else:
        return ""
    return f"{code} {reply.decode(errors='replace')}" if code >= 500 else ""


def _mime(email: Email, to: str, uid: UUID) -> EmailMultiAlternatives:
    # The installation's own address, since a business's domain would fail SPF and DMARC from this server.
    sender = parseaddr(settings.DEFAULT_FROM_EMAIL)[1]
    message = EmailMultiAlternatives(
        subject=email.subject,
        body=email.text,
        from_email=formataddr((email.sender_name, sender)),
        to=[to],
        reply_to=[email.reply_to] if email.reply_to else None,
        headers={"Message-ID": f"<{uid.hex}@{sender.rpartition('@')[2]}>", "Auto-Submitted": "auto-generated"},
    )
    message.attach_alternative(email.html, "text/html")
    if email.calendar:
        message.attach(_calendar_part(email.calendar))
    return message


def _calendar_part(calendar: CalendarFile) -> MIMEBase:
    part = MIMEBase("text", "calendar", charset="utf-8", method=calendar.method)
    part.set_payload(calendar.content)
    # Base64 keeps the CRLF line ends that iCalendar requires.
    encode_base64(part)
    part.add_header("Content-Disposition", "attachment", filename="booking.ics")
    return part
