"""Rules for times of day, and for the numbers that only look like one."""

from agent.language.grammar import Match, Term, Terms
from agent.language.when.distances import DISTANCES
from agent.language.when.values import NOON, Clock, Hours, Meaning, Other, Setting, Shift, Step

# "Une heure" is a distance before it is one o'clock.
TIMES = DISTANCES.extended()

_LINKS = ("to", "dash", "and", "or")
_DAY_WORDS = ("weekday", "relative", "month")
_LONGEST_VISIT_HOURS = 6


def ends_phrase(term: Term) -> bool:
    """Whether a bare number may stand before this term. Before an unknown word it counts something: "3 cats"."""
    return bool(term.tags) and not term.has("unit", "period", "h", "minutes")


def names_a_window(terms: Terms, index: int) -> bool:
    """True of the 9 in "the 9 to 11 window", which is neither a date nor a count."""
    first, link, last, *rest = (terms.at(index + ahead) for ahead in range(5))
    is_a_range = first.has("hour") and link.has("to", "dash") and last.has("hour", "clock")
    return is_a_range and rest[rest[0].has("meridiem", "oclock")].has("window")


@TIMES.rule(
    "number|ordinal|decimal|figures dash? unit",
    "number to|dash|or|and number unit",
    "number|decimal period|minutes",
    "within? count|article period ago",
    "label number|decimal",
    "number out_of number",
    "title weekday|month|relative",
    "since the|last|this? weekday|relative|part part?",
    "since the? day month?",
)
def _quantity(match: Match, setting: Setting) -> Meaning | None:
    is_a_time = "minutes" in match and match.after().has("past", "to_hour")
    is_a_window = any(names_a_window(match.terms, match.start - back) for back in (0, 2))
    return None if is_a_time or is_a_window else Other.NOTHING


@TIMES.rule("anytime")
def _anytime(match: Match, setting: Setting) -> Meaning:
    return Other.ANYTIME


@TIMES.rule("same_time")
def _same_time(match: Match, setting: Setting) -> Meaning:
    return Other.SAME_TIME


@TIMES.rule("step")
def _step(match: Match, setting: Setting) -> Meaning | None:
    return Step(match.number("step"))


@TIMES.rule("same_day")
def _same_day(match: Match, setting: Setting) -> Meaning | None:
    """A bare "that day" asks for nothing: "are you open that day?"."""
    is_asked_for = match["same_day"] == "always" or match.before().has(
        "shift", "part", "h", "meridiem", "clock", "hour"
    )
    return Other.SAME_DAY if is_asked_for else None


@TIMES.rule("shift")
def _shift(match: Match, setting: Setting) -> Meaning | None:
    return None if match.after().has("relative", "this") else Shift(match["shift"])


@TIMES.rule("part")
def _part_of_day(match: Match, setting: Setting) -> Meaning | None:
    if match.start == 0 and match.term("part").has("greeting") and match.after().has("stop") and match.after(2).text:
        return None
    if match.term("part").has("doubtful") and not match.before().has("weekday", "relative", "h"):
        return None
    return Hours.parse(match["part"])


@TIMES.rule("vague_part")
def _early_or_late(match: Match, setting: Setting) -> Meaning | None:
    beside_a_day = match.before().has("weekday", "relative") or match.after().has("weekday", "relative")
    return Hours.parse(match["vague_part"]) if setting.expected or beside_a_day else None


@TIMES.rule("hour h minute|fraction? meridiem?", "hour h and minute", "hour h less offset|fraction")
def _french_time(match: Match, setting: Setting) -> Meaning | None:
    if "minute" in match and match.after().has("unit", "month", "h"):
        return None
    return Other.NOTHING if _is_duration(match) else _clock(match)


def _is_duration(match: Match) -> bool:
    if match.before().has("within", "since"):
        return True
    if match.number("hour") > _LONGEST_VISIT_HOURS or match.before().has("at") or match.after().has("part"):
        return False
    if match.before().has(*_DAY_WORDS, "part"):
        return match.after().has("of")
    return match.after().has("of", "lasting") or any(match.before(distance).has("lasting") for distance in (1, 2, 3))


@TIMES.rule(
    "clock h|oclock? meridiem?",
    "hour oclock meridiem?",
    "hour minute? meridiem",
    "hour oh offset meridiem?",
    "dotted|packed meridiem|h",
    "hour? noon",
    "noon fraction|minute",
    "noon less offset|fraction",
)
def _marked_time(match: Match, setting: Setting) -> Meaning | None:
    if "noon" in match and (match.number("hour", 12) != 12 or ("minute" in match and not ends_phrase(match.after()))):
        return None
    return _clock(match)


