"""Keeps mail in a folder when no server is set."""

import uuid
from collections.abc import Sequence

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.utils import timezone

from config.local.home import make_private_folder, write_whole


class FolderBackend(BaseEmailBackend):
    """Writes one .eml file a message, named so that the folder sorts by time."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        sent = 0
        for message in email_messages:
            if not message.recipients():
                continue
            name = f"{timezone.now():%Y%m%d-%H%M%S-%f}-{uuid.uuid4().hex[:8]}.eml"
            try:
                make_private_folder(settings.EMAIL_FILE_PATH)
                write_whole(settings.EMAIL_FILE_PATH / name, message.message().as_bytes())
            except OSError:
                if not self.fail_silently:
                    raise
            else:
                sent += 1
        return sent
