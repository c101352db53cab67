"""Turns dictated phone numbers, codes and postcodes into digits. The agent reads other numbers in words by itself."""

import re

from text_to_num import alpha2digit  # type: ignore[import-untyped]

from bookings.contacts import parse_phone

_WORDS = {
    "en": "zero|oh|double|triple|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|"
    "fifteen|sixteen|seventeen|eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand",
    "fr": "z[ée]ro|un|deux|trois|quatre|cinq|six|sept|huit|neuf|dix|onze|douze|treize|quatorze|quinze|seize|vingts?|"
    "trente|quarante|cinquante|soixante|septante|huitante|nonante|cents?|mille",
}
_RUNS = {
    language: re.compile(
        r"(?<![\w+:(])(?P<plus>plus )?"
        rf"(?P<run>(?:{words}|[0-9]+)\b(?:(?:[ ,.-]+| et )(?:{words}|[0-9]+)\b){{1,40}})(?!:)",
        re.IGNORECASE,
    )
    for language, words in _WORDS.items()
}
_CODE_DIGITS = 6
_POSTCODE_DIGITS = 5


def with_digits(words: str, *, language: str, country: str, expects: str) -> str:
    """So "zéro six, douze, trente-quatre, cinquante-six, soixante-dix-huit" becomes 0612345678."""

    def rewrite(match: re.Match[str]) -> str:
        groups, plus = _groups(match["run"], language), "+" if match["plus"] else ""
        # A postcode or a house number may come just before the phone number.
        for first in range(len(groups)):
            number = ("" if first else plus) + "".join(groups[first:])
            if len(number) > 8 and parse_phone(number, country) and (not first or len(groups[first - 1]) > 3):
                return " ".join(filter(None, ("".join(groups[:first]), number)))
        digits = "".join(groups)
        is_awaited = {
            "phone": len(digits) > 3,
            "code": len(digits) == _CODE_DIGITS,
            "address": len(digits) == _POSTCODE_DIGITS and max(map(len, groups)) != 4,
        }
        return plus + digits if is_awaited.get(expects) else match[0]

    written = _RUNS[language].sub(rewrite, words)
    return _with_house_number(written, language) if expects == "address" else written


def _with_house_number(address: str, language: str) -> str:
    """Only at the start: a street may have a number in its name."""
    word = rf"(?:{_WORDS[language]})"
    number = re.match(rf"(?!(?:oh|double|triple)\b){word}(?:(?:[ -]| et ){word})*\b(?=,? \w.*\w \w)", address, re.I)
    return "".join(_groups(number[0], language)) + address[number.end() :] if number else address


def _groups(run: str, language: str) -> list[str]:
    run = re.sub(r"\boh\b", "zero", run.lower())
    run = re.sub(r"\b(double|triple) (\w+)", lambda m: ", ".join([m[2]] * (2 if m[1] == "double" else 3)), run)
    return re.findall(r"[0-9]+", alpha2digit(run.replace("zero", "zéro") if language == "fr" else run, language, 0))
