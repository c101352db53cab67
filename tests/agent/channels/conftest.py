import uuid
from xml.etree import ElementTree

import pytest
from django.conf import settings
from django.test import Client

from bookings.models import Booking
from bookings.outbox.jobs import run_due_jobs
from bookings.tenancy import scope
from tests.twilio_server import running_twilio, signature

MOBILE = "+33612345678"


class Phone:
    """A customer's phone, as Twilio relays it to one business."""

    def __init__(self, twilio, business, account, number):
        self.twilio, self.business, self.account, self.number = twilio, business, account, number
        self.read = 0

    def post(self, url, **fields):
        path = url.removeprefix(settings.PUBLIC_URL)
        signed = signature(self.account.auth_token, settings.PUBLIC_URL + path, fields)
        return Client(enforce_csrf_checks=True).post(path, fields, headers={"X-Twilio-Signature": signed})

    def send(self, body, sid=None):
        fields = {"MessageSid": sid or f"SM{uuid.uuid4().hex}", "From": self.number, "Body": body}
        response = self.post(f"/hooks/{self.business.slug}/twilio/message", **fields)
        assert (response.status_code, response.content) == (200, b"<Response/>")

    def new_texts(self):
        run_due_jobs()
        mine = [each["Body"] for each in self.twilio.messages if each["To"] == self.number]
        fresh, self.read = mine[self.read :], len(mine)
        return fresh

    def text(self, *bodies):
        """Each once the last has been answered. Returns what answered the last."""
        for body in bodies:
            self.send(body)
            answers = self.new_texts()
        return "\n".join(answers)

    def dial(self):
        self.sid = f"CA{uuid.uuid4().hex}"
        return self.follow(f"/hooks/{self.business.slug}/twilio/call")

    def follow(self, url, **fields):
        response = self.post(url, CallSid=self.sid, From=self.number, **fields)
        assert response.status_code == 200
        self.twiml = ElementTree.fromstring(response.content)
        return " ".join(say.text for say in self.twiml.findall("Say"))

    def gathered(self, **fields):
        return self.follow(self.twiml.find("Gather").get("action"), **fields)

    def say(self, *lines, confidence="0.92"):
        return [self.gathered(SpeechResult=line, Confidence=confidence) for line in lines][-1]

    @property
    def verbs(self):
        return [verb.tag for verb in self.twiml]


@pytest.fixture
def twilio(businesses, clock):
    with running_twilio() as server:
        server.accounts = {business.id: server.open_account(business) for business in businesses.values()}
        yield server


@pytest.fixture
def phone_to(twilio):
    return lambda business, number=MOBILE: Phone(twilio, business, twilio.accounts[business.id], number)


@pytest.fixture
def phone(phone_to, clinic):
    return phone_to(clinic)


def stored(business, model=Booking, **filters):
    with scope(business.id):
        return list(model.objects.filter(**filters).order_by("id"))
