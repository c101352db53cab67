"""A model that keeps every chat waiting, against a single web process."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.model_server import completion
from tests.server import PATIENCE, wait_until
from tests.web_server import web_server

from .fleet import Machine
from .traffic import SLUGS, Customer, in_days, open_businesses, send

pytestmark = pytest.mark.system

VAGUE = "things are in a frightful state over here, whatever would that set me back"
CALLS_AT_ONCE = 64


def model_environment(model):
    model.socket.listen(2 * CALLS_AT_ONCE)
    return {"CRENEAU_MODEL": "test-model", "OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_API_KEY": "test-key"}


def test_pages_are_served_while_chats_wait_and_the_local_reader_answers_beyond_capacity(tmp_path):
    may_answer, day = threading.Event(), in_days(3)

    def answer(request):
        may_answer.wait(2 * PATIENCE)
        return completion(("set_service", {"keys": ["visit"]}), ("ask_about", {"topic": "price"}))

    with web_server() as model, ThreadPoolExecutor(2 * CALLS_AT_ONCE) as chats:
        model.answer = answer
        environment = model_environment(model) | {"CRENEAU_MODEL_CALL_SECONDS": "600"}
        web = Machine(tmp_path / "web", "web", "--workers", "1", **environment).migrated()
        with web.cluster.in_use(), web:
            open_businesses(web.launch().serving())

            def chat():
                customer = Customer([web.port]).open_chat()
                return customer.say(text=VAGUE) and customer

            def pages_are_served():
                status, slots = send(web.port, "GET", f"/api/v1/{SLUGS[0]}/slots?service=visit&from={day}&to={day}")
                return status == 200 and json.loads(slots) and web.status(f"/{SLUGS[0]}/") == 200

            def query(sql):
                with web.connect("postgres") as database:
                    return database.execute(sql).fetchall()

            try:
                assert pages_are_served()
                waiting = []
                for count in (50, CALLS_AT_ONCE):
                    waiting.extend([chats.submit(chat) for _ in range(count - len(waiting))])
                    wait_until(lambda: len(model.requests) == len(waiting))
                    assert pages_are_served()
                assert chat().turn["reply"]
                assert query("SELECT route, fallback_cause FROM agent_turntrace") == [("fallback", "busy")]

                [(first_end,)] = query("SELECT max(lease_ends_at) FROM agent_conversation")
                wait_until(lambda: query("SELECT min(lease_ends_at) FROM agent_conversation")[0][0] > first_end)
                assert not any(each.done() for each in waiting)
            finally:
                may_answer.set()

            customers = [each.result() for each in waiting]
            assert all("50" in customer.turn["reply"] and not customer.failures for customer in customers)
            assert query("SELECT count(*) FROM agent_turntrace WHERE route = 'model'") == [(CALLS_AT_ONCE,)]
