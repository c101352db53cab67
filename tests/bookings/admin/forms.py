"""Submits a page's form as a browser would, with the values that it shows and some changes."""

from html.parser import HTMLParser

from bookings.models import Event
from bookings.tenancy import scope


class _Values(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.select, self.textarea, self.posting = {}, None, None, False

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        name = attrs.get("name")
        if tag == "form":
            self.posting = attrs.get("method") == "post" and "/language/" not in (attrs.get("action") or "")
        if not self.posting or "disabled" in attrs or "__prefix__" in (name or ""):
            return
        if tag == "input" and name and (attrs.get("type") not in ("checkbox", "radio") or "checked" in attrs):
            self.values.setdefault(name, []).append(attrs.get("value", "on" if "checked" in attrs else ""))
        elif tag == "select":
            self.select = name
        elif tag == "option" and self.select and ("selected" in attrs or self.select not in self.values):
            self.values[self.select] = [attrs["value"]]
        elif tag == "textarea":
            self.textarea, self.values[name] = name, [""]

    def handle_data(self, data):
        if self.textarea:
            self.values[self.textarea] = [data.removeprefix("\n")]

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.select = self.textarea = None


def shown_values(page):
    parser = _Values()
    parser.feed(page.text)
    return parser.values


def submit(client, page, **changes):
    """`page` is a URL or a response. None unticks a box."""
    page = client.get(page) if isinstance(page, str) else page
    values = {name: value for name, value in (shown_values(page) | changes).items() if value is not None}
    return client.post(page.request["PATH_INFO"], values)


def errors(response):
    """Those of a form that was shown again, by field."""
    assert response.status_code == 200
    form = response.context["adminform"].form if "adminform" in response.context else response.context["form"]
    return {name: " ".join(messages) for name, messages in form.errors.items()}


def events(business, kind):
    with scope(business.id):
        return [event.data for event in Event.objects.filter(kind=kind, channel="admin").order_by("id")]
