"""Sets apart the days and times that are not wishes: those of a story, of an event, and of the booking being left."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import dropwhile

from agent.language.grammar import Terms
from agent.language.when import dates
from agent.language.when.values import Clock, Days, Hours, Mention, Other

_GLUE = ("the", "on", "at", "of", "this", "about")
_BREAKS = ("stop", "edge", "but", "so", "and", "because", "request", "proposal", "move")
_REACH = 8


def without_stories(mentions: list[Mention], terms: Terms, today: date) -> list[Mention]:
    """Drop "I fell on Saturday". "The wedding is in three weeks" is a deadline, when no other day is asked for."""
    dropped: set[Mention] = set()
    deadline = None
    is_that_day = terms.has("same_day")
    for run in _runs(mentions, terms):
        lead, sequel = _lead(run, terms), terms.at(run[-1].end + terms.at(run[-1].end).has("subject"))
        named = [mention.value for mention in run if isinstance(mention.value, Days)]
        days = named[0] if named and not is_that_day else None
        is_to_come = any(each.first and each.first > today and not each.floating for each in named)
        if (lead.has("past_event") or sequel.has("past_event")) and not is_to_come and not lead.has("for"):
            dropped.update(run)
        elif days and _dates_an_event(lead) and (last := dates.edges(days, today)[1]) and last >= today:
            dropped.update(run)
            deadline = replace(run[0], value=Days(None, last), end=run[-1].end)
    ends = {mention.end for mention in dropped}
    kept = [
        each for each in mentions if each not in dropped and not (each.value is Other.PUZZLE and each.start in ends)
    ]
    if deadline and not any(isinstance(each.value, Days) and not each.refused for each in kept):
        return sorted([*kept, deadline], key=lambda mention: mention.start)
    return kept


def _dates_an_event(lead: Terms) -> bool:
    words = Terms(term for term in lead if not term.has(*_GLUE, "is", "within"))
    if not words.at(0).has("event"):
        return False
    # In "a wedding trial on Saturday" or "a makeup for a wedding on Saturday", Saturday may be the very day wanted.
    return lead.has("is") or words[0].has("departure") or words.at(1).has("engaged", "mine")


def split_leaving(mentions: list[Mention], terms: Terms, *, french: bool) -> tuple[list[Mention], list[Mention]]:
    """The mentions that make the wish, and those that name the booking or are given up."""
    runs = list(_runs(mentions, terms))
    is_a_move = terms.has("move")
    for index, run in enumerate(runs):
        following = runs[index + 1] if index + 1 < len(runs) else None
        if run[0].refused or not _names_the_booking(run, following, terms, is_a_move=is_a_move, french=french):
            continue
        rest = [mention for mention in mentions if mention not in run]
        if not (is_a_move or any(not mention.refused for mention in rest)):
            return mentions, run  # "Cancel my Thursday visit" is about Thursday, and about nothing else.
        return rest, run
    refused = [run for run in runs if run[0].refused]
    if len(refused) == 1 and _is_given_up(refused[0], terms):
        return mentions, [replace(mention, refused=False) for mention in refused[0]]
    return mentions, []


def _names_the_booking(
    run: list[Mention], following: list[Mention] | None, terms: Terms, *, is_a_move: bool, french: bool
) -> bool:
    start, end = run[0].start, run[-1].end
    before, first, after = terms.at(start - 1), terms[start], terms.at(end)
    lead = _lead(run, terms)
    if not _is_one_start(run) or before.has("to") or first.has("to") or after.has("suits", "instead"):
        return False
    if before.has("mine") or (after.has("is") and terms.at(end + 1).has("visit")) or lead.has("booked"):
        return not after.has("is", "unable") or terms.at(end + 1).has("visit")
    nearby = Terms(terms[max(start - _REACH, 0) : start])
    is_handled = nearby.has("move", "cancels")
    owned = Terms(terms[max(start - 4, 0) : start])
    since_the_owner = Terms(dropwhile(lambda term: not term.has("mine"), owned))
    is_its_own = bool(since_the_owner) and not since_the_owner.has("to", "for", "stop", "but", "and", "so")
    if (before.has("of", "visit_of") or first.has("of")) and (is_its_own or is_handled):
        return is_handled or owned.has("visit", "visit_of")
    if is_its_own and (is_handled or (owned.has("visit") and owned.has("is"))):
        # English says "to" before the new time. "Déplacer mon rdv demain" may well ask for tomorrow.
        return not french or before.has("is") or _leads_to(run, following, terms) or nearby.has("cancels")
    is_the_object = is_a_move and (before.has("move", "from") or (before.has("the") and is_handled))
    return is_the_object and (_leads_to(run, following, terms) or after.has("visit"))


def _leads_to(run: list[Mention], following: list[Mention] | None, terms: Terms) -> bool:
    gap = Terms(terms[run[-1].end : following[0].start + 1]) if following else Terms()
    return len(gap) <= _REACH and gap.has("to", "for") and not gap.has("stop", "or")


def _is_given_up(run: list[Mention], terms: Terms) -> bool:
    around = Terms([*_lead(run, terms), *terms[run[-1].end : run[-1].end + 4]])
    is_plural = terms[run[0].start].text.endswith(("days", "dis"))
    return _is_one_start(run) and around.has("gives_up") and not is_plural


def _is_one_start(run: list[Mention]) -> bool:
    return all(
        not (isinstance(value, Hours) and value.bound)
        and not (isinstance(value, Days) and (len(value.weekdays) > 1 or bool(value.first) != bool(value.last)))
        for value in (mention.value for mention in run)
    )


def _runs(mentions: list[Mention], terms: Terms) -> Iterator[list[Mention]]:
    """Mentions that stand together and name one moment, such as "jeudi à 15h" in "de jeudi à 15h à vendredi"."""
    run: list[Mention] = []
    for mention in mentions:
        if not isinstance(mention.value, Days | Clock | Hours):
            continue
        is_apart = run and not all(term.has(*_GLUE) for term in terms[run[-1].end : mention.start])
        if run and (is_apart or mention.refused != run[0].refused or _kind(mention) in map(_kind, run)):
            yield run
            run = []
        run.append(mention)
    if run:
        yield run


def _kind(mention: Mention) -> tuple[type, bool]:
    value = mention.value
    return type(value), isinstance(value, Days) and bool(value.date or value.weekdays)


def _lead(run: list[Mention], terms: Terms) -> Terms:
    """The words before a run in its clause, nearest first."""
    lead = Terms()
    for index in range(run[0].start - 1, run[0].start - 1 - _REACH, -1):
        if terms.at(index).has(*_BREAKS):
            break
        lead.append(terms[index])
    return lead
