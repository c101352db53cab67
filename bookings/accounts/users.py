"""A user belongs to no business, and may be a member of several."""

from django.contrib.auth.models import User
from django.db.models import Q

from bookings.actors import Actor, ActorKind, Channel
from bookings.contacts import one_line
from bookings.models import Membership
from bookings.outbox import emit
from bookings.tenancy import scope

LONGEST_USERNAME = 150


def user_with_email(email: str) -> User | None:
    return User.objects.filter(Q(email__iexact=email) | Q(username__iexact=email)).order_by("id").first()


def create_user(*, email: str, name: str, password: str | None, operator: bool = False) -> User:
    return User.objects.create_user(email, email, password, first_name=one_line(name), is_superuser=operator)


def acting_as(user: User) -> Actor:
    return Actor(ActorKind.USER, Channel.ADMIN, user.pk)


def announce(user: User, verb: str, actor: Actor | None = None) -> None:
    """Tells each of the user's businesses. Call it in the transaction that makes the change."""
    for member in Membership.objects.filter(user=user):
        with scope(member.business_id):
            emit(f"member.{verb}", member.pk, actor or acting_as(user))
