"""The clauses of a reply in which every word is known: agreements, instructions, courtesies and repeated details."""

from agent.language.consent.values import About, Sign
from agent.language.grammar import Grammar, Match
from agent.language.lexicon import load_lexicon

CLAUSES: Grammar[About, Sign] = Grammar()

_INSTRUCTIONS: dict[About, tuple[str, ...]] = {
    "book": ("book",),
    "move": ("move", "change", "book"),
    "cancel": ("cancel",),
    "amend": ("amend", "change"),
    "restore": ("restore", "book"),
}
# Words of praise for these are a wish to leave things alone: "my appointment is fine".
_LEFT_ALONE: dict[About, tuple[str, ...]] = {
    "move": ("visit",),
    "cancel": ("visit", "slot"),
    "amend": ("visit", "slot"),
}


@CLAUSES.rule("firm")
def _firm_yes(match: Match, about: About) -> Sign:
    return Sign.FIRM


@CLAUSES.rule("filler")
def _filler(match: Match, about: About) -> Sign:
    """A firm yes is needed, since "ah ok" only takes note."""
    return Sign.STORY


@CLAUSES.rule("yes", "yes|firm pause? echo for_me?", "yes as_it_is")
def _plain_yes(match: Match, about: About) -> Sign | None:
    """An echo agrees after a yes, and could mean anything alone: "oui ça va"."""
    if _leaves_things_alone(match, about) or (about == "cancel" and _says(match, "wanting")):
        return None
    return _strength(match)


@CLAUSES.rule(
    "subject? all? is? all|very? very? good as_it_is? for_me? as_it_is?",
    "subject all? would_be all|very? very? good|faint as_it_is? for_me? as_it_is?",
    "yes pause? would_be very? good|faint for_me?",
    "yes pause? one_detail is very? good|faint|accurate as_it_is? for_me?",
    "one_detail is|would_be very? fitting as_it_is? for_me?",
    "one_detail very? will? suits very? good|faint|well? as_it_is? for_me?",
    "subject_is very? the_right_one as_it_is? for_me?",
    "subject is|would_be very? the_right_one as_it_is? for_me?",
    "i_am very? very? content with_it for_me?",
    "yes pause? i_am very? very? content",
    "subject_is is? all|very? very? good as_it_is? for_me? as_it_is?",
    "subject_is|is is? all|very? very? faint as_it_is? for_me?",
    "subject all? is all|very? faint as_it_is? for_me?",
    "all|very faint as_it_is? for_me?",
    "subject? all? very? will? suits very? good|faint|well? as_it_is? for_me?",
    "yes pause? subject? should good|faint? for_me?",
    "subject_is|very very? what_i_want for_me?",
    "subject is|would_be very? very? what_i_want for_me?",
    "yes pause? what_i_want",
    "subject? all? seems_like very? what_i_want|the_right_one for_me?",
    "yes pause? i_think subject_is very? superlative for_me?",
    "yes pause? i_think subject is|would_be very? superlative for_me?",
    "you_have subject? all? very? accurate as_it_is?",
    "yes for_me",
)
def _approval(match: Match, about: About) -> Sign | None:
    """Finding one detail right ("the time is right") leaves the others open, so it agrees only after a yes."""
    if _leaves_things_alone(match, about):
        return None
    # "Great" and "parfait" can be sarcastic. "That works for me" hardly ever is.
    return Sign.MILD | Sign.FIRM if "suits" in match and about != "cancel" else _strength(match)


def _strength(match: Match) -> Sign:
    if not match.terms[0].has("firm"):
        return Sign.MILD
    return Sign.FIRM if len(match.terms) == 1 else Sign.FIRM | Sign.MILD


def _leaves_things_alone(match: Match, about: About) -> bool:
    if about == "book":
        return False
    if any(term.has("unchanged") for term in match.terms):
        return True
    is_the_old_one = "subject" in match and _has_word(match.term("subject").text, "mine")
    return is_the_old_one or (_says(match, *_LEFT_ALONE.get(about, ())) and not _says(match, "new"))


def _says(match: Match, *tags: str) -> bool:
    return any(_has_word(term.text, *tags) for term in match.terms)


def _has_word(phrase: str, *tags: str) -> bool:
    phrases = load_lexicon("consent", "en").phrases
    return any(tag in phrases.get((word,), ()) for word in phrase.split() for tag in tags)


