"""The fields of an order and of its customer, and how a draft is read back into them."""

from contextlib import suppress

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from bookings import wording
from bookings.contacts import Contact, PostalAddress
from bookings.orders import Order
from bookings.records import BookingRecord
from bookings.scheduling.answers import Answer
from bookings.scheduling.catalogue import Catalogue, Option, Question, QuestionType, Service
from bookings.scheduling.typed_numbers import read_number, write_number

from .draft import Draft
from .fields import Choice, Field


def question_fields(catalogue: Catalogue, service: Service) -> list[Field]:
    return [_question_field(catalogue, question) for question in service.questions]


def _question_field(catalogue: Catalogue, question: Question) -> Field:
    name, ask = f"answers.{question.key}", wording.text(question.ask)
    options = [Choice(each.key, wording.text(each.name), _surcharge(catalogue, each)) for each in question.options]
    match question.type:
        case QuestionType.NUMBER:
            lowest, highest = question.bounds
            bounds = {"lowest": wording.number(catalogue, lowest), "highest": wording.number(catalogue, highest)}
            hint = "" if question.max is None else _("From %(lowest)s to %(highest)s") % bounds
            # Not the browser's number input, which drops a decimal mark that its own language does not use.
            attributes = {"inputmode": "numeric" if question.is_counted else "decimal", "autocomplete": "off"}
            return Field(name, ask, hint=hint, attributes=attributes, required=True)
        case QuestionType.YES_NO:
            return Field(name, ask, "radio", [Choice("yes", _("Yes")), Choice("no", _("No"))], required=True)
        case QuestionType.ONE_OF:
            return Field(name, ask, "radio", options, required=True)
        case QuestionType.ANY_OF:
            return Field(name, ask, "checkbox", options)


def _surcharge(catalogue: Catalogue, option: Option) -> str:
    percent = wording.number(catalogue, abs(option.price_factor - 1) * 100)
    changes = [
        (option.price_factor - 1, _("%(percent)s%%") % {"percent": percent}),
        (option.price, wording.money(catalogue, abs(option.price))),
    ]
    return " ".join(("+" if change > 0 else "−") + text for change, text in changes if change)


def address_fields(service: Service) -> list[Field]:
    if not service.at_customer:
        return []
    return [
        Field("address.line", _("Street address"), attributes=_typed("address-line1", 200), required=True),
        Field("address.postcode", _("Postcode"), attributes=_typed("postal-code", 16), required=True, layout="half"),
        Field("address.city", _("City"), attributes=_typed("address-level2", 100), layout="half"),
    ]


def contact_fields(*, email_required: bool = False) -> list[Field]:
    return [
        Field("customer.name", _("Full name"), attributes=_typed("name", 200), required=True),
        Field("customer.phone", _("Phone"), "tel", attributes=_typed("tel", 40), layout="half"),
        Field(
            "customer.email",
            _("E-mail"),
            "email",
            attributes=_typed("email", 254),
            required=email_required,
            layout="half",
        ),
        Field("notes", _("Anything we should know? (optional)"), "textarea", attributes={"maxlength": 2000, "rows": 3}),
    ]


def _typed(autocomplete: str, most: int) -> dict[str, object]:
    return {"autocomplete": autocomplete, "maxlength": most}


def technician_fields(catalogue: Catalogue, service: Service) -> list[Field]:
    """None when there is no choice to make."""
    choices = [Choice(each.key, each.name) for each in catalogue.technicians_for(service)]
    if len(choices) < 2:
        return []
    label = capfirst(wording.text(catalogue.technician_label)) or _("With")
    anyone = Choice("", _("No preference"))
    return [Field("technician", label, "select", [anyone, *choices], refreshes=True, layout="half")]


def read_technician(catalogue: Catalogue, service: Service, draft: Draft) -> str:
    return next((each.key for each in catalogue.technicians_for(service) if each.key == draft["technician"]), "")


def read_order(catalogue: Catalogue, service: Service, draft: Draft) -> Order:
    address = PostalAddress(draft["address.line"], draft["address.postcode"], draft["address.city"])
    return Order(
        service.key,
        {each.key: answer for each in service.questions if (answer := _read_answer(each, draft)) is not None},
        address if service.at_customer else None,
        read_technician(catalogue, service, draft),
        draft["notes"],
    )


def _read_answer(question: Question, draft: Draft) -> Answer | None:
    name = f"answers.{question.key}"
    if not draft[name]:
        return None
    if question.type is QuestionType.ANY_OF:
        return draft.all(name)
    if question.type is QuestionType.YES_NO:
        return {"yes": True, "no": False}.get(draft[name])
    if question.type is QuestionType.NUMBER:
        with suppress(ValueError):
            return float(read_number(draft[name], wording.language(), highest=question.max))
    return draft[name]


def read_contact(draft: Draft) -> Contact:
    return Contact(draft["customer.name"], draft["customer.phone"], draft["customer.email"], wording.language())


def fill_from(draft: Draft, catalogue: Catalogue, record: BookingRecord) -> None:
    """Starts a new booking like an earlier one."""
    contact, address = record.contact, record.address or PostalAddress("", "")
    draft.update(
        {
            "service": record.service,
            "technician": record.technician,
            "customer.name": contact.name,
            "customer.phone": wording.phone(catalogue, contact.phone),
            "customer.email": contact.email,
            "address.line": address.line,
            "address.postcode": address.postcode,
            "address.city": address.city,
        }
    )
    for key, answer in record.answers.items():
        if isinstance(answer, bool):
            draft[f"answers.{key}"] = "yes" if answer else "no"
        elif isinstance(answer, int | float):
            draft[f"answers.{key}"] = write_number(answer, wording.language())
        else:
            draft[f"answers.{key}"] = answer
