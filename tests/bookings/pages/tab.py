"""A browser with no scripts and no cookies: it sends only what the page's own forms hold."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin

from django.test import Client

from bookings.models import Booking, Verification
from bookings.queries.bookings import records
from bookings.tenancy import scope
from tests.cast import at

ALICE_DETAILS = {
    "customer.name": "Alice Martin",
    "customer.phone": "01 99 00 11 11",
    "customer.email": "alice@example.com",
}


@dataclass
class Form:
    action: str = ""
    values: dict = field(default_factory=dict)
    editable: dict = field(default_factory=dict)  # The values on offer, or None for free text.


class Document(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.words, self.links, self.buttons, self.tags = [], [], [], []
        self.main_form = self.form = Form()
        self.open_field = None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.tags.append((tag, attrs))
        name, value = attrs.get("name"), attrs.get("value", "")
        if tag == "form":
            self.form = self.main_form if attrs.get("id") == "form" else Form()
            self.form.action = attrs.get("action", "")
        elif tag == "a":
            self.links.append(attrs.get("href", ""))
        elif tag == "button" and name and "disabled" not in attrs:
            self.buttons.append((value, self.main_form if "form" in attrs else self.form, attrs.get("formaction")))
        elif tag in ("select", "textarea"):
            self.open_field = tag, name
            self.form.editable[name] = [] if tag == "select" else None
        elif tag == "option":
            name = self.open_field[1]
            if "selected" in attrs or not self.form.editable[name]:
                self.form.values[name] = [value]
            self.form.editable[name].append(value)
        elif tag == "input" and name:
            self._read_input(name, value, attrs)

    def _read_input(self, name, value, attrs):
        ticks = attrs["type"] in ("radio", "checkbox")
        if ticks:
            self.form.editable.setdefault(name, []).append(value)
        elif attrs["type"] != "hidden":
            self.form.editable[name] = None
        if not ticks or "checked" in attrs:
            self.form.values.setdefault(name, []).append(value)

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.open_field = None

    def handle_data(self, data):
        self.words += data.split()
        if self.open_field and self.open_field[0] == "textarea":
            self.form.values[self.open_field[1]] = [data]


class Tab:
    def __init__(self, url, language="en"):
        self.language = language
        self.url = url
        self.open(url)

    def _client(self):
        return Client(enforce_csrf_checks=True, headers={"Accept-Language": self.language})

    def _show(self, url, response):
        assert not response.cookies
        if response.status_code == 303:
            return self.open(response["Location"])
        self.url, self.response, self.document = url, response, Document(response.text)
        self.status, self.text = response.status_code, " ".join(self.document.words)
        return self

    def open(self, url):
        url = urljoin(self.url, url)
        return self._show(url, self._client().get(url))

    def follow(self, part):
        return self.open(next(link for link in self.document.links if part in link))

    @property
    def values(self):
        return self.document.main_form.values

    @property
    def step(self):
        return self.values["step"][0]

    def offered(self, verb):
        return [value.partition(":")[2] for value, *_ in self.document.buttons if value.startswith(f"{verb}:")]

    def fill(self, values):
        for name, value in values.items():
            chosen, choices = value if isinstance(value, list) else [value], self.document.main_form.editable[name]
            assert choices is None or set(chosen) <= set(choices), f"{name} offers {choices}"
            self.values[name] = chosen
        return self

    def submission(self, command, formaction=""):
        for value, form, action in self.document.buttons:
            if value == command and (action or "").endswith(formaction):
                return action or form.action, {**form.values, "do": [command]}
        raise AssertionError(f"No button {command!r} on: {self.text}")

    def send(self, url, data):
        return self._show(url, self._client().post(url, data))

    def press(self, command, formaction=""):
        return self.send(*self.submission(command, formaction))

    def pick(self, business, local_time):
        return self.press(f"day:{local_time[:10]}").press(f"slot:{at(business, local_time).isoformat()}")


def bookings_of(business):
    with scope(business.id):
        return records(business, Booking.objects.order_by("start_at"))


def latest_code(business):
    with scope(business.id):
        return Verification.objects.latest("id").code
