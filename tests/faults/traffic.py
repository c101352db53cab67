"""Customers who book and chat over HTTP, and who try again as the API asks when a request fails."""

import http.client
import itertools
import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, time, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

from tests import cast
from tests.server import PATIENCE, wait_until

SLUGS = ("north", "south")
ZONE = ZoneInfo("Europe/Paris")
_numbers = itertools.count()


def in_days(days):
    return datetime.now(ZONE).date() + timedelta(days=days)


def open_businesses(server):
    server.run("shell", "-v0", "-c", "from tests.faults.traffic import _store_businesses; _store_businesses()")


def _store_businesses():
    for slug in SLUGS:
        cast.workshop(slug=slug, technicians=("ana", "ben", "cleo"), hours=("06:00-22:00",))


def send(port, method, path, body=None, headers=None):
    """The status and the body. The status is None if the connection failed."""
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as web:
            content = None if body is None else json.dumps(body)
            web.request(method, path, content, {"Content-Type": "application/json", **(headers or {})})
            response = web.getresponse()
            return response.status, response.read()
    except (OSError, http.client.HTTPException):
        return None, b""


class Customer:
    """Has a contact of their own, and sends each request to the next of the `ports`."""

    def __init__(self, ports):
        self.number, self.ports = next(_numbers), itertools.cycle(ports)
        self.slug, self.email = SLUGS[self.number % 2], f"customer{self.number}@example.com"
        self.failures = Counter()

    def post(self, path, body, headers=None):
        def attempt():
            status, content = send(next(self.ports), "POST", f"/api/v1/{self.slug}/{path}", body, headers)
            assert status in (None, 200, 201, 409, 503), content
            if status in (None, 503) or b"conversation_busy" in content:
                self.failures[status] += 1
                return None
            return json.loads(content)

        return wait_until(attempt)

    def book(self):
        """Four customers want each hour of three technicians, so some are refused. Returns the reference, or None."""
        days, half_hours = divmod(self.number // 4, 30)
        day = in_days(15 + days % 40)
        start = datetime.combine(day, time(6), ZONE) + timedelta(minutes=30 * half_hours)
        order = {"service": "visit", "start": start.isoformat(), "customer": {"name": "Ada King", "email": self.email}}
        return self.post("bookings", order, {"Idempotency-Key": uuid4().hex}).get("reference")

    def open_chat(self):
        started = self.post("conversations", {"language": "en"})
        self.chat_path, self.token = f"conversations/{started['id']}/messages", started["token"]
        return self

    def say(self, **message):
        self.turn = self.post(
            self.chat_path, {**message, "client_id": uuid4().hex}, {"Authorization": f"Bearer {self.token}"}
        )
        return self.turn

    def chat_to_the_read_back(self):
        day = in_days(2 + self.number % 11)
        self.open_chat().say(text=f"a visit on {day:%d %B}")
        return self._chat_until(lambda: self.turn["expects"] == "confirmation")

    def confirm(self):
        return self._chat_until(lambda: self.turn["booking"]).turn["booking"]["reference"]

    def _chat_until(self, done):
        texts = {
            "choice": "the first one",
            "name": "Ada King",
            "phone": f"01 99 00 {self.number % 10_000:04}",
            "email": self.email,
            "confirmation": "yes",
        }
        # Another chat may take the time that was offered, and a few more turns follow.
        for _ in range(20):
            if done():
                return self
            assert self.turn["expects"] in texts, self.turn
            self.say(text=texts[self.turn["expects"]])
        raise AssertionError(f"the conversation goes round in circles: {self.turn}")


class Traffic:
    """Three customers book and two chat at any time. Leaving the block lets each finish what they have begun."""

    def __init__(self, *ports):
        self.ports, self.acknowledged, self.failures, self._done = ports, {}, Counter(), Counter()
        self._stopping = threading.Event()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(5)
        self._lines = [self._pool.submit(self._keep_coming, way) for way in ["api"] * 3 + ["chat"] * 2]
        return self

    def __exit__(self, *exception):
        self._stopping.set()
        self._pool.shutdown()
        self._raise_failures()

    def flows(self):
        """Waits until more bookings have been made, both ways."""
        goal = self._done + Counter(api=6, chat=1)
        wait_until(lambda: self._raise_failures() or self._done >= goal)

    def _raise_failures(self):
        for line in self._lines:
            if line.done():
                line.result()

    def _keep_coming(self, way):
        while not self._stopping.wait(0.4):
            customer = Customer(self.ports)
            if reference := customer.book() if way == "api" else customer.chat_to_the_read_back().confirm():
                self.acknowledged[reference] = customer.email
                self._done[way] += 1
            self.failures += customer.failures
