"""Tools that record what the customer wants and who they are. Each value must stand in the customer's own words."""

from typing import Literal

from django.utils.translation import gettext as _

from agent.language.answers import read_answers
from agent.language.intents import Intent
from agent.language.numbers import read_numbers
from agent.language.when import When
from agent.state import Ask, Customer, Draft, Goal
from agent.turn import Turn
from bookings.contacts import name_fault, name_key, one_line, parse_email, typed_name
from bookings.refusals import explain, explain_flaw
from bookings.scheduling.answers import Answer, clean_answer
from bookings.scheduling.catalogue import Question, QuestionType, Service
from bookings.scheduling.refusals import Flaw, Rule

from .registry import Refusal, tool

_LONGEST_NAME = 100
_LONGEST_NOTES = 500


@tool
def choose_service(turn: Turn, service: str = "") -> str:
    """Call when the customer wants a new visit, or names another service. `service` is a key from the catalogue.

    Leave it empty if they did not say which, or if several fit: they will be asked.
    Example: "my couch needs a clean" -> choose_service(service="sofa").
    """
    offered = {each.key: each for each in turn.catalogue.public_services}
    if service and service not in offered:
        raise Refusal("unknown_service", f"There is no such service. Use one of: {', '.join(offered)}.")
    if not turn.draft.goal.is_new_visit:
        turn.memory.draft = Draft()
    draft = turn.draft
    draft.begun = True
    if service:
        set_service(turn, offered[service])
        return "Service chosen."
    if keys := turn.reading.service.keys:
        draft.service, draft.candidates = "", list(keys)
        draft.forget_slots()
    return "The customer will be asked which service."


def set_service(turn: Turn, service: Service) -> None:
    draft = turn.draft
    if draft.service == service.key:
        return
    kept = {question.key: draft.answers.get(question.key) for question in service.questions}
    for text in draft.said:
        kept |= read_answers(text, service.questions, language=turn.memory.language).values
    cleaned = {question.key: clean_answer(question, kept[question.key]) for question in service.questions}
    draft.answers = {key: value for key, value in cleaned.items() if not isinstance(value, Flaw)}
    draft.service, draft.candidates, draft.said = service.key, [], []
    if not service.at_customer:
        draft.line = draft.postcode = draft.city = ""
    draft.forget_slots()


@tool
def save_answer(turn: Turn, question: str, value: bool | int | float | str | list[str]) -> str:
    """Call for each question of the chosen service that the message answers or corrects, asked yet or not.

    `value` is a number, true or false, an option's key, or the whole list of option keys ([] for none).
    Example: "it has 3 seats" -> save_answer(question="seats", value=3).
    """
    if turn.service is None or not turn.draft.goal.is_new_visit:
        raise Refusal("no_service", "Call choose_service first.")
    asked = turn.service.question(question)
    if asked is None:
        keys = ", ".join(each.key for each in turn.service.questions) or "none"
        raise Refusal("unknown_question", f"This service's questions are: {keys}.")
    cleaned = clean_answer(asked, value)
    if isinstance(cleaned, Flaw):
        flaw = explain_flaw(turn.catalogue, asked, cleaned)
        if cleaned not in (Flaw.OUT_OF_RANGE, Flaw.NOT_WHOLE):
            raise Refusal("bad_answer", flaw)
        turn.draft.answers.pop(question, None)
        turn.say(flaw)
        return "It is out of range. The customer will be asked again."
    if not turn.incoming.action and not _was_said(turn, asked, cleaned):
        raise Refusal("not_said", "The customer did not say that. Leave it: they will be asked.")
    if turn.draft.answers.get(question) != cleaned:
        turn.draft.answers[question] = cleaned
        turn.draft.recheck_slots()
    return "Saved."


def _was_said(turn: Turn, question: Question, value: Answer) -> bool:
    """A planner may interpret an option, but never supply a figure or vouch for a prerequisite."""
    text, language = turn.incoming.text, turn.memory.language
    if value in (turn.reading.answers.get(question.key), turn.draft.answers.get(question.key)):
        return True
    if question.type is QuestionType.NUMBER:
        return any(float(number.value) == value for number in read_numbers(text, language=language))
    if question.refusal and value is True:
        return read_answers(text, [question], language=language).values.get(question.key) is True
    return True


@tool
def save_address(turn: Turn) -> str:
    """Call when the message gives or corrects the address of the visit, or only its postcode. Code reads it."""
    address, draft = turn.reading.address, turn.draft
    if address is None:
        raise Refusal("not_said", "The message holds no address. Leave it: the customer will be asked.")
    if not draft.goal.is_new_visit or (turn.service and not turn.service.at_customer):
        raise Refusal("no_address", "This request takes no address. Go on without it.")
    if address.postcode and turn.catalogue.travel.point(address.postcode) is None:
        draft.line = draft.postcode = draft.city = ""
        turn.say(_("I'm sorry. %(reason)s") % {"reason": explain(turn.catalogue, Rule.AREA, address.postcode)})
        return "It is outside the service area. The customer will be told."
    if address.postcode and address.postcode != draft.postcode:
        draft.postcode, draft.city = address.postcode, ""
    draft.line, draft.city = one_line(address.line or draft.line)[:200], one_line(address.city or draft.city)[:100]
    draft.recheck_slots()
    return "Saved."


