from agent.conversations import start_conversation
from bookings.actors import Channel
from bookings.models.messages import OptOut
from tests.office import office_client

from .conftest import MOBILE, stored


def start(client, channel):
    return client.post("/admin/simulator/", {"channel": channel, "language": "en", "phone": MOBILE})["Location"]


def test_staff_book_by_simulated_text_with_no_account(clinic, clock):
    client = office_client(clinic, "manager")
    url = start(client, "sms")

    for text in ("<b>osteopathy</b> on Thursday morning, I'm Alice Martin", "1", "STOP", "1", "1"):
        page = client.post(url, {"text": text}, follow=True).text

    assert stored(clinic)[0].reference in page
    assert "&lt;b&gt;osteopathy" in page
    assert stored(clinic, OptOut) == []


def test_a_simulated_call_can_be_mumbled_or_keyed(clinic, clock):
    client = office_client(clinic)
    url = start(client, "call")
    assert "I am an automated assistant" in client.get(url).text
    for text in ("osteopathy on Thursday morning", "the first", "Alice Martin"):
        client.post(url, {"text": text})

    assert "65 euros" in client.post(url, {"text": "yes", "how": "mumbled"}, follow=True).text
    assert stored(clinic) == []
    client.post(url, {"text": "1", "how": "keys"})
    assert len(stored(clinic)) == 1


def test_the_simulator_cannot_speak_for_a_real_customer_or_another_business(clinic, cleaners, phone):
    real = start_conversation(clinic, channel=Channel.SMS, sender=MOBILE)
    url = start(office_client(clinic), "sms")

    assert office_client(clinic).post(f"/admin/simulator/{real.id}/", {"text": "yes"}).status_code == 404
    assert office_client(cleaners).post(url, {"text": "yes"}).status_code == 404
    office_client(clinic).post(url, {"text": "Hello"})
    assert phone.new_texts() == []
    assert "assistant automatique" in phone.text("Bonjour")
