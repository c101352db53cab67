"""STOP and START. `phone` is E.164."""

from bookings.actors import Actor
from bookings.contacts import name_key
from bookings.masking import mask_phone
from bookings.models.messages import OptOut
from bookings.outbox import emit
from bookings.tenancy import scope

# Not "cancel" or "annuler", which answer a reminder. Twilio may count "cancel" itself, and then refuses the next SMS.
STOP_WORDS = frozenset({"stop", "stop sms", "stopall", "stop all", "unsubscribe", "optout", "arret", "desabonner"})
START_WORDS = frozenset({"start", "unstop"})


def honour_keyword(*, business_id: int, actor: Actor, phone: str, text: str) -> bool:
    """For each incoming text. True if it was STOP or START, and so is no part of a conversation."""
    word = name_key(text)
    if word in STOP_WORDS:
        opt_out(business_id=business_id, actor=actor, phone=phone)
    elif word in START_WORDS:
        opt_in(business_id=business_id, actor=actor, phone=phone)
    return is_keyword(text)


def is_keyword(text: str) -> bool:
    return name_key(text) in STOP_WORDS | START_WORDS


def opt_out(*, business_id: int, actor: Actor, phone: str) -> None:
    with scope(business_id):
        row, created = OptOut.objects.get_or_create(phone=phone)
        if created:
            emit("opt_out.added", row.pk, actor, phone=mask_phone(phone))


def opt_in(*, business_id: int, actor: Actor, phone: str) -> None:
    with scope(business_id):
        for row in OptOut.objects.filter(phone=phone).select_for_update():
            emit("opt_out.removed", row.pk, actor, phone=mask_phone(phone))
            row.delete()


def has_opted_out(business_id: int, phone: str) -> bool:
    with scope(business_id):
        return OptOut.objects.filter(phone=phone).exists()
