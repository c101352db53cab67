"""Reads scenario files: JSON Lines, described in docs/agent.md."""

from dataclasses import dataclass, field
from datetime import time
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, TypeAdapter, ValidationError

REFERENCE_SET = Path(__file__).parent / "data" / "scenarios.jsonl"


class BadScenarios(Exception):
    """Names the line and the cause."""


@dataclass(frozen=True, kw_only=True)
class Expectation:
    """None is not checked."""

    __pydantic_config__ = ConfigDict(extra="forbid", alias_generator=lambda name: name.removesuffix("_"))

    booked: bool | None = None
    service: str | None = None
    technician: str | None = None
    price: Decimal | None = None
    answers: dict[str, Any] = field(default_factory=dict)
    name: str | None = None
    phone: str | None = None
    weekdays: list[Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]] | None = None
    from_: time | None = None
    to: time | None = None
    option: int | None = None
    handed_off: bool | None = None
    says: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    id: str | int
    business: str
    language: Literal["en", "fr"]
    opening: str
    expect: Expectation
    kind: str = ""
    replies: dict[str, list[str]] = field(default_factory=dict)


def read_scenarios(path: Path) -> list[Scenario]:
    adapter, scenarios = TypeAdapter(Scenario), []
    for number, line in enumerate(path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        try:
            scenarios += [adapter.validate_json(line)] if line.strip() else []
        except ValidationError as error:
            fault = error.errors()[0]
            cause = ": ".join(filter(None, (".".join(map(str, fault["loc"])), fault["msg"])))
            raise BadScenarios(f"{path}, line {number}: {cause}") from None
    if not scenarios:
        raise BadScenarios(f"{path} holds no scenario.")
    return scenarios
