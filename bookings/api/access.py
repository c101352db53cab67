"""Who is calling: a member of staff with a key, the holder of one object's token, or anyone."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto

from bookings.actors import Actor, ActorKind, Channel
from bookings.models import ApiKey, Booking, Membership, Series, WaitlistEntry
from bookings.models.members import API_KEY_PREFIX, key_digest
from bookings.tenancy import scope

from .problems import Unauthorized


class Who(Flag):
    """Whom an operation admits. STAFF is a business's key, or the own key of any member but a technician."""

    ANYONE = auto()
    TOKEN = auto()
    STAFF = auto()
    TECHNICIAN = auto()


@dataclass(frozen=True)
class TokenKind:
    """`owner` runs in the business's scope. It gives the URL's `parameter` for the object with a token, or None."""

    parameter: str
    owner: Callable[[str], str | None]


@dataclass(frozen=True)
class Caller:
    """`technician_id` is set when a personal key's member is one, whatever their role. `manages` opens figures."""

    who: Who = Who.ANYONE
    key_id: int | None = None
    technician_id: int | None = None
    token_kind: TokenKind | None = None
    token_owner: str = ""
    manages: bool = False

    @property
    def actor(self) -> Actor:
        if self.key_id is None:
            return Actor(ActorKind.CUSTOMER, Channel.API)
        return Actor(ActorKind.API_KEY, Channel.API, self.key_id)


_token_kinds: list[TokenKind] = []


def register_token(parameter: str, owner: Callable[[str], str | None]) -> TokenKind:
    """Call it once, beside the views. Every route then knows these tokens as valid ones for another object."""
    kind = TokenKind(parameter, owner)
    _token_kinds.append(kind)
    return kind


def _by_reference(model: type[Booking | Series | WaitlistEntry]) -> TokenKind:
    return register_token(
        "reference", lambda token: model.objects.filter(token=token).values_list("reference", flat=True).first()
    )


BOOKING_TOKEN = _by_reference(Booking)
SERIES_TOKEN = _by_reference(Series)
WAITLIST_TOKEN = _by_reference(WaitlistEntry)


def identify(business_id: int, authorization: str, expected: TokenKind | None) -> Caller:
    """A bad secret is refused even where none is needed: a revoked key must not go on booking as a customer."""
    scheme, _, secret = authorization.strip().partition(" ")
    secret = secret.strip()
    # Another scheme may be meant for a proxy in front.
    if scheme.lower() != "bearer" or not secret:
        return Caller()
    if re.fullmatch(r"[!-~]{1,200}", secret):
        with scope(business_id):
            if caller := _key_holder(secret) or _token_holder(secret, expected):
                return caller
    raise Unauthorized


def _key_holder(secret: str) -> Caller | None:
    if not secret.startswith(API_KEY_PREFIX):
        return None
    key = ApiKey.objects.select_related("member__user").filter(digest=key_digest(secret), revoked_at=None).first()
    if key is None:
        return None
    if key.member is None:
        return Caller(Who.STAFF, key.pk, manages=True)
    if not key.member.user.is_active:
        return None
    in_office = key.member.role != Membership.Role.TECHNICIAN
    return Caller(
        Who.STAFF if in_office else Who.TECHNICIAN, key.pk, key.member.technician_id, manages=key.member.manages
    )


def _token_holder(secret: str, expected: TokenKind | None) -> Caller | None:
    for kind in sorted(_token_kinds, key=lambda kind: kind is not expected):
        if (owner := kind.owner(secret)) is not None:
            return Caller(Who.TOKEN, token_kind=kind, token_owner=owner)
    return None
