import json
import subprocess
import sys

from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Mailbox

from tests.server import free_port


def settings_of(server, *names):
    script = f"import json, config.settings as s; print(json.dumps([getattr(s, name) for name in {names}]))"
    return json.loads(subprocess.check_output([sys.executable, "-c", script], env=server.environment))


def test_hosts_origins_and_cookies_follow_the_public_address(server):
    server.environment["CRENEAU_URL"] = "https://book.example.com:8443/"
    names = ("PUBLIC_URL", "CSRF_TRUSTED_ORIGINS", "SESSION_COOKIE_SECURE", "DEBUG", "ALLOWED_HOSTS")
    *values, hosts = settings_of(server, *names)
    assert values == ["https://book.example.com:8443", ["https://book.example.com:8443"], True, False]
    assert "book.example.com" in hosts


def test_a_secret_key_is_taken_as_it_is_written(server):
    server.environment["SECRET_KEY"] = "$PATH"
    assert settings_of(server, "SECRET_KEY") == ["$PATH"]


def test_mail_goes_to_the_server_that_email_url_names(server, tmp_path):
    mailbox = Mailbox(tmp_path / "inbox")
    smtp = Controller(mailbox, hostname="127.0.0.1", port=free_port(), ready_timeout=30)
    server.environment |= {"EMAIL_URL": f"smtp://127.0.0.1:{smtp.port}", "DEFAULT_FROM_EMAIL": "desk@example.com"}
    smtp.start()
    try:
        server.run("sendtestemail", "ada@example.com")
    finally:
        smtp.stop()
    assert [(message["From"], message["To"]) for message in mailbox.mailbox] == [
        ("desk@example.com", "ada@example.com")
    ]
    assert server.mail() == []
