from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agent.review.cases import Line
from agent.review.models import TaughtExample
from bookings import wording
from bookings.models import Faq, Option, Service
from bookings.scheduling.catalogue import Audience, Catalogue

TARGETS: dict[str, type[Service | Option]] = {"service": Service, "option": Option}


def _example_field() -> forms.CharField:
    return forms.CharField(
        label=_("the customer's message"),
        max_length=TaughtExample.LONGEST,
        required=False,
        help_text=_("Kept as an example, unless you empty it. Remove anything personal."),
    )


class MeaningForm(forms.Form):
    """Needs a scope."""

    example = forms.CharField(
        label=_("the customer's message"),
        max_length=TaughtExample.LONGEST,
        help_text=_("Names and contact details have been replaced. Remove anything else that is personal."),
    )
    meant = forms.ChoiceField(label=_("what the customer wanted"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        book, ask = TaughtExample.Meaning.BOOK, TaughtExample.Meaning.QUESTION
        services = Service.objects.filter(archived=False).exclude(audience=Audience.STAFF)
        self.fields["meant"].choices = [  # type: ignore[attr-defined]
            ("", "—"),
            *((f"{each.value}:", each.label) for each in TaughtExample.Meaning if each is not ask),
            *((f"{book.value}:{each.pk}", f"{book.label} › {each}") for each in services),
            *((f"{ask.value}:{each.pk}", f"{ask.label} › {each}") for each in Faq.objects.filter(archived=False)),
        ]


class AnswerForm(forms.Form):
    question = forms.CharField(label=_("question"), max_length=300)
    answer = forms.CharField(
        label=_("answer"),
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("The assistant quotes the answer word for word."),
    )
    example = _example_field()


class SynonymForm(forms.Form):
    """Needs a scope."""

    words = forms.CharField(label=_("the customer's words"), max_length=100)
    target = forms.ChoiceField(label=_("what they mean"))
    example = _example_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        options = Option.objects.filter(archived=False, question__archived=False, question__service__archived=False)
        options = options.select_related("question__service").order_by("question_id", "position")
        self.fields["target"].choices = [  # type: ignore[attr-defined]
            ("", "—"),
            *((f"service:{each.pk}", str(each)) for each in Service.objects.filter(archived=False)),
            *((f"option:{each.pk}", f"{each.question.service} › {each}") for each in options),
        ]


_OUTCOMES: dict[str, dict[str, Any]] = {
    "booked": {"booked": True},
    "not_booked": {"booked": False},
    "handed_over": {"booked": False, "handed_off": True},
}


class CaseForm(forms.Form):
    outcome = forms.ChoiceField(
        label=_("how it should end"),
        required=False,
        choices=[
            ("", _("Any way")),
            ("booked", _("With a booking")),
            ("not_booked", _("With no booking")),
            ("handed_over", _("Handed over to a person")),
        ],
    )
    service = forms.ChoiceField(label=_("service that should be booked"), required=False)
    says = forms.CharField(label=_("words that a reply should contain"), required=False, max_length=200)

    def __init__(self, *args: Any, catalogue: Catalogue, lines: list[Line], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.said = {f"line_{number}": line for number, line in enumerate(lines, 1)}
        services = [(each.key, wording.text(each.name)) for each in catalogue.public_services]
        self.fields["service"].choices = [("", "—"), *services]  # type: ignore[attr-defined]
        for number, (name, line) in enumerate(self.said.items(), 1):
            label = gettext("Message %(number)d") % {"number": number}
            self.fields[name] = forms.CharField(label=label, initial=line.text, required=False, max_length=2000)
        self.order_fields(list(self.said))

    def clean(self) -> None:
        if self.cleaned_data.get("service") and self.cleaned_data.get("outcome") != "booked":
            self.add_error("service", gettext("A service can be checked only if it should end with a booking."))

    @property
    def lines(self) -> list[Line]:
        return [Line(line.expects, self.cleaned_data[name]) for name, line in self.said.items()]

    @property
    def expect(self) -> dict[str, Any]:
        data = self.cleaned_data
        checks = {"service": data["service"], "says": data["says"] and [data["says"]]}
        return {**_OUTCOMES.get(data["outcome"], {}), **{key: value for key, value in checks.items() if value}}
