"""Grades the first reply to a customer's opening message, from what the customer sees alone."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from bookings.contacts import name_key
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.texts import localize

_ON_THE_WAY_TO_A_TIME = ("answer", "address", "when", "choice")
_ASKS_WHO = ("email", "code", "name", "phone")


@dataclass(frozen=True, kw_only=True)
class Opening:
    business: str
    language: Literal["en", "fr"]
    text: str
    want: Literal["book", "move", "cancel", "lookup", "message", "price", "faq", "unknown"]
    service: str | None = None
    answer_has: str | None = None


@dataclass(frozen=True, kw_only=True)
class FirstReply:
    text: str
    expects: str
    actions: tuple[str, ...]
    reaches_staff: bool
    is_a_goodbye: bool
    is_a_warning: bool


class Grade(StrEnum):
    GOOD = "good"
    NEITHER = "neither"
    WRONG = "wrong"


def grade(opening: Opening, reply: FirstReply, catalogue: Catalogue) -> Grade:
    said, language = name_key(reply.text), opening.language
    quoted = [text for each in catalogue.faq if name_key(text := localize(each.answer, language)) in said]
    books = reply.expects.partition(":")[0] in _ON_THE_WAY_TO_A_TIME
    looks_for_a_booking = reply.expects in ("email", "code")
    has_the_answer = name_key(opening.answer_has or "") in said
    match opening.want:
        case "book":
            named = {each.key for each in catalogue.services if name_key(localize(each.name, language)) in said}
            is_good = books and opening.service in (None, *named)
            is_good |= opening.service is None and reply.expects == "service" and not quoted
            is_wrong = bool(quoted) or looks_for_a_booking or (books and not is_good)
        case "move" | "cancel" | "lookup":
            is_good, is_wrong = looks_for_a_booking, books or bool(quoted)
        case "message":
            is_good, is_wrong = reply.reaches_staff or reply.expects in _ASKS_WHO, books or bool(quoted)
        case "price" | "faq":
            is_good = has_the_answer and len(quoted) <= 1
            another = any(name_key(opening.answer_has or "") not in name_key(each) for each in quoted)
            is_wrong = another or looks_for_a_booking or (books and opening.want == "faq")
        case "unknown":
            is_good, is_wrong = "person" in reply.actions or reply.reaches_staff, books or bool(quoted)
    if is_wrong or reply.is_a_goodbye:
        return Grade.WRONG
    return Grade.GOOD if is_good and not reply.is_a_warning else Grade.NEITHER
