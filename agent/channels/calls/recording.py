"""A caller's refusal to be recorded: kept with the turn that heard it, audited, and carried out at Twilio."""

from typing import Any

from agent.channels.jobs import run_soon
from agent.channels.models import Call, Thread
from agent.exchange import Trace
from agent.models import Conversation
from bookings.actors import WORKER, Actor, ActorKind, Channel
from bookings.messaging.sms import twilio_account, twilio_client
from bookings.outbox import Subscriber, Work, emit
from bookings.tenancy import scope

CALLER = Actor(ActorKind.CUSTOMER, Channel.CALL)
REFUSABLE = (Call.Recording.ANNOUNCED, Call.Recording.RUNNING)
REFUSED = (Call.Recording.STOPPING, Call.Recording.REFUSED)


class StillProcessing(Exception):
    """Twilio deletes only a recording that is complete."""


def note_refusal(conversation: Conversation, trace: Trace, **rows: Any) -> None:
    """Receives `turn_finished`, and so commits with the reply that promises it."""
    if any(step.call.name == "refuse_recording" and not step.refusal for step in trace.steps):
        refuse(conversation)


def refuse(conversation: Conversation) -> None:
    """Needs a scope."""
    for call in Call.objects.filter(conversation=conversation, recording__in=REFUSABLE):
        has_begun = call.recording == Call.Recording.RUNNING
        call.recording = Call.Recording.STOPPING if has_begun else Call.Recording.REFUSED
        call.save(update_fields=["recording"])
        emit("call.recording_refused", call.pk, CALLER, conversation_id=conversation.pk)
        if has_begun and not Thread.objects.filter(conversation=conversation, simulated=True).exists():
            run_soon(ERASURE, call.pk)


def recording_ready(business_id: int, call_sid: str) -> None:
    """Twilio may list a recording only some time after it was refused."""
    with scope(business_id):
        for call in Call.objects.filter(sid=call_sid, recording__in=REFUSED):
            run_soon(ERASURE, call.pk)


def _erase(work: Work) -> None:
    with scope(work.business_id):
        call = Call.objects.filter(pk=work.subject_id or 0).first()
    account = twilio_account(work.business_id)
    if call is None or account is None:
        return
    recordings = twilio_client(account).calls(call.sid).recordings
    for recording in recordings.list():
        if recording.status in ("in-progress", "paused"):
            recordings(recording.sid).update(status="stopped")
        if recording.status not in ("completed", "absent"):
            raise StillProcessing
        recordings(recording.sid).delete()
        with scope(work.business_id):
            emit("call.recording_erased", call.pk, WORKER, conversation_id=call.conversation_id)


ERASURE = Subscriber(name="call_recording_erasure", handle=_erase, slow=True)
