"""The tools. Their schemas come from their signatures, and their docstrings are for the model that calls them."""

from datetime import date, datetime, timedelta
from typing import Annotated, Any, Literal

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from bookings import wording
from bookings.api.serializers.bookings import BookingSerializer, QuoteSerializer
from bookings.contacts import Contact, PostalAddress
from bookings.errors import Invalid
from bookings.orders import Move, Order, check_day
from bookings.queries import availability, bookings
from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Audience, Question, QuestionType
from bookings.scheduling.starting_prices import starting_price

from . import proposals
from .access import Grant

MOST_SLOTS = 40

Key = Annotated[str, Field(max_length=100)]
Answers = Annotated[
    dict[str, bool | int | float | str | list[str]] | None,
    Field(description="By question key: a number, a boolean, an option's key, or a list of options' keys."),
]
Start = Annotated[AwareDatetime, Field(description="Exactly as search_slots gave it.")]
Result = dict[str, Any]


class Address(BaseModel):
    model_config = ConfigDict(extra="forbid")

    postcode: str
    line: str = Field(default="", description="Street and number. Needed to book.")
    city: str = ""


class Customer(BaseModel):
    """A name, with a phone number or an e-mail address. The recap is sent there."""

    model_config = ConfigDict(extra="forbid")

    name: str
    phone: str = ""
    email: str = ""
    language: Literal["en", "fr"] | None = None


def list_services(grant: Grant) -> Result:
    """Call first. Lists what can be booked, the questions that each service asks, and who provides it."""
    catalogue = grant.catalogue
    services = [
        {
            "key": service.key,
            "name": wording.text(service.name),
            "description": wording.text(service.description),
            "base_price": str(service.price),
            "from_price": str(starting_price(catalogue, service).quote.price),
            "base_minutes": service.minutes,
            "needs_address": service.at_customer,
            "questions": [_question(question) for question in service.questions],
            "technicians": [{"key": each.key, "name": each.name} for each in catalogue.technicians_for(service)],
        }
        for service in catalogue.services
        if service.audience is Audience.ANYONE
    ]
    about = {"business": wording.text(catalogue.name), "time_zone": catalogue.time_zone, "currency": catalogue.currency}
    return {**about, "today": catalogue.local_date(timezone.now()).isoformat(), "services": services}


def get_quote(grant: Grant, service: Key, answers: Answers = None, address: Address | None = None) -> Result:
    """The exact price and duration. Example: get_quote("sofa", {"seats": 3}, {"postcode": "78704"})."""
    quote = availability.get_quote(grant.catalogue.id, Order(service, answers, _postal(address)), actor=grant.actor)
    return dict(QuoteSerializer(quote, context={"catalogue": grant.catalogue}).data)


def search_slots(
    grant: Grant,
    first_day: date,
    last_day: date | None = None,
    service: Key = "",
    reference: Key = "",
    answers: Answers = None,
    address: Address | None = None,
    technician: Key = "",
) -> Result:
    """Free starts in order, over a week unless `last_day` is given. For later ones, search again from `next_day`.

    For a new visit give `service`, with its answers and address so that every start found can be booked.
    To move a booking give its `reference` instead.
    """
    if bool(service) == bool(reference):
        raise Invalid({"service": _("Give either a service or the reference of a booking.")})
    check_day(first_day, "first_day")
    catalogue, last_day = grant.catalogue, last_day or first_day + timedelta(days=6)
    wanted = Move(reference, technician) if reference else Order(service, answers, _postal(address), technician)
    slots = availability.free_slots(catalogue.id, wanted, first_day, last_day, actor=grant.actor)
    # Whole days, so that the next search skips nothing.
    until = catalogue.local_date(slots[MOST_SLOTS - 1].start) if len(slots) > MOST_SLOTS else last_day
    shown = [slot for slot in slots if catalogue.local_date(slot.start) <= until]
    return {
        "slots": [{"start": _local(grant, each.start), "technicians": list(each.technicians)} for each in shown],
        "next_day": (until + timedelta(days=1)).isoformat(),
    }


def get_booking(grant: Grant, reference: Key) -> Result:
    """One booking, by the reference that the customer gives you."""
    return _booking(grant, bookings.get_booking(grant.catalogue.id, reference))


def prepare_booking(
    grant: Grant,
    service: Key,
    start: Start,
    customer: Customer,
    answers: Answers = None,
    address: Address | None = None,
    technician: Key = "",
    notes: str = "",
) -> Result:
    """Checks a new booking and fixes its terms. Books nothing: show the customer `summary`, then call confirm."""
    contact = Contact(customer.name, customer.phone, customer.email, customer.language or wording.language())
    order = Order(service, answers, _postal(address), technician, notes)
    return _prepared(grant, proposals.prepare_booking(grant, order, start, contact))


def prepare_move(grant: Grant, reference: Key, start: Start, technician: Key = "") -> Result:
    """Checks a move and fixes its terms. Moves nothing: show the customer `summary`, then call confirm."""
    return _prepared(grant, proposals.prepare_move(grant, Move(reference, technician), start))


def prepare_cancellation(grant: Grant, reference: Key) -> Result:
    """Checks a cancellation and fixes its terms. Cancels nothing: show the customer `summary`, then call confirm."""
    return _prepared(grant, proposals.prepare_cancellation(grant, reference))


def confirm(grant: Grant, proposal: Key) -> Result:
    """Carries out a prepared booking, move or cancellation. Call only once the customer has agreed to its summary.

    Calling it again is safe. It refuses if the price or the booking has changed since, or the time has been taken.
    """
    return _booking(grant, proposals.confirm(grant, proposal))


READING = (list_services, get_quote, search_slots, get_booking)
PREPARING = (prepare_booking, prepare_move, prepare_cancellation)


def _question(question: Question) -> Result:
    described: Result = {"key": question.key, "type": question.type.value, "ask": wording.text(question.ask)}
    if question.type is QuestionType.NUMBER:
        described["min"], described["max"] = map(float, question.bounds)
        described["whole"] = question.is_counted
    if question.options:
        described["options"] = [{"key": each.key, "name": wording.text(each.name)} for each in question.options]
    return described


def _postal(address: Address | None) -> PostalAddress | None:
    return PostalAddress(address.line, address.postcode, address.city) if address else None


def _local(grant: Grant, moment: datetime) -> str:
    return moment.astimezone(grant.catalogue.zone).isoformat(timespec="seconds")


def _prepared(grant: Grant, prepared: proposals.Prepared) -> Result:
    return {"proposal": prepared.token, "summary": prepared.summary, "expires_at": _local(grant, prepared.expires_at)}


def _booking(grant: Grant, record: BookingRecord) -> Result:
    """Without the private link, which is the customer's own."""
    fields = BookingSerializer(record, context={"catalogue": grant.catalogue}).data
    return {name: value for name, value in fields.items() if name != "manage_url"}
