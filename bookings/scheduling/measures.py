"""Tells a quantity that is measured from one that is counted, by the words that go with it."""

import re
import unicodedata

# In the singular, without accents. Bathrooms come in halves.
_MEASURES = frozenset(
    """
    area surface superficie size taille length longueur width largeur height hauteur depth profondeur distance
    volume weight poids diameter diametre perimeter perimetre duration duree amount montant budget temperature
    large big long wide tall deep heavy far much old age footage acreage mileage kilometrage
    m m2 m3 cm mm km sqm metre meter centimetre centimeter kilometre kilometer carre cube cubic square linear lineaire
    sq ft ft2 sqft foot feet inch inche yd yd2 yard mi mile pi2 pied pouce acre are hectare ha stere cord
    kg kilo kilogram kilogramme gram gramme lb pound livre oz ounce ton tonne stone
    litre liter ml cl gal gallon kw kwh kwc kwp kva watt btu degree degre percent pourcent
    h hr hour heure day jour journee year an annee euro dollar bathroom bath bain
    """.split()  # noqa: SIM905
)
_COUNTING = re.compile(r"\b(?:how many|number of|combien d|nombre d)")
# In a question that asks how many, these describe the things counted: "How many large windows?"
_DESCRIBING = frozenset({"large", "big", "long", "wide", "tall", "deep", "heavy", "old", "size", "taille", "area"})
# In a sentence, these are ordinary words.
_ONLY_AS_UNITS = frozenset({"are", "an", "m", "ha", "h", "ton", "livre", "stone", "pound", "yard"})


def is_measured(units: tuple[str, ...], questions: list[str]) -> bool:
    """The units decide, if there are any."""
    if units:
        return any(_measures_in(unit) - _DESCRIBING for unit in units)
    return any(
        _measures_in(text) - _ONLY_AS_UNITS - (_DESCRIBING if _COUNTING.search(text.casefold()) else set())
        for text in questions
    )


def _measures_in(text: str) -> set[str]:
    plain = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
    return {word.removesuffix("s") for word in re.findall(r"[a-z]+[23]?", plain)} & _MEASURES
