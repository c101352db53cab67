"""Rules for a length of time that counts from a booking ("push it back a week") or from now ("in two hours")."""

from datetime import UTC, timedelta

from agent.language.grammar import Grammar, Match, Term
from agent.language.when.values import DAY_MINUTES, Meaning, Moment, Other, Setting, Shift, Step

DISTANCES: Grammar[Setting, Meaning] = Grammar()

_HOURS = (
    "count|article|few hours",
    "count|article? hours and_a_half",
    "count h minute|fraction?",
    "count minutes",
    "length",
)
_LENGTHS = (*_HOURS, "count|article|few period")
# A month is four weeks, so that the visit keeps its weekday.
_PERIOD_DAYS = {"day": 1, "week": 7, "fortnight": 14, "month": 28}
_VERB_REACH = 8
# "Décaler de 2h" is a distance, and "décaler de 9h" names the booking.
_MOST_HOURS_PUSHED = 4


def days_in(period: str, count: int, *, french: bool) -> int:
    """In French, "huit jours" is a week and "quinze jours" a fortnight."""
    return count - 1 if french and period == "day" and count in (8, 15) else count * _PERIOD_DAYS[period]


def _minutes(match: Match, setting: Setting) -> int:
    count = match.number("count", match.number("few", 1))
    if "period" in match:
        return days_in(match["period"], count, french=setting.french) * DAY_MINUTES
    if "length" in match:
        return match.number("length")
    if "minutes" in match:
        return count
    return count * 60 + match.number("minute") + match.number("fraction") + 30 * ("and_a_half" in match)


def _is_a_time_of_day(match: Match) -> bool:
    return "h" in match and (match.number("count") > _MOST_HOURS_PUSHED or match.before().has("at"))


@DISTANCES.rule(*(f"{length} direction|counts" for length in _LENGTHS))
def _earlier_or_later(match: Match, setting: Setting) -> Meaning | None:
    """Declines "two days after the 12th", which counts from something else."""
    if _is_a_time_of_day(match) or match.before().has("within") or ("counts" in match and leads_on(match.after())):
        return None
    sign = match.number("direction", match.number("counts"))
    if "few" in match and match.number("few") > 2 and "period" not in match:
        return Shift.LATER if sign > 0 else Shift.EARLIER
    return Step(sign * _minutes(match, setting))


def leads_on(term: Term) -> bool:
    """Whether this term, after "before" or "after", begins what is counted from."""
    return not term.has("edge", "stop", "follower", "or", "and", "but", "suits", "instead", "at", "same_time", "that")


@DISTANCES.rule(*(f"{length} particle?" for length in _LENGTHS))
def _pushed(match: Match, setting: Setting) -> Meaning | None:
    before, after = match.before(), match.after()
    is_led = before.has("by", "of", "visit_of", "for", "particle", "pushes") or "particle" in match
    if not is_led or before.has("mine") or _is_a_time_of_day(match) or after.has("counts", "from", "from_now", "to"):
        return None
    particle = match.get("particle", "")
    for distance in range(1, _VERB_REACH):
        term = match.before(distance)
        if term.has("stop", "edge"):
            break
        particle = particle or term.tags.get("particle", "")
        if term.has("pushes"):
            sign = _sign(int(term.tags["pushes"]), particle)
            if before.has("for") and term.tags["pushes"] == "0":
                return None  # "Change it for an hour" asks for another length.
            return Step(sign * _minutes(match, setting)) if sign else Other.PUZZLE
    return None


def _sign(verb: int, particle: str) -> int:
    """Zero for "move it forward", which is earlier to some people and later to others."""
    return verb if particle == "0" else int(particle or verb or 1)


@DISTANCES.rule(*(f"within about? {length}" for length in _HOURS), *(f"{length} from_now" for length in _HOURS))
def _from_now(match: Match, setting: Setting) -> Meaning | None:
    is_a_length = any(match.before(distance).has("lasting", "finished") for distance in (1, 2, 3))
    if setting.now is None or is_a_length or match.after().has("of", "direction"):
        return Other.NOTHING if "within" in match else None
    minutes = _minutes(match, setting)
    then = (setting.now.astimezone(UTC) + timedelta(minutes=minutes)).astimezone(setting.now.tzinfo)
    then += timedelta(minutes=-then.minute % 5)
    return Moment(then.date(), then.hour * 60 + then.minute, is_a_limit=match.get("within", "") == "by")
