"""A proposal holds a customer's details, so none outlives its use."""

from agent.channels.models import Proposal
from bookings.outbox import Subscriber, Work
from bookings.tenancy import scope


def _remove(work: Work) -> None:
    with scope(work.business_id):
        Proposal.objects.filter(pk=work.subject_id or 0).delete()


EXPIRY = Subscriber(name="mcp_proposal_expiry", handle=_remove)
