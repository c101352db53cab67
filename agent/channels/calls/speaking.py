"""Rewrites a written reply as a person would say it, in the active language."""

import re

import phonenumbers
from babel import dates, numbers
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from bookings import wording
from bookings.scheduling.catalogue import Catalogue

_REFERENCE = re.compile(r"\b[2-9BCDFGHJKMNPQRSTVWXZ]{9}\b")
_SENTENCE_WITH_A_PRIVATE_LINK = re.compile(r"(?:^|(?<=[.!?] ))[^.!?\n]*https?://\S+/booking/\S+", re.MULTILINE)
_NUMBER_TO_CALL = re.compile(r"(?<=\bcall )[0-9]{2,4}(?: [0-9]{2,3}){0,2}\b(?![:,-])")
_FRENCH_TIME = re.compile(r"\b([01]?[0-9]|2[0-3])h([0-5][0-9])?\b")
_ENGLISH_TIME = re.compile(r"\b([01]?[0-9]|2[0-3]):([0-5][0-9])(?:\s([ap])(?:m\b|\.m\.))?", re.IGNORECASE)
_DURATION = re.compile(r"\b([0-9]+)\sh\b(?:\s([0-5][0-9])\b)?|\b([0-9]+)\smin\b")


def spoken(catalogue: Catalogue, text: str) -> str:
    # Nobody could write it down, and anyone within earshot could use it.
    text = _SENTENCE_WITH_A_PRIVATE_LINK.sub(_("I cannot send you a written confirmation."), text)
    text = _prices(catalogue, _phones(catalogue, text))
    text = _REFERENCE.sub(lambda reference: ", ".join(reference[0]), text)
    text = _DURATION.sub(_duration, text)
    until = pgettext("between two times", "until")
    text = re.sub(r"(?<=[0-9Mm])–(?=[0-9])", f" {until} ", text).replace(" · ", ", ")
    if wording.language() == "fr":
        text = re.sub(r"\b1er\b", "premier", _FRENCH_TIME.sub(_french_time, text))
    else:
        text = _NUMBER_TO_CALL.sub(lambda number: " ".join(number[0].replace(" ", "")), text)
        text = _english_days(_ENGLISH_TIME.sub(_english_time, text))
        for postcode in set(re.findall(r"\b[0-9]{5}\b", text)):
            text = re.sub(rf"\b{postcode}\b(?! [a-z])", " ".join(postcode), text)
    return " ".join(_sentence(line.strip()) for line in text.splitlines() if line.strip())


def _sentence(line: str) -> str:
    """A list's marks cannot be heard, and a line's end is a pause only after a full stop."""
    if item := re.fullmatch(r"([0-9]{1,2})\. (.+)", line):
        line = _("Option %(number)s: %(label)s") % {"number": item[1], "label": item[2]}
    line = line.removeprefix("- ")
    return line if line[-1] in ".?!:" else f"{line}."


def _phones(catalogue: Catalogue, text: str) -> str:
    for found in list(phonenumbers.PhoneNumberMatcher(text, catalogue.country)):
        groups = re.findall(r"[0-9]+", found.raw_string)
        in_pairs = wording.language() == "fr"
        said = (group if in_pairs and len(group) == 2 and group[0] != "0" else " ".join(group) for group in groups)
        text = text.replace(found.raw_string, ("plus " if "+" in found.raw_string else "") + ", ".join(said))
    return text


def _prices(catalogue: Catalogue, text: str) -> str:
    locale = wording.locale(catalogue)
    symbol, point, gap = (
        re.escape(numbers.get_currency_symbol(catalogue.currency, locale)),
        re.escape(numbers.get_decimal_symbol(locale)),
        re.escape(numbers.get_group_symbol(locale)),
    )
    amount = rf"([0-9]+(?:{gap}[0-9]{{3}})*)(?:{point}([0-9]+))?"

    def say(match: re.Match[str]) -> str:
        whole, fraction = int(re.sub(r"\D", "", match[1] or match[3])), match[2] or match[4] or "00"
        name = numbers.get_currency_name(catalogue.currency, whole, locale)
        # At home nobody says whose dollars they are.
        name = next((word for word in name.split() if word.startswith("dollar")), name)
        if len(fraction) != 2:
            return f"{whole}{numbers.get_decimal_symbol(locale)}{fraction} {name}"
        if not whole and int(fraction):
            return ngettext("%(n)d cent", "%(n)d cents", int(fraction)) % {"n": int(fraction)}
        return f"{whole} {name} {int(fraction)}" if int(fraction) else f"{whole} {name}"

    return re.sub(rf"{symbol}\s?{amount}|{amount}\s?{symbol}", say, text)


def _duration(match: re.Match[str]) -> str:
    hours, minutes = int(match[1] or 0), int(match[2] or match[3] or 0)
    parts = (
        ngettext("%(n)d hour", "%(n)d hours", hours) % {"n": hours} if hours else "",
        ngettext("%(n)d minute", "%(n)d minutes", minutes) % {"n": minutes} if minutes or not hours else "",
    )
    return " ".join(filter(None, parts))


def _french_time(match: re.Match[str]) -> str:
    hour, minute = int(match[1]), int(match[2] or 0)
    said = {0: "minuit", 1: "une heure", 12: "midi", 21: "vingt et une heures"}.get(hour, f"{hour} heures")
    return f"{said} {minute}" if minute else said


def _english_time(match: re.Match[str]) -> str:
    hour, minute = int(match[1]), int(match[2])
    if match[3]:
        hour = hour % 12 + (12 if match[3].lower() == "p" else 0)
    if not minute and hour in (0, 12):
        return "noon" if hour else "midnight"
    minutes = "" if not minute else f" oh {minute}" if minute < 10 else f" {minute}"
    return f"{hour % 12 or 12}{minutes} {'AM' if hour < 12 else 'PM'}"


def _english_days(text: str) -> str:
    months = "|".join(dates.get_month_names("wide", locale="en").values())
    text = re.sub(rf"(?<=day) ([0-9]{{1,2}}) ({months})\b", lambda m: f" the {_ordinal(m[1])} of {m[2]}", text)
    return re.sub(rf"(?<=day, )({months}) ([0-9]{{1,2}})\b", lambda m: f"{m[1]} {_ordinal(m[2])}", text)


def _ordinal(day: str) -> str:
    return day + ("th" if day in ("11", "12", "13") else {"1": "st", "2": "nd", "3": "rd"}.get(day[-1], "th"))
