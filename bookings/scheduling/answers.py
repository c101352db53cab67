"""Checks a customer's answers against a service's questions."""

from collections.abc import Mapping
from decimal import Decimal

from .catalogue import Option, Question, QuestionType, Service
from .refusals import BadAnswers, Flaw, Refused, Rule

Answer = bool | int | float | str | list[str]
Answers = Mapping[str, Answer]


def clean_answers(service: Service, given: Mapping[str, object], *, partial: bool = False) -> dict[str, Answer]:
    """The answers in their stored form. With `partial`, unanswered questions are allowed."""
    flaws = {key: Flaw.UNKNOWN_QUESTION for key in given if service.question(key) is None}
    answers: dict[str, Answer] = {}
    for question in service.questions:
        value = given.get(question.key)
        if value is None:
            if not partial and question.type is not QuestionType.ANY_OF:
                flaws[question.key] = Flaw.MISSING
        elif isinstance(cleaned := clean_answer(question, value), Flaw):
            flaws[question.key] = cleaned
        else:
            answers[question.key] = cleaned
    if flaws:
        raise BadAnswers(flaws)
    return answers


def clean_answer(question: Question, value: object) -> Answer | Flaw:
    match question.type, value:
        case QuestionType.YES_NO, bool(yes):
            return yes
        case QuestionType.NUMBER, int() | float() | Decimal() if not isinstance(value, bool):
            return _clean_number(question, Decimal(repr(value) if isinstance(value, float) else value))
        case QuestionType.ONE_OF, str(key):
            return key if question.option(key) else Flaw.UNKNOWN_OPTION
        case QuestionType.ANY_OF, [*keys]:
            if not all(question.option(key) for key in keys):
                return Flaw.UNKNOWN_OPTION
            return [option.key for option in question.options if option.key in keys]
    return Flaw.WRONG_TYPE


def _clean_number(question: Question, number: Decimal) -> int | float | Flaw:
    lowest, highest = question.bounds
    if not number.is_finite() or not lowest <= number <= highest:
        return Flaw.OUT_OF_RANGE
    if question.is_counted and number != int(number):
        return Flaw.NOT_WHOLE
    return int(number) if number == int(number) else float(number)


def check_prerequisites(service: Service, answers: Answers) -> None:
    for question in service.questions:
        if question.refusal and answers.get(question.key) is False:
            raise Refused(Rule.PREREQUISITE, question.key)


def chosen_options(service: Service, answers: Answers) -> list[Option]:
    chosen: list[Option] = []
    for question in service.questions:
        answer = answers.get(question.key)
        keys = answer if isinstance(answer, list) else [answer]
        chosen += [option for option in question.options if option.key in keys]
    return chosen


def given_numbers(service: Service, answers: Answers) -> list[tuple[Question, Decimal]]:
    return [
        (question, Decimal(str(answers[question.key])))
        for question in service.questions
        if question.type is QuestionType.NUMBER and question.key in answers
    ]
