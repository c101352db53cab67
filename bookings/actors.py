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
    """The customers on record with a contact that this person has shown to be theirs."""

    contact: str
    customer_ids: frozenset[int]


@dataclass(frozen=True)
class Actor:
    """`id` is the user's or the API key's. `visitor` is the secret under which this person holds a slot."""

    kind: ActorKind
    channel: Channel
    id: int | None = None
    visitor: str = ""
    proof: Proof | None = None

    @property
    def is_staff(self) -> bool:
        return self.kind is not ActorKind.CUSTOMER

    @property
    def customer_ids(self) -> frozenset[int]:
        return self.proof.customer_ids if self.proof else frozenset()

    def require_staff(self) -> None:
        if not self.is_staff:
            raise Forbidden


OPERATOR = Actor(ActorKind.SYSTEM, Channel.COMMAND)
WORKER = Actor(ActorKind.SYSTEM, Channel.JOB)
