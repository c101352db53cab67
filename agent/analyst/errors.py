from dataclasses import asdict, dataclass

from django.utils.translation import gettext as _

from bookings.errors import Problem


class Refused(Problem):
    """A guard or the database turned the SQL down. The message holds no data, so a model and the log may see it."""

    code = "query_refused"
    status = 422


class NotUnderstood(Problem):
    code = "not_understood"
    status = 422

    def __init__(self, cause: str, *, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause = cause


@dataclass(frozen=True)
class Proposal:
    """`question` is worded so that the analyst understands it, and `explanation` says what it would count."""

    question: str
    explanation: tuple[str, ...]


class Proposed(NotUnderstood):
    """Nothing was run. Whoever asked decides whether the nearest built-in question will do."""

    def __init__(self, cause: str, proposal: Proposal) -> None:
        super().__init__(cause, advice=_("Did you mean “%(question)s”?") % {"question": proposal.question})
        self.proposal = proposal
        self.extensions = {"proposal": asdict(proposal)}


class Unavailable(Problem):
    """No other SQL would fare better."""

    code = "unavailable"
    status = 503
