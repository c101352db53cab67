"""Who is asking, and through which entrance. An entrance authenticates; actions decide what that allows."""

from dataclasses import dataclass
from enum import StrEnum

from .errors import Forbidden


class ActorKind(StrEnum):
    CUSTOMER = "customer"
    USER = "user"
    API_KEY = "api_key"
    SYSTEM = "system"


class Channel(StrEnum):
    ADMIN = "admin"
    API = "api"
    PAGE = "page"
    CHAT = "chat"
    SMS = "sms"
    WHATSAPP = "whatsapp"
    CALL = "call"
    MCP = "mcp"
    IMPORT = "import"
    COMMAND = "command"
    JOB = "job"


@dataclass(frozen=True)
class Proof:
    """A contact that this person has shown to be theirs. `bookings.queries.proofs` says what it opens.

    `customer_ids` are the records on which staff entered or confirmed it. A customer has one, or has booked with it.
    """

    contact: str
    customer_ids: frozenset[int] = frozenset()
    is_customer: bool = False


@dataclass(frozen=True)
class Actor:
    """`id` is the user's or the API key's. `visitor` is the secret under which this person holds a slot.

    `source` is a keyed hash of where a customer's request comes from, by which limits count. Staff have none.
    """

    kind: ActorKind
    channel: Channel
    id: int | None = None
    visitor: str = ""
    proof: Proof | None = None
    source: str = ""

    @property
    def is_staff(self) -> bool:
        return self.kind is not ActorKind.CUSTOMER

    @property
    def customer_ids(self) -> frozenset[int]:
        return self.proof.customer_ids if self.proof else frozenset()

    @property
    def is_known_customer(self) -> bool:
        return self.proof is not None and self.proof.is_customer

    def require_staff(self) -> None:
        if not self.is_staff:
            raise Forbidden


OPERATOR = Actor(ActorKind.SYSTEM, Channel.COMMAND)
WORKER = Actor(ActorKind.SYSTEM, Channel.JOB)
