import runpy
from datetime import timedelta

import pytest

from agent.knowledge import embeddings, indexing
from agent.knowledge.models import Document
from bookings.outbox.jobs import run_due_jobs
from bookings.tenancy import scope
from config.settings import knowledge
from tests.office import office_client
from tests.web_server import Answer

from .conftest import embedded, refusal
from .files import answer, upload

pytestmark = pytest.mark.usefixtures("clock")

OLD, NEW = "Le jardin donne de la rhubarbe en mai.", "Le jardin donne de la rhubarbe en juin."
FILLER = "\n\nUne autre phrase." * (2 * indexing.BATCH)


def statuses(business):
    with scope(business.id):
        return list(Document.objects.order_by("id").values_list("status", flat=True))


def one_short(request):
    reply = embedded(request)
    reply.body["data"].pop()
    return reply


def test_a_key_alone_sends_nothing(clinic, endpoint):
    upload(clinic, OLD)
    assert (answer(clinic, "crumble ?"), answer(clinic, "rhubarbe ?"), endpoint.requests) == (None, OLD, [])


def test_the_chat_model_s_key_is_not_sent_to_a_separate_embedding_server(endpoint, monkeypatch):
    def read():
        found = runpy.run_path(knowledge.__file__)
        return found["EMBEDDING_MODEL"], found["EMBEDDING_KEY"]

    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    for name in ("MODEL", "KEY", "URL"):
        monkeypatch.delenv(f"CRENEAU_EMBEDDING_{name}", raising=False)
    assert read() == ("", "test-key")
    monkeypatch.setenv("CRENEAU_EMBEDDING_URL", endpoint.url)
    assert read() == ("", "")


def test_embeddings_find_what_shares_no_word_in_documents_and_the_faq(clinic, cleaners, embedder):
    upload(clinic, OLD)
    assert embedder.requests[0].path == "/v1/embeddings"
    assert answer(clinic, "crumble ?") == OLD
    assert "parking gratuit" in answer(clinic, "jalopy ?")
    assert embedder.requests[-1].json["input"] == ["jalopy ?"]
    assert (answer(clinic, "sauna ?"), answer(cleaners, "crumble ?")) == (None, None)


def test_the_old_version_answers_until_every_batch_of_the_new_one_has_arrived(clinic, embedder, clock):
    upload(clinic, OLD)
    embedder.requests, embedder.next = [], [embedded, refusal(429, **{"Retry-After": "120"}), one_short, refusal(500)]
    upload(clinic, NEW + FILLER)

    for seconds, requests in ((60, 2), (61, 3), (11, 4)):
        clock.shift(timedelta(seconds=seconds))
        run_due_jobs()
        assert (len(embedder.requests), answer(clinic, "rhubarbe ?")) == (requests, OLD)
    assert "64 / 129 passages" in office_client(clinic).get("/admin/documents/").text

    clock.shift(timedelta(seconds=21))
    run_due_jobs()
    assert [len(request.json["input"]) for request in embedder.requests] == [64, 64, 64, 64, 64, 1]
    assert (statuses(clinic), answer(clinic, "crumble ?")) == (["live"], NEW)


def test_a_refusal_fails_the_new_version_tells_the_office_and_can_be_tried_again(clinic, embedder):
    upload(clinic, OLD)
    embedder.next, office = [refusal(401)], office_client(clinic)
    upload(clinic, NEW)
    assert (statuses(clinic), answer(clinic, "rhubarbe ?")) == (["live", "failed"], OLD)
    assert "could not be indexed" in office.get("/admin/").text

    with scope(clinic.id):
        failed = Document.objects.latest("id")
    office.post(f"/admin/documents/{failed.pk}/index/")
    run_due_jobs()
    assert (statuses(clinic), answer(clinic, "rhubarbe ?")) == (["live"], NEW)


def test_indexing_gives_up_on_an_endpoint_that_stays_busy(clinic, embedder, clock):
    embedder.answer = refusal(429)
    upload(clinic, OLD)
    for _hour in range(indexing.MOST_FAILURES + 2):
        clock.shift(indexing.LONGEST_WAIT)
        run_due_jobs(only=indexing.INDEXING.name)
    assert (statuses(clinic), len(embedder.requests)) == (["failed"], indexing.MOST_FAILURES)


def test_of_two_quick_uploads_the_later_one_goes_live(clinic):
    upload(clinic, OLD, index=False)
    upload(clinic, NEW)
    assert (statuses(clinic), answer(clinic, "rhubarbe ?")) == (["live"], NEW)


def test_full_text_still_answers_when_the_endpoint_fails(clinic, embedder, monkeypatch):
    upload(clinic, OLD)
    monkeypatch.setattr(embeddings, "QUESTION_SECONDS", 0.3)

    def silence(request):
        embedder.closing.wait(30)
        return Answer()

    for embedder.answer in (refusal(500), Answer(body=b"<html>"), Answer(body={"data": [{}]}), silence):
        assert (answer(clinic, "crumble ?"), answer(clinic, "rhubarbe ?")) == (None, OLD)