@TIMES.rule("hour|clock letter")
def _time_with_a_letter(match: Match, setting: Setting) -> Meaning | None:
    glued = match.terms[match.start].end == match.term("letter").start
    return _clock(match) if glued and not match.before().has("label") else None


@TIMES.rule(
    "fraction past|to_hour hour|noon oclock? meridiem?",
    "offset minutes? past|to_hour hour|noon oclock? meridiem?",
    "half hour meridiem?",
)
def _time_from_the_hour(match: Match, setting: Setting) -> Meaning | None:
    if match.after().has("unit", "period", "month"):
        return None
    if "to_hour" in match and "offset" in match and "minutes" not in match:
        offset, hour = match.number("offset"), match.number("hour", 12)
        in_digits = match.term("offset").text.isdigit()
        if offset % 5 or match.before().has("from", "between") or (in_digits and offset < hour <= 12):
            return None  # "10 to 12" is a range.
    return _clock(match)


@TIMES.rule("hour minute", "hour", "dotted", "packed")
def _bare_time(match: Match, setting: Setting) -> Meaning | None:
    """A number with no mark of its own is a time only where its neighbours say so."""
    before, after, first = match.before(), match.after(), match.terms[match.start]
    if any(names_a_window(match.terms, match.start - back) for back in (0, 2)):
        return _clock(match)
    if (
        not (ends_phrase(after) or _is_firmly_announced(match))
        or after.has("month", "of")
        or before.has("the", "holds_article")
    ):
        return None
    announced = before.has("at") or after.has("part", "ish")
    if first.has("article"):
        return _clock(match) if not setting.french and (announced or "minute" in match) else None
    if "packed" in match:
        is_dated = before.has("weekday", "relative") or after.has("weekday", "relative")
        is_dated &= first.text.endswith(("15", "30", "45"))  # "Tuesday 1200" may be a size.
        return (
            _clock(match) if (announced or is_dated or setting.expected) and match.number("packed") % 15 == 0 else None
        )
    likely = (
        announced
        or before.has("part", "after", "before", "from", "until", "between", "ordinal", *_DAY_WORDS)
        or (before.text == "," and match.before(2).has("part", "ordinal", *_DAY_WORDS))
        or after.has("weekday", "relative", "suits")
        or (after.has("on", "this", "next") and match.after(2).has("weekday", "the", "month", "part"))
        or (before.has("about") and any(match.before(back).has("part", *_DAY_WORDS) for back in (2, 3)))
        or _is_paired_with_a_time(match)
        or ("minute" in match and (before.has("for", "edge") or not first.text.isdigit()))
        or (before.has("proposal") and not setting.french)
        or (setting.expected and match.number("hour", 1) > 0)
    )
    return _clock(match) if likely else None


def _is_firmly_announced(match: Match) -> bool:
    """After "monday at", or "at" alone in English, even a number before an unknown word is a time, unless it counts."""
    after = match.after()
    is_firm = match.before().has("firm_at") or (match.before().has("at") and match.before(2).has("weekday", "relative"))
    return is_firm and not after.tags and not after.text.endswith("s")


def _is_paired_with_a_time(match: Match) -> bool:
    """True of the bare numbers in "2 or 3pm", "between 3 and 5" and "10am, no, 11"."""
    if match.after().has(*_LINKS) and match.after(2).has("hour", "clock", "noon"):
        marked = match.after(2).has("clock", "noon") or match.after(3).has("h", "meridiem", "oclock", "part")
        return marked or match.before().has("unable")
    distance = 1
    while distance < 6 and match.before(distance).has(*_LINKS, "correction", "stop", "not"):
        distance += 1
    other = match.before(distance)
    if distance == 1 or not any(match.before(back).tags.keys() - {"stop"} for back in range(1, distance)):
        return False
    introduced = match.before(distance + 1).has("at", "between", "from", "unable", "proposal", "weekday", "relative")
    return other.has("meridiem", "h", "clock", "oclock") or (other.has("hour") and introduced)


def _clock(match: Match) -> Clock | None:
    whole = next((tag for tag in ("clock", "dotted", "packed") if tag in match), None)
    hour, minute = divmod(match.number(whole), 60) if whole else (match.number("noon", match.number("hour")), 0)
    minute += sum(match.number(tag) for tag in ("minute", "offset", "fraction", "half"))
    if "less" in match or "to_hour" in match:
        minute = -minute
    half_day = next((match[tag] for tag in ("meridiem", "letter") if tag in match), None)
    if half_day and hour <= 12:
        hour = hour % 12 + (12 if half_day == "pm" else 0)
    padded = match.terms[match.start].text.startswith("0")
    settled = bool(half_day) or "noon" in match or padded or not 1 <= hour <= 12
    return Clock((hour * 60 + minute) % (2 * NOON), settled)
