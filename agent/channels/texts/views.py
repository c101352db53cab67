from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest

from bookings.actors import Channel
from bookings.contacts import parse_phone
from bookings.messaging.views import twilio_hook
from bookings.scheduling.catalogue import Catalogue

from .receiving import Text, receive_text
from .relaying import report_undelivered


@twilio_hook
def text_received(request: HttpRequest, catalogue: Catalogue) -> HttpResponse:
    """Stores the message and acknowledges it. The turn and its reply are a job's."""
    sid, sender = request.POST.get("MessageSid", ""), request.POST.get("From", "")
    if not (sid.isalnum() and len(sid) <= 64):
        return HttpResponseBadRequest("MessageSid is missing or malformed.", content_type="text/plain")
    channel = Channel.WHATSAPP if sender.startswith("whatsapp:") else Channel.SMS
    number = sender.removeprefix("whatsapp:")
    # A short code or a brand's name is no customer, and cannot be answered.
    if number.startswith("+") and (phone := parse_phone(number, catalogue.country)):
        receive_text(catalogue, Text(sid, channel, phone, request.POST.get("Body", "")))
    return HttpResponse("<Response/>", content_type="text/xml")


@twilio_hook
def reply_status(request: HttpRequest, catalogue: Catalogue, message_id: int) -> HttpResponse:
    """Twilio's report on one reply. The signature covers the address, and so the message that it names."""
    if request.POST.get("MessageStatus") in ("undelivered", "failed"):
        report_undelivered(catalogue.id, message_id)
    return HttpResponse(status=HTTPStatus.NO_CONTENT)
