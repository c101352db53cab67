from dataclasses import dataclass

from bookings.actors import Actor, ActorKind, Channel
from bookings.api.access import Who, identify
from bookings.api.problems import Unauthorized
from bookings.errors import Forbidden
from bookings.queries.catalogue import catalogue_by_slug
from bookings.scheduling.catalogue import Catalogue


@dataclass(frozen=True)
class Grant:
    """One business, as one of its keys opens it."""

    catalogue: Catalogue
    key_id: int | None

    @property
    def actor(self) -> Actor:
        """A model acts for a customer, so the key gives it none of staff's exemptions."""
        return Actor(ActorKind.CUSTOMER, Channel.MCP, self.key_id)


def admit(slug: str, authorization: str) -> Grant:
    catalogue = catalogue_by_slug(slug)
    caller = identify(catalogue.id, authorization, None)
    if caller.who is Who.TECHNICIAN:
        raise Forbidden
    if caller.who is not Who.STAFF:
        raise Unauthorized
    return Grant(catalogue, caller.key_id)
