"""Answers to ordinary yes-or-no questions."""

from agent.language.grammar import Terms, read_terms


def read_yes_no(text: str, *, language: str, strict: bool = False) -> bool | None:
    """Read the answer to an ordinary question, leniently: "oui mon médecin me l'a faite", "pas encore".

    None when it says neither, or hesitates. Never use it for consent. With `strict`, having something else is not a
    yes ("I have an x-ray"), and neither is a promise ("yes, I'll get one").
    """
    terms = read_terms(text, "answers", language)
    if terms.has("doubt") or (strict and terms.has("promised") and terms.has("yes", "having") and not terms.has("no")):
        return None
    if first := next((term for term in terms if term.has("yes", "no")), None):
        is_taken_back = first.has("yes") and terms.has("but") and terms.has("lacking")
        return None if is_taken_back else first.has("yes")
    if terms.has("having", "negation", "lacking") and not terms.has("question"):
        if terms.has("negation", "lacking"):
            return False
        return True if not strict or any(_has_it(terms, index) for index in range(len(terms))) else None
    return None


def _has_it(terms: Terms, index: int) -> bool:
    term, following = terms[index], terms.at(index + 1)
    return term.has("having") and (term.has("it") or following.has("it") or not following.text[:1].isalnum())
