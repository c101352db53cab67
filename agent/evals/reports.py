"""What an evaluation prints: the rows that were not good, then the figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from agent.exchange import Route, Trace


@dataclass
class Report:
    """`score` and `not_good` are for programs; `listing` and `figures` say the same to a reader."""

    score: dict[str, Any] = field(default_factory=dict)
    not_good: list[dict[str, Any]] = field(default_factory=list)
    listing: list[str] = field(default_factory=list)
    figures: dict[str, object] = field(default_factory=dict)

    def add_model_use(self, traces: Sequence[Trace], *, waiting: int) -> None:
        causes = Counter(trace.fallback_cause for trace in traces if trace.route is Route.FALLBACK)
        use = {
            key: sum(getattr(trace, key) for trace in traces)
            for key in ("model_calls", "input_tokens", "output_tokens")
        }
        self.score |= {**use, "fallbacks": causes.total(), "waiting": waiting}
        why = ", ".join(f"{count} {cause}" for cause, count in causes.most_common())
        self.figures |= {
            "model calls": use["model_calls"],
            "turns that fell back": f"{causes.total()} ({why})" if why else 0,
            "tokens": f"{use['input_tokens']} in, {use['output_tokens']} out",
            **({"not scored": f"{waiting}, for want of a recorded answer"} if waiting else {}),
        }

    def __str__(self) -> str:
        return "\n".join([*self.listing, *(figure(label, value) for label, value in self.figures.items())])


def figure(label: str, value: object) -> str:
    return f"{label:<22}{value}"


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "none scored"


def exchange(said: str, reply: str) -> str:
    return f"  > {said}\n    " + reply.replace("\n", "\n    ")
