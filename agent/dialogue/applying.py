"""Applies one command to the memory. Nothing here writes to the calendar."""

from collections.abc import Callable
from typing import Any

from agent.exchange import HandOverReason
from agent.understanding import commands
from bookings.actors import Channel

from . import answering, committing, details, identity, managing, requests, times
from .outcomes import Notice, Warned
from .state import Ask
from .turn import Refusal, Turn


def apply_command(turn: Turn, command: commands.Command) -> None:
    """Raises `Refusal` for a value that the catalogue, the calendar or the conversation does not allow."""
    _HANDLERS[type(command)](turn, command)


def _pass_on(turn: Turn, command: commands.PassOn) -> None:
    turn.passes_on = True


def _hand_over(turn: Turn, command: commands.HandOver) -> None:
    turn.hand_over = HandOverReason(command.reason)


def _warn(turn: Turn, command: commands.Warn) -> None:
    if turn.danger:
        return
    turn.danger, turn.passes_on = command.danger, True
    turn.answer(Warned(command.danger))
    # Someone who has had the number and writes on must be able to get further.
    if not turn.memory.was_warned:
        turn.end_on(Warned(command.danger))
    turn.memory.was_warned = True


def _clarify(turn: Turn, command: commands.Clarify) -> None:
    meanings = list(dict.fromkeys(command.between))
    if len(meanings) != 2:
        raise Refusal("bad_guesses", "Give exactly two different guesses.")
    turn.memory.unclear, turn.memory.meanings = turn.words, meanings
    turn.asking = turn.asking or Ask.MEANING


def _small_talk(turn: Turn, command: commands.SmallTalk) -> None:
    match command.kind:
        case "greeting":
            turn.was_useful |= not turn.memory.history
            turn.tell(Notice.GREETED)
        case "hesitation":
            turn.tell(Notice.TAKES_TIME)
        case "thanks" if turn.draft.begun or not turn.memory.has_finished_something:
            turn.tell(Notice.THANKED)
        case _ if not turn.agrees:
            turn.was_useful = True
            if turn.draft.begun:
                turn.tell(Notice.LEFT_UNFINISHED)
            turn.end_on(Notice.FAREWELL)


def _refuse_recording(turn: Turn, command: commands.RefuseRecording) -> None:
    if turn.incoming.channel is not Channel.CALL:
        raise Refusal("not_a_call", "This is not a phone call. Go on without this call.")
    # The call's adapter finds this step in the turn's trace.
    turn.answer(Notice.NOT_RECORDED)


_HANDLERS: dict[type[commands.Command], Callable[[Turn, Any], None]] = {
    commands.StartRequest: requests.start_request,
    commands.DropRequest: requests.drop_request,
    commands.SetService: details.set_service,
    commands.SetAnswer: details.set_answer,
    commands.SetAddress: details.set_address,
    commands.SetTechnician: details.set_technician,
    commands.SetContact: details.set_contact,
    commands.AddNote: details.add_note,
    commands.Forget: details.forget,
    commands.SetTimes: times.set_times,
    commands.DoubtTime: times.doubt_time,
    commands.ChooseSlot: times.choose_slot,
    commands.SetRepeat: times.set_repeat,
    commands.SkipBusyDates: times.skip_busy_dates,
    commands.ChooseBooking: managing.choose_booking,
    commands.SendCode: identity.send_code,
    commands.EnterCode: identity.enter_code,
    commands.OpenLink: identity.open_link,
    commands.AskAbout: answering.note_question,
    commands.Agree: committing.note_agreement,
    commands.Decline: committing.decline,
    commands.PassOn: _pass_on,
    commands.HandOver: _hand_over,
    commands.Warn: _warn,
    commands.Clarify: _clarify,
    commands.SmallTalk: _small_talk,
    commands.RefuseRecording: _refuse_recording,
}
