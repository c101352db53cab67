from dataclasses import replace
from datetime import date, datetime, time

import pytest

from agent.language.when import Shift, When, read_when

TODAY = date(2027, 3, 1)  # A Monday.


def march(day):
    return date(2027, 3, day)


def read(text, language, **options):
    return replace(read_when(text, language=language, today=TODAY, **options), spans=())


@pytest.mark.parametrize(
    ("language", "text", "first", "last"),
    [
        ("fr", "la semaine prochaine", march(8), march(14)),
        ("en", "the week after next", march(15), march(21)),
        ("en", "early next week", march(8), march(9)),
        ("fr", "la semaine du 15", march(15), march(21)),
        ("fr", "à partir du 12", march(12), None),
        ("fr", "après le 15", march(16), None),
        ("en", "before friday", None, march(4)),
        ("en", "by friday", None, march(5)),
        ("fr", "en mars", march(1), march(31)),
        ("fr", "fin mars", march(21), march(31)),
        ("en", "this weekend", march(6), march(7)),
        ("fr", "du 12 au 15 avril", date(2027, 4, 12), date(2027, 4, 15)),
        ("en", "on 2nd - 5th", march(2), march(5)),
        ("fr", "pas cette semaine", march(8), None),
        ("en", "I'm away until the 10th", march(11), None),
    ],
)
def test_a_range_of_days_has_inclusive_bounds(language, text, first, last):
    assert read(text, language) == When(first_day=first, last_day=last)


@pytest.mark.parametrize(
    ("language", "text", "day", "first", "last"),
    [
        ("en", "could someone come after new year?", 26, date(2027, 1, 2), None),
        ("en", "after the new year", 26, date(2027, 1, 2), None),
        ("fr", "après le nouvel an", 26, date(2027, 1, 2), None),
        ("fr", "avant Noël", 10, None, date(2026, 12, 24)),
        ("en", "after Christmas", 28, date(2026, 12, 26), None),
        ("en", "happy new year", 26, None, None),
        ("fr", "Noël Dupont", 10, None, None),
    ],
)
def test_a_bare_feast_counts_only_as_a_bound(language, text, day, first, last):
    when = read_when(text, language=language, today=date(2026, 12, day))
    assert replace(when, spans=()) == When(first_day=first, last_day=last)


@pytest.mark.parametrize(
    ("language", "text", "earliest", "latest"),
    [
        ("fr", "le matin", None, time(11, 59)),
        ("fr", "apres midi", time(12), time(17, 59)),
        ("en", "in the evening", time(17), None),
        ("en", "before noon", None, time(11, 59)),
        ("fr", "après 17h", time(17), None),
        ("fr", "entre 15 et 17h", time(15), time(17)),
        ("en", "3-5pm", time(15), time(17)),
        ("en", "between 9 and 11", time(9), time(11)),
        ("en", "in the 9 to 11 window", time(9), time(11)),
        ("en", "the 2-4pm slot", time(14), time(16)),
        ("en", "after 3 but before 5", time(15), time(16, 59)),
        ("en", "10 or 11am", time(10), time(11)),
        ("fr", "pas le matin", time(12), None),
        ("fr", "pas avant 10h", time(10), None),
        ("en", "not after 4", None, time(16)),
        ("en", "I work mornings", time(12), None),
        ("fr", "fin de journée", time(16), None),
        ("en", "lunchtime", time(11, 30), time(13, 59)),
    ],
)
def test_a_part_of_the_day_bounds_the_start(language, text, earliest, latest):
    assert read(text, language) == When(earliest=earliest, latest=latest)


