import email
import email.policy

import pytest
from aiosmtpd.controller import Controller

from tests.server import free_port
from tests.twilio_server import running_twilio


class MailServer:
    """A real SMTP server on loopback. `replies` gives an address the answer to its RCPT."""

    def __init__(self):
        self.port = free_port()
        self.controller = None
        self.received = []
        self.envelopes = []
        self.replies = {}

    def start(self):
        self.controller = Controller(self, hostname="127.0.0.1", port=self.port, server_hostname="mail.test")
        self.controller.start()

    def stop(self):
        if self.controller:
            self.controller.stop()
            self.controller = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.replies:
            envelope.rcpt_tos.append(address)
        return self.replies.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        self.received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def smtp(settings):
    server = MailServer()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    server.start()
    yield server
    server.stop()


@pytest.fixture
def twilio():
    with running_twilio() as server:
        yield server
