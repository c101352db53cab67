from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest

from bookings.contacts import parse_phone
from bookings.messaging.views import twilio_hook
from bookings.scheduling.catalogue import Catalogue
from bookings.tenancy import scope

from . import office
from .dialogue import find_call, go_on, pick_up
from .recording import recording_ready
from .speech import Heard
from .twiml import as_twiml, only_say


@twilio_hook
def ringing(request: HttpRequest, catalogue: Catalogue) -> HttpResponse:
    if not (sid := _call_sid(request)):
        return HttpResponseBadRequest("CallSid is missing or malformed.", content_type="text/plain")
    caller = parse_phone(request.POST.get("From", ""), catalogue.country) or ""
    return _xml(as_twiml(catalogue, sid, pick_up(catalogue, sid, caller)))


@twilio_hook
def next_step(request: HttpRequest, catalogue: Catalogue, step: int) -> HttpResponse:
    sid, fields = _call_sid(request), request.POST
    heard = Heard(
        words=fields.get("SpeechResult", ""),
        confidence=_confidence(fields.get("Confidence", "")),
        keys=fields.get("Digits", ""),
        picked_up=fields.get("DialCallStatus") in ("completed", "answered"),
    )
    return _xml(as_twiml(catalogue, sid, go_on(catalogue, sid, step, heard)))


@twilio_hook
def briefing(request: HttpRequest, catalogue: Catalogue, sid: str) -> HttpResponse:
    """Asked for on the office's own leg of the call, which has another CallSid."""
    with scope(catalogue.id):
        conversation = find_call(sid).conversation
    return _xml(only_say(catalogue, office.briefing(catalogue, conversation)))


@twilio_hook
def recorded(request: HttpRequest, catalogue: Catalogue) -> HttpResponse:
    recording_ready(catalogue.id, _call_sid(request))
    return HttpResponse(status=HTTPStatus.NO_CONTENT)


def _call_sid(request: HttpRequest) -> str:
    sid = request.POST.get("CallSid", "")
    return sid if sid.isascii() and sid.isalnum() and len(sid) <= 64 else ""


def _confidence(written: str) -> float | None:
    """Twilio does not promise one, and some speech models write 0 for none."""
    try:
        return confidence if 0 < (confidence := float(written)) <= 1 else None
    except ValueError:
        return None


def _xml(twiml: str) -> HttpResponse:
    return HttpResponse(twiml, content_type="text/xml; charset=utf-8")
