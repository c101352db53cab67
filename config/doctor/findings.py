from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    OK = "ok"
    OFF = "off"
    WARNING = "warning"
    FAILED = "FAILED"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Finding:
    state: State
    seen: str
    remedy: str = ""


def ok(seen: str) -> Finding:
    return Finding(State.OK, seen)


def off(seen: str) -> Finding:
    return Finding(State.OFF, seen)


def warning(seen: str, remedy: str) -> Finding:
    return Finding(State.WARNING, seen, remedy)


def failed(seen: str, remedy: str) -> Finding:
    return Finding(State.FAILED, seen, remedy)