@tool
def choose_technician(turn: Turn, technician: str, wanted: bool = True) -> str:
    """Call when the customer asks for a member of staff, by key; with `wanted` false when they refuse that one.

    Use "" when anyone will do. Example: "with Maya please" -> choose_technician(technician="maya").
    """
    draft, keys = turn.draft, [each.key for each in turn.catalogue.technicians]
    if technician and technician not in keys:
        raise Refusal("unknown_technician", f"There is no such person. Use one of: {', '.join(keys)}.")
    before = draft.technician
    if wanted:
        draft.technician, draft.avoided = technician, []
    elif technician:
        draft.avoided = sorted({*draft.avoided, technician})
        draft.technician = "" if before == technician else before
    if draft.technician != before or not wanted:
        draft.recheck_slots()
    draft.begun = True
    return "Saved."


@tool
def save_contact(turn: Turn, name: str = "") -> str:
    """Call when the message gives or corrects the customer's name, phone number or e-mail address.

    Code reads the number and the address. Pass `name` as written: "I'm Ana Diaz" -> save_contact(name="Ana Diaz").
    """
    reading, customer, name = turn.reading, turn.memory.customer, one_line(name)
    if reading.phone:
        customer.phone = reading.phone.number or ""
        if not reading.phone.number:
            turn.say(_("That phone number does not look complete."))
    if reading.email:
        customer.email = parse_email(reading.email) or ""
    elif reading.wants(Intent.NO_EMAIL):
        customer.declined_email = True
    if name:
        is_a_name = len(name) <= _LONGEST_NAME and all(letter.isalpha() or letter in " -'’." for letter in name)
        if not (name == reading.name or (is_a_name and _stands_in_message(turn, name))):
            raise Refusal("not_said", "Pass the name exactly as the customer wrote it in this message, or none.")
        if name_fault(name):
            raise Refusal("not_said", "That is a number or a link, not a name. The customer will be asked.")
        customer.name = typed_name(name)
    elif not (reading.phone or reading.email):
        raise Refusal("not_said", "The message holds no phone number or e-mail address. The customer will be asked.")
    return "Saved."


@tool
def skip_contact(turn: Turn) -> str:
    """Call when the customer was just asked for an e-mail address or a phone number, and has none or declines."""
    if turn.before.asking is Ask.EMAIL:
        turn.memory.customer.declined_email = True
    elif turn.before.asking is Ask.PHONE:
        turn.memory.customer.declined_phone = True
    else:
        raise Refusal("not_asked", "Neither was just asked for. Go on without this call.")
    return "Noted."


@tool
def forget_detail(turn: Turn, detail: Literal["name", "phone", "email", "address", "when", "time", "customer"]) -> str:
    """Call when the customer says that a detail is wrong without giving the right one. They will be asked for it.

    "when" is the day, "time" only the hour, and "customer" is for a visit that is for somebody else.
    Example: "wrong number" -> forget_detail(detail="phone").
    """
    customer, draft = turn.memory.customer, turn.draft
    match detail:
        case "address":
            draft.line = draft.postcode = draft.city = ""
            draft.recheck_slots()
        case "time" if draft.chosen:
            draft.when, draft.passed = When(date=turn.catalogue.local_date(draft.chosen)), [draft.chosen]
            draft.forget_slots()
        case "when" | "time":
            draft.when = None
            draft.forget_slots()
        case "customer":
            customer.name = ""
        case _:
            turn.memory.customer = Customer(
                **{field: getattr(customer, field) for field in ("name", "phone", "email") if field != detail},
                declined_email=customer.declined_email and detail != "email",
            )
    return "The customer will be asked for it."


@tool
def note_reason(turn: Turn, words: str) -> str:
    """Call when the customer says why they are coming, or what staff should know. `words` are copied from them.

    Example: "an appointment please, my back hurts" -> note_reason(words="my back hurts").
    """
    draft, words = turn.draft, one_line(words)
    if not (words and _stands_in_message(turn, words)):
        raise Refusal("not_said", "Copy the words exactly from the customer's message.")
    if draft.goal not in (Goal.BOOK, Goal.WAITLIST, Goal.REBOOK):
        raise Refusal("no_service", "Only a new visit takes a reason. Go on without it.")
    if words not in draft.notes:
        draft.notes = ". ".join(filter(None, (draft.notes, words)))[:_LONGEST_NOTES]
    draft.begun = True
    return "Saved."


def _stands_in_message(turn: Turn, words: str) -> bool:
    return f" {name_key(words)} " in f" {name_key(turn.incoming.text)} "