@CLAUSES.rule(
    "lead? lead? proceed|book|move|cancel|change|amend|restore object? object|booking? for_me|as_shown?",
    "must move|cancel object|booking?",
)
def _instruction(match: Match, about: About) -> Sign | None:
    """An instruction agrees only if it asks for what was read back."""
    if any(tag in match for tag in _INSTRUCTIONS[about]):
        return Sign.ORDER
    if "proceed" not in match:
        return None
    if about in ("cancel", "amend"):
        # "I confirm the appointment" would keep it, and so might "I confirm Thursday".
        return None if "booking" in match and _says(match, "visit", "slot") else Sign.FIRM | Sign.MILD | Sign.REASON
    return Sign.ORDER


@CLAUSES.rule("lead? proceed|agree_to act")
def _named_act(match: Match, about: About) -> Sign | None:
    return Sign.ORDER if match["act"] in _INSTRUCTIONS[about] else None


@CLAUSES.rule("courtesy|pause|link|ellipsis|faint|apology", "courtesy for_me")
def _courtesy(match: Match, about: About) -> Sign | None:
    return None if about == "cancel" and _says(match, "visit") else Sign.NONE


@CLAUSES.rule("shrug", "one_detail link one_detail is all? good|faint")
def _aside(match: Match, about: About) -> Sign | None:
    return Sign.STORY if about == "book" else None


@CLAUSES.rule("keeps_the_visit")
def _looking_forward(match: Match, about: About) -> Sign | None:
    return None if about == "cancel" else Sign.NONE


@CLAUSES.rule("nothing_to_change")
def _nothing_to_change(match: Match, about: About) -> Sign | None:
    return Sign.NONE if about == "book" else None


@CLAUSES.rule("will_come")
def _promise_to_come(match: Match, about: About) -> Sign | None:
    """It accepts a new booking. Of a move, it does not say at which of the two times."""
    return {"book": Sign.MILD, "restore": Sign.MILD, "cancel": None}.get(about, Sign.NONE)


@CLAUSES.rule("see_you when", "when it_is", "settle_on when")
def _taking_the_day(match: Match, about: About) -> Sign | None:
    return {"cancel": None, "amend": Sign.WHEN}.get(about, Sign.MILD | Sign.WHEN)


@CLAUSES.rule("before_detail? when")
def _repeated_time(match: Match, about: About) -> Sign:
    return Sign.WHEN


@CLAUSES.rule("before_detail? thing")
def _repeated_name_or_price(match: Match, about: About) -> Sign:
    return Sign.THING


@CLAUSES.rule("in_place_of former", "from? former? to when instead?", "from former when", "when instead", "relief")
def _the_move_repeated(match: Match, about: About) -> Sign | None:
    if about != "move":
        return None
    return Sign.WHEN if "when" in match else Sign.NONE


@CLAUSES.rule(
    "cancel|give_up former pause? link? book|give_me|settle_on object? before_detail|to? when", "go_over_to when"
)
def _the_move_spelled_out(match: Match, about: About) -> Sign | None:
    return Sign.ORDER if about == "move" else None


@CLAUSES.rule("give_me when")
def _asking_for_the_time(match: Match, about: About) -> Sign | None:
    return Sign.ORDER if "book" in _INSTRUCTIONS[about] else None


@CLAUSES.rule("regret", "parting")
def _regret(match: Match, about: About) -> Sign | None:
    return Sign.REASON if about == "cancel" else None


@CLAUSES.rule("resigned")
def _resignation(match: Match, about: About) -> Sign | None:
    return Sign.STORY if about == "cancel" else None


@CLAUSES.rule("regretful_yes", "but firm")
def _yes_with_regret(match: Match, about: About) -> Sign | None:
    """True of "sorry, but yes". At the start of a reply, "mais oui" may be sarcastic."""
    is_a_retort = "but" in match and match.terms[0].start == 0
    return Sign.FIRM if about == "cancel" and not is_a_retort else None


@CLAUSES.rule("concession pause? but making_do pause? yes|firm|good|proceed", "concession pause? but yes|firm|good")
def _yes_all_the_same(match: Match, about: About) -> Sign | None:
    """What follows "but" is what is meant."""
    return Sign.FIRM | Sign.MILD if about in ("book", "move") else None


@CLAUSES.rule("after_all")
def _second_thoughts(match: Match, about: About) -> Sign | None:
    return Sign.NONE if about == "restore" else None
