"""Signing in needs no business, so it is recorded in each one that the user is a member of."""

from typing import Any

from django.contrib.auth.models import User

from bookings.actors import Actor, ActorKind, Channel
from bookings.contacts import plain_text
from bookings.models import Membership
from bookings.outbox import emit
from bookings.tenancy import scope


def signed_in(user: User, **kwargs: Any) -> None:
    _record("member.signed_in", user=user)


def signed_out(user: User | None, **kwargs: Any) -> None:
    if user:
        _record("member.signed_out", user=user)


def sign_in_failed(credentials: dict[str, Any], **kwargs: Any) -> None:
    """A name that is no member's concerns no business, and may well be a password typed in the wrong box."""
    if username := plain_text(str(credentials.get("username") or "")):
        _record("member.sign_in_failed", user__username__iexact=username)


def _record(kind: str, **member: object) -> None:
    for membership in Membership.objects.filter(**member):
        with scope(membership.business_id):
            emit(kind, membership.pk, Actor(ActorKind.USER, Channel.ADMIN, membership.user_id))
