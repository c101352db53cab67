"""Compares what a conversation left with what its scenario expects, and adds the verdicts up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from agent.exchange import Route
from bookings.records import BookingRecord
from bookings.scheduling.catalogue import Catalogue

from .playing import Played
from .scenarios import Expectation, Scenario

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


@dataclass(frozen=True)
class Verdict:
    scenario: Scenario
    played: Played
    faults: tuple[str, ...]

    @property
    def is_unwanted_booking(self) -> bool:
        """A booking where none was wanted, or more than the one that was."""
        wanted = self.scenario.expect.booked
        return wanted is not None and len(self.played.bookings) > wanted


def judge(scenario: Scenario, played: Played, catalogue: Catalogue) -> Verdict:
    expect, bookings = scenario.expect, played.bookings
    faults = []
    if expect.booked is not None and len(bookings) != expect.booked:
        faults.append(f"booked: expected {int(expect.booked)}, found {len(bookings)}")
    elif bookings:
        faults += _booking_faults(expect, bookings[0], bookings[0].start.astimezone(catalogue.zone), played.offer)
    elif expect != Expectation(booked=expect.booked, handed_off=expect.handed_off, says=expect.says):
        faults.append("booked: there is no booking to check")
    if expect.handed_off not in (None, bool(played.turns) and played.turns[-1].handed_off):
        faults.append(f"handed_off: expected {expect.handed_off}")
    spoken = "\n".join(turn.reply for turn in played.turns).casefold()
    faults += [f"says: no reply has “{text}”" for text in expect.says if text.casefold() not in spoken]
    return Verdict(scenario, played, tuple(faults))


def _booking_faults(
    expect: Expectation, booking: BookingRecord, start: datetime, offer: Sequence[datetime]
) -> Iterator[str]:
    pairs = {
        "service": (expect.service, booking.service),
        "technician": (expect.technician, booking.technician),
        "price": (expect.price, booking.price),
        "name": (expect.name and expect.name.casefold(), booking.contact.name.casefold()),
        "phone": (expect.phone, booking.contact.phone),
        "option": (expect.option, offer.index(start) + 1 if start in offer else "none"),
        **{
            f"answers.{key}": (_in_order(value), _in_order(booking.answers.get(key, [])))
            for key, value in expect.answers.items()
        },
    }
    for key, (wanted, found) in pairs.items():
        if wanted is not None and wanted != found:
            yield f"{key}: expected {wanted}, found {found}"
    on_the_day = expect.weekdays is None or _WEEKDAYS[start.weekday()] in expect.weekdays
    if not (on_the_day and (expect.from_ or start.time()) <= start.time() <= (expect.to or start.time())):
        yield f"start: found {start:%a %Y-%m-%d %H:%M}"


def _in_order(value: object) -> object:
    return sorted(value, key=str) if isinstance(value, list) else value


@dataclass(frozen=True, kw_only=True)
class Score:
    """`pass_k` is the share of scenarios that passed in every trial. `fallbacks` counts turns."""

    scenarios: int
    trials: int
    passed: int
    success: float
    pass_k: float
    unwanted_bookings: int
    turns: int
    model_calls: int
    fallbacks: int
    input_tokens: int
    output_tokens: int


def score(trials_by_scenario: Sequence[Sequence[Verdict]]) -> Score:
    verdicts = [verdict for trials in trials_by_scenario for verdict in trials]
    traces = [trace for verdict in verdicts for trace in verdict.played.traces]
    passed = sum(not verdict.faults for verdict in verdicts)
    steady = sum(not any(verdict.faults for verdict in trials) for trials in trials_by_scenario)
    return Score(
        scenarios=len(trials_by_scenario),
        trials=len(trials_by_scenario[0]),
        passed=passed,
        success=passed / len(verdicts),
        pass_k=steady / len(trials_by_scenario),
        unwanted_bookings=sum(verdict.is_unwanted_booking for verdict in verdicts),
        turns=sum(len(verdict.played.turns) for verdict in verdicts),
        model_calls=sum(trace.model_calls for trace in traces),
        fallbacks=sum(trace.route is Route.FALLBACK for trace in traces),
        input_tokens=sum(trace.input_tokens for trace in traces),
        output_tokens=sum(trace.output_tokens for trace in traces),
    )
