"""Whether a message agrees to the read-back before it. Only code decides: a reader can withhold, never supply."""

from agent.dialogue.state import Goal, ReadBack
from agent.dialogue.turn import Turn
from agent.language.consent import About, Consent, Shown, judge_consent
from bookings.scheduling.texts import localize

_ABOUT: dict[Goal, About] = {Goal.MOVE: "move", Goal.CANCEL: "cancel", Goal.AMEND: "amend", Goal.UNDO: "restore"}


def consent_to(turn: Turn) -> Consent:
    """Judged on the message itself. Whether it came in time is the gate's concern."""
    read_back = turn.awaited
    if read_back is None:
        return Consent.UNCLEAR
    if action := turn.incoming.action:
        return Consent.YES if action == f"confirm:{read_back.id}" else Consent.UNCLEAR
    about = _ABOUT.get(read_back.goal, "book")
    return judge_consent(turn.incoming.text, language=turn.memory.language, about=about, shown=_shown(turn, read_back))


def _shown(turn: Turn, read_back: ReadBack) -> Shown:
    catalogue, booking = turn.catalogue, turn.target()
    wanted = read_back.order or read_back.move
    service = catalogue.service_by_key.get(booking.service if booking else turn.before.draft.service)
    skilled = [each.key for each in catalogue.technicians_for(service)] if service else []
    named = [wanted.technician] if wanted and wanted.technician else []
    crew = read_back.terms.crew or named or (booking.crew if booking else skilled if len(skilled) == 1 else [])
    start = read_back.start or (booking.start if booking else None)
    return Shown(
        today=turn.today,
        start=turn.local(start) if start else None,
        former_start=turn.local(booking.start) if booking and read_back.start else None,
        price=read_back.terms.price if read_back.terms.price is not None or not booking else booking.price,
        service=localize(service.name, turn.memory.language) if service else "",
        people=tuple(each.name for each in catalogue.technicians if each.key in crew),
        other_people=tuple(each.name for each in catalogue.technicians if each.key not in crew),
        other_services=tuple(
            localize(each.name, turn.memory.language) for each in catalogue.services if each != service
        ),
    )
