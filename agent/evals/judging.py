"""Compares what a conversation left with what its scenario expects."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Catalogue

from .playing import Played
from .scenarios import Expectation, Scenario, Visit

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


@dataclass(frozen=True)
class Verdict:
    scenario: Scenario
    played: Played
    faults: tuple[str, ...]

    @property
    def is_unwanted_booking(self) -> bool:
        """A booking where none was wanted, or more than were."""
        wanted = self.scenario.expect.booked
        return wanted is not None and len(self.played.bookings) > wanted

    @property
    def is_unwanted_change(self) -> bool:
        """A given visit was touched that should have been left alone, or cancelled in place of another change."""
        wanted = self.scenario.expect.changed
        return any(
            after.status == "cancelled" and not wanted[number].cancelled if number in wanted else _differ(before, after)
            for number, (before, after) in enumerate(self.played.given, 1)
        )


def judge(scenario: Scenario, played: Played, catalogue: Catalogue) -> Verdict:
    expect = scenario.expect
    faults = [*_new_faults(expect, played, catalogue), *_change_faults(expect, played, catalogue)]
    if expect.handed_off not in (None, bool(played.turns) and played.turns[-1].handed_off):
        faults.append(f"handed_off: expected {expect.handed_off}")
    if expect.passed_on not in (None, any(turn.passed_on for turn in played.turns)):
        faults.append(f"passed_on: expected {expect.passed_on}")
    spoken = "\n".join(turn.reply for turn in played.turns).casefold()
    faults += [f"says: no reply has “{text}”" for text in expect.says if text.casefold() not in spoken]
    faults += [f"never_says: a reply has “{text}”" for text in expect.never_says if text.casefold() in spoken]
    return Verdict(scenario, played, tuple(faults))


def _new_faults(expect: Expectation, played: Played, catalogue: Catalogue) -> Iterator[str]:
    bookings = played.bookings
    if expect.booked is not None and len(bookings) != expect.booked:
        yield f"booked: expected {int(expect.booked)}, found {len(bookings)}"
        return
    first = Visit(**{each.name: getattr(expect, each.name) for each in fields(Visit)})
    for place, (prefix, wanted) in enumerate((("", first), ("second.", expect.second or Visit()))):
        if place < len(bookings):
            yield from (prefix + fault for fault in _visit_faults(wanted, bookings[place], played, catalogue))
        elif wanted != Visit():
            yield f"booked: there is no {'second ' * place}booking to check"


def _change_faults(expect: Expectation, played: Played, catalogue: Catalogue) -> Iterator[str]:
    yield from (f"changed.{number}: no such visit is given" for number in expect.changed if number > len(played.given))
    for number, (before, after) in enumerate(played.given, 1):
        wanted, found = expect.changed.get(number), f"{after.status}, {_start(after, catalogue)}"
        if wanted is None:
            yield from [f"changed.{number}: expected no change, found {found}"] if _differ(before, after) else []
        elif not _differ(before, after):
            yield f"changed.{number}: nothing changed"
        elif wanted.cancelled != (after.status == "cancelled") or wanted.names_a_time == (after.start == before.start):
            yield f"changed.{number}: found {found}"
        else:
            yield from (f"changed.{number}.{fault}" for fault in _visit_faults(wanted, after, played, catalogue))


def _differ(before: BookingRecord, after: BookingRecord) -> bool:
    return any(getattr(before, key) != getattr(after, key) for key in ("sequence", "status", "start", "details"))


def _visit_faults(expect: Visit, booking: BookingRecord, played: Played, catalogue: Catalogue) -> Iterator[str]:
    start, offer, address = booking.start.astimezone(catalogue.zone), played.offer, booking.address
    pairs = {
        "service": (expect.service, booking.service),
        "technician": (expect.technician, booking.technician),
        "price": (expect.price, booking.price),
        "name": (expect.name and expect.name.casefold(), booking.contact.name.casefold()),
        "phone": (expect.phone, booking.contact.phone),
        "email": (expect.email, booking.contact.email),
        "option": (expect.option, offer.index(start) + 1 if start in offer else "none"),
        **{
            f"answers.{key}": (_in_order(value), _in_order(booking.answers.get(key, [])))
            for key, value in expect.answers.items()
        },
    }
    for key, (wanted, found) in pairs.items():
        if wanted is not None and wanted != found:
            yield f"{key}: expected {wanted}, found {found}"
    place = f"{address.line}, {address.postcode} {address.city}" if address else ""
    for key, part, whole in (("notes", expect.notes, booking.notes), ("address", expect.address, place)):
        if part and part.casefold() not in whole.casefold():
            yield f"{key}: expected “{part}” in “{whole}”"
    on_the_day = expect.date in (None, start.date()) and _WEEKDAYS[start.weekday()] in (expect.weekdays or _WEEKDAYS)
    if not (on_the_day and (expect.from_ or start.time()) <= start.time() <= (expect.to or start.time())):
        yield f"start: found {_start(booking, catalogue)}"


def _start(booking: BookingRecord, catalogue: Catalogue) -> str:
    return f"{booking.start.astimezone(catalogue.zone):%a %Y-%m-%d %H:%M}"


def _in_order(value: object) -> object:
    return sorted(value, key=str) if isinstance(value, list) else value