@pytest.mark.parametrize(
    ("language", "text", "wanted", "refused"),
    [
        ("fr", "lundi ou jeudi", {0, 3}, set()),
        ("fr", "le week-end", {5, 6}, set()),
        ("en", "monday through thursday", {0, 1, 2, 3}, set()),
        ("fr", "pas mardi, plutôt jeudi", {3}, {1}),
        ("fr", "je bosse lundi, mettez mercredi", {2}, {0}),
        ("fr", "oh non lundi c'est la grève, mercredi svp", {2}, {0}),
        ("en", "no, monday is my dentist, thursday please", {3}, {0}),
        ("fr", "non, lundi ou mercredi", {0, 2}, set()),
        ("fr", "je ne peux pas le lundi", set(), {0}),
        ("en", "I can't do monday or tuesday", set(), {0, 1}),
        ("en", "any day except monday, tuesday or saturday", set(), {0, 1, 5}),
        ("en", "no mondays or fridays", set(), {0, 4}),
        ("en", "tuesday doesn't work", set(), {1}),
        ("fr", "vous n'avez rien jeudi ?", {3}, set()),
        ("fr", "c'est pas possible jeudi ?", {3}, set()),
        ("fr", "j'ai pas d'ordonnance jeudi", {3}, set()),
    ],
)
def test_weekdays_are_wanted_or_refused(language, text, wanted, refused):
    when = read(text, language)
    assert (when.weekdays, when.excluded_weekdays) == (wanted, refused)


def test_a_bare_weekday_stays_open_to_later_weeks_and_a_dated_one_does_not():
    assert read("jeudi", "fr") == When(date=march(4), weekdays=frozenset({3}))
    assert read("ce jeudi", "fr") == When(date=march(4))
    assert read("lundi", "fr").date == march(8)


def test_a_refused_time_leaves_its_day_standing():
    assert read("not tuesday at 3, at 4", "en") == When(
        date=march(2), weekdays=frozenset({1}), time=time(16), excluded_times=frozenset({time(15)})
    )
    working = read("lundi je travaille jusqu'à 17h", "fr")
    assert (working.weekdays, working.earliest) == ({0}, time(17))


def test_a_choice_of_dates_allows_those_dates_only():
    when = read("le 12 ou le 14 l'après-midi", "fr")
    assert [day for day in range(1, 32) if when.allows(datetime.combine(march(day), time(15)))] == [12, 14]
    assert not when.allows(datetime.combine(march(12), time(9)))


@pytest.mark.parametrize(
    ("language", "text", "when"),
    [
        ("fr", "n'importe quand", When(anytime=True)),
        ("en", "asap", When(anytime=True)),
        ("fr", "plus tard", When(shift=Shift.LATER)),
        ("en", "anything earlier?", When(shift=Shift.EARLIER)),
        ("fr", "un autre jour", When(shift=Shift.OTHER_DAY)),
        ("fr", "9h c'est trop tôt", When(shift=Shift.LATER, excluded_times=frozenset({time(9)}))),
        ("fr", "hier", When(date=date(2027, 2, 28))),
        ("fr", "le 3 mars 2020", When(date=date(2020, 3, 3))),
        ("fr", "tomorrow 3pm", When(date=march(2), time=time(15))),
        ("en", "demain 15h", When(date=march(2), time=time(15))),
    ],
)
def test_other_wishes_are_read(language, text, when):
    assert read(text, language) == when


def test_figures_follow_the_order_that_the_caller_gives():
    assert read("05/10", "en").date == date(2027, 5, 10)
    assert read("05/10", "en", day_first=True).date == date(2027, 10, 5)


def test_a_bare_number_is_an_hour_only_when_one_was_asked_for():
    assert not read("3", "en")
    assert read("3", "en", expected=True).time == time(15)
    assert not read("4 seats", "en", expected=True)


@pytest.mark.parametrize("text", ["le four", "dans 2h", "mon canapé", "je m'appelle Jean Mars", "Eve Martin"])
def test_words_that_only_resemble_a_day_or_a_time_give_nothing(text):
    assert not read(text, "fr")


def test_a_weekday_and_a_number_that_disagree_are_asked_about():
    assert read("tuesday the 9th", "en").date == march(9)
    assert read("tuesday the 10th", "en") == When(puzzling="tuesday the 10th")


def test_spans_point_into_the_original_text():
    text = "Œuf… Après-demain à 9h30, merci"
    spans = read_when(text, language="fr", today=TODAY).spans
    assert [text[start:end] for start, end in spans] == ["Après-demain", "9h30"]
