"""Why a request cannot be met. `bookings.errors` puts these into words."""

from collections.abc import Mapping
from enum import StrEnum


class Rule(StrEnum):
    """A rule that a request can break, in the order in which a start is checked."""

    PREREQUISITE = "prerequisite"
    AREA = "area"
    SKILLS = "skills"
    NOTICE = "notice"
    HORIZON = "horizon"
    HOURS = "hours"
    GRID = "grid"
    TIME_OFF = "time_off"
    OVERLAP = "overlap"
    TRAVEL = "travel"
    ROOM = "room"


CONFLICTS = frozenset({Rule.TIME_OFF, Rule.OVERLAP, Rule.TRAVEL, Rule.ROOM})
WAIVABLE = frozenset({Rule.HOURS, Rule.GRID, Rule.NOTICE, Rule.HORIZON, Rule.AREA, Rule.TRAVEL})


class Refused(Exception):
    """`subject` is the postcode for AREA and the question's key for PREREQUISITE."""

    def __init__(self, rule: Rule, subject: str = "") -> None:
        super().__init__(rule, subject)
        self.rule = rule
        self.subject = subject


class Flaw(StrEnum):
    MISSING = "missing"
    UNKNOWN_QUESTION = "unknown_question"
    UNKNOWN_OPTION = "unknown_option"
    WRONG_TYPE = "wrong_type"
    OUT_OF_RANGE = "out_of_range"
    NOT_WHOLE = "not_whole"


class BadAnswers(Exception):
    def __init__(self, flaws: Mapping[str, Flaw]) -> None:
        super().__init__(flaws)
        self.flaws = flaws
