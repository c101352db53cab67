import pytest

from agent.knowledge import embeddings
from tests.web_server import Answer, web_server

# The stand-in's whole understanding: one dimension for each of these meanings, and one for anything else.
MEANINGS = [("rhubarbe", "crumble"), ("parking", "jalopy")]


def embedded(request):
    """As OpenAI documents the reply. Nothing promises the order of `data`, so it is reversed."""
    data = []
    for index, text in enumerate(request.json["input"]):
        vector = [3.0 * any(word in text for word in words) for words in MEANINGS]
        data.append({"object": "embedding", "index": index, "embedding": [*vector, *(0.1, 0)[:: 1 if index else -1]]})
    usage = {"prompt_tokens": 8, "total_tokens": 8}
    return Answer(body={"object": "list", "data": data[::-1], "model": request.json["model"], "usage": usage})


def refusal(status, **headers):
    return Answer(status, {"error": {"message": "No.", "type": "requests", "param": None, "code": None}}, headers)


@pytest.fixture
def endpoint(settings, monkeypatch):
    """Every client is pointed here, and nothing is switched on."""
    with web_server() as server:
        settings.EMBEDDING_URL, settings.EMBEDDING_KEY = f"{server.url}/v1", "test-key"
        settings.MODEL_URL, settings.MODEL_KEY = f"{server.url}/v1", "test-key"
        monkeypatch.setattr(embeddings, "_remembered", {})
        yield server


@pytest.fixture
def embedder(endpoint, settings):
    settings.EMBEDDING_MODEL, endpoint.answer = "test-embedder", embedded
    return endpoint
