import email
import email.policy
from concurrent.futures import ThreadPoolExecutor

from django.core.mail import send_mail

from config.local.home import secret_key


def test_racing_callers_get_one_secret_key_that_only_its_owner_can_read(tmp_path):
    home = tmp_path / "new" / "home"
    with ThreadPoolExecutor(16) as threads:
        keys = set(threads.map(secret_key.__wrapped__, [home] * 16))
    assert keys == {(home / "secret_key").read_text()}
    assert [(file.name, file.stat().st_mode & 0o777) for file in home.iterdir()] == [("secret_key", 0o600)]


def test_without_a_server_each_message_becomes_one_eml_file(settings, tmp_path):
    settings.EMAIL_BACKEND = "config.mail.FolderBackend"
    settings.EMAIL_FILE_PATH = tmp_path / "mail"
    for subject in ("Réservé", "Déplacé"):
        send_mail(subject, "À jeudi", None, ["ada@example.com"])
    files = sorted((tmp_path / "mail").iterdir())
    messages = [email.message_from_bytes(file.read_bytes(), policy=email.policy.default) for file in files]
    assert [file.suffix for file in files] == [".eml", ".eml"]
    assert [(message["Subject"], message.get_content()) for message in messages] == [
        ("Réservé", "À jeudi"),
        ("Déplacé", "À jeudi"),
    ]
