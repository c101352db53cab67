import subprocess
import sys
from contextlib import contextmanager

import pytest

from agent.encoder.published import FILES, REVISION, WEIGHTS
from tests.config.test_doctor import findings
from tests.encoder import wait_for_encoder
from tests.server import PATIENCE, Server, free_port, wait_until
from tests.web_server import Answer, web_server

CALLER = """
import sys, django
django.setup()
from agent.encoder import encode
french, english, other = encode(["annuler mon rendez-vous", "cancel my appointment", "is there a car park?"])
print(french @ english > french @ other + 0.1, "ctranslate2" in sys.modules)
"""


def installation(folder, hub=None, **environment):
    """With no cache of the hub's, and by default no network."""
    hub = hub or f"http://127.0.0.1:{free_port()}"
    given = {"CRENEAU_ENCODER": "", "HF_ENDPOINT": hub, "HF_HUB_CACHE": str(folder / "cache"), "HF_HUB_OFFLINE": "0"}
    return Server(folder / "home", **given | environment)


@contextmanager
def hub_of(content):
    def answer(request):
        name = request.path.rpartition("/")[2]
        if name not in FILES:
            return Answer(404)
        return Answer(body=content(name), headers={"X-Repo-Commit": REVISION, "ETag": f'"{FILES.index(name)}"'})

    with web_server() as hub:
        hub.answer = answer
        yield hub


def kept(server):
    return sorted(path.name for path in (server.home / "encoder").iterdir() if path.is_dir())


def doctor(server):
    return findings(server.run("doctor", "--wait", 0, check=False).stdout)["encoder"]


def python_caller(server):
    environment = server.environment | {"DJANGO_SETTINGS_MODULE": "config.settings"}
    return subprocess.check_output([sys.executable, "-c", CALLER], env=environment, text=True, timeout=PATIENCE).split()


def test_a_download_that_is_not_the_model_leaves_nothing(tmp_path):
    with hub_of(lambda name: b"{}") as hub:
        server = installation(tmp_path, hub.url)
        result = server.run("encoder", "--fetch", check=False)
    assert (result.returncode, "is damaged" in result.stderr, kept(server)) == (1, True, [])


@pytest.mark.system
def test_with_no_network_the_agent_works_and_the_doctor_says_how(tmp_path):
    with installation(tmp_path) as server:
        server.migrated().start("--demo")
        wait_until(lambda: "next try in" in server.output)
        state, text = doctor(server)
        chat = server.run("chat", "tilleuls", input="ostéo lundi\n")
    assert (state, "Cannot fetch" in text, "character n-grams" in text, kept(server)) == ("warning", True, True, [])
    assert ("1. Lundi" in chat.stdout, "character n-grams" in chat.stderr) == (True, True)


@pytest.mark.system
def test_up_is_ready_first_tries_again_and_keeps_one_holder_alive(tmp_path, published_encoder):
    with hub_of(lambda name: (published_encoder / name).read_bytes()) as hub, installation(tmp_path, hub.url) as server:
        working, hub.answer = hub.answer, Answer(404)
        (server.migrated().home / "encoder/draft/converted").mkdir(parents=True)
        (server.home / "encoder/draft/converted/left-by-a-kill").touch()
        server.start()
        hub.answer = working
        wait_for_encoder(server)
        assert "Fetching the sentence encoder: 50%" in server.output
        assert kept(server) == [f"model-{REVISION[:8]}"]
        assert not list(server.home.rglob("left-by-a-kill")) + list(server.home.rglob(WEIGHTS))
        assert (doctor(server)[0], python_caller(server)) == ("ok", ["True", "False"])

        requests, victim = len(hub.requests), server.child("encoder")
        victim.kill()
        wait_until(lambda: server.child("encoder") not in (None, victim))
        wait_for_encoder(server)
        assert len(hub.requests) == requests
        assert (server.stop(), server.processes()) == (0, [])


@pytest.mark.system
@pytest.mark.parametrize("copy", ["published_encoder", "encoder_folder"])
def test_a_python_caller_loads_a_local_copy_by_itself(tmp_path, request, copy):
    server = installation(tmp_path, CRENEAU_ENCODER=str(request.getfixturevalue(copy)))
    assert python_caller(server) == ["True", "True"]


@pytest.mark.system
def test_a_damaged_conversion_is_made_again(tmp_path, published_encoder):
    server = installation(tmp_path, CRENEAU_ENCODER=str(published_encoder))
    folder = server.run("encoder", "--fetch").stdout.strip()
    (server.home / folder / "model.bin").write_bytes(b"")
    assert python_caller(server) == ["True", "True"]
