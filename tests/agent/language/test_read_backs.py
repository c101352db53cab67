"""Replies to a read-back: a massage on Thursday at 15:00 with Sam for 40 euros. A move is from Tuesday at 10:00."""

import json
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal
from typing import get_args

import pytest

from agent.evals.rows import DATA
from agent.language.consent import About, Consent, Shown, could_agree, judge_consent

SHOWN = Shown(
    today=date(2027, 3, 1),
    start=datetime.combine(date(2027, 3, 4), time(15)),
    price=Decimal(40),
    service="Massage",
    people=("Sam Okafor",),
    other_people=("Zorka", "Will"),
    other_services=("Facial", "Soin du visage"),
)
MOVED = replace(SHOWN, former_start=datetime.combine(date(2027, 3, 2), time(10)))


def verdict(text, language, about):
    return judge_consent(text, language=language, about=about, shown=MOVED if about == "move" else SHOWN)


def agreed(text, language):
    return " ".join(about for about in get_args(About) if verdict(text, language, about) is Consent.YES)


def test_a_front_desks_replies():
    lines = (DATA / "desk" / "read_backs.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    accepted = [row for row in rows if verdict(row["text"], row["language"], row["about"]) is Consent.YES]
    assert [row["text"] for row in accepted if not row["agrees"]] == []
    assert len(accepted) >= 0.9 * sum(row["agrees"] for row in rows)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "My appointment is fine as it is"),
        ("en", "my appointment is fine"),
        ("en", "Yes, the booking is perfect"),
        ("en", "it's fine as is, thanks"),
        ("en", "ok, don't change anything"),
        ("en", "All good, no changes"),
        ("fr", "Mon rendez-vous est très bien comme il est"),
        ("fr", "le rdv me convient"),
        ("fr", "c'est très bien comme ça"),
        ("fr", "c'est bon, ne changez rien"),
    ],
)
def test_a_wish_to_leave_things_alone_changes_nothing(language, text):
    assert agreed(text, language) in ("", "book", "book restore")


@pytest.mark.parametrize(
    ("language", "text", "agrees_to"),
    [
        ("en", "yes sorry, I can't make it", "cancel"),
        ("fr", "oui désolé, je ne pourrai pas venir jeudi", "cancel"),
        ("en", "Yes. I'll rebook when I'm back.", "cancel"),
        ("en", "Thursday at 3 is perfect", "book move restore"),
        ("fr", "oui, à jeudi", "book move amend restore"),
        ("en", "yes, Thursday at 3pm with Sam for 40 euros", "book move cancel amend restore"),
        ("en", "Yes, and sorry for all the back and forth", "book move cancel amend restore"),
        ("en", "yes, Tuesday is no good for me", "move"),
        ("fr", "oui, mardi je ne peux plus", "move"),
        ("en", "yes, Thursday instead of Tuesday", "move"),
        ("en", "yes, update it", "move amend"),
        ("en", "yes put it back", "move restore"),
        ("fr", "oui, rétablissez-le", "restore"),
        ("en", "cancel", "cancel"),
        ("en", "move it", "move"),
        ("en", "book another", ""),
        # A detail that differs
        ("en", "yes, Thursday at 10", ""),
        ("en", "yes, Tuesday at 3", ""),
        ("en", "yes, Tuesday is good", ""),
        ("en", "yes, next Thursday", ""),
        ("fr", "oui jeudi matin", ""),
        ("en", "yes, with Zorka", ""),
        ("en", "yes, with Will", ""),
        ("en", "yes, my facial is overdue", ""),
        ("fr", "oui pour 30 euros", ""),
        ("en", "yes §", ""),
        # A delay, a question or a way to come after all
        ("fr", "je confirme jeudi", ""),
        ("en", "Ok yes, I'll mull it over", ""),
        ("fr", "oui ok je me renseigne", ""),
        ("en", "yes great, can my friend come", ""),
        ("en", "yes fine, I'll have the couples package", ""),
        ("en", "Yes ok, I'll work something out", ""),
        ("en", "Ok, my meeting got moved", ""),
        ("fr", "Bon d'accord, je me ferai remplacer au boulot", ""),
        ("en", "Yes, I don't want to cancel", ""),
        ("en", "Yes, nothing stops me coming", ""),
        ("fr", "C'est bon, plus besoin", ""),
        ("fr", "Oui, mardi ne me dérange pas", ""),
        ("fr", "Oui, jeudi je travaille", "cancel"),
    ],
)
def test_a_reply_agrees_to_the_actions_that_it_fits(language, text, agrees_to):
    assert agreed(text, language) == agrees_to


@pytest.mark.parametrize("text", ["yes, Thursday", "yes, with Sam", "yes, 40 euros"])
def test_no_detail_matches_when_nothing_was_shown(text):
    assert verdict(text, "en", "book") is Consent.YES
    assert judge_consent(text, language="en") is Consent.UNCLEAR


def test_being_unable_to_come_does_not_refuse_a_cancellation():
    assert verdict("no, I can't come", "en", "cancel") is Consent.UNCLEAR
    assert verdict("my appointment is fine as it is", "en", "cancel") is Consent.NO


def test_words_that_might_agree_are_known_without_the_read_back():
    assert could_agree("yes Thursday at 3")
    assert not could_agree("how long does it take")
