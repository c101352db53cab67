"""Forms that answer as they are filled in: the page's script posts the form and asks for some regions again."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar

from django import forms
from django.http import HttpResponse, QueryDict
from django.template.response import TemplateResponse

from bookings import wording
from bookings.actors import Actor
from bookings.admin.frame import FormPage, OfficeRequest
from bookings.errors import Invalid, NotBookable, Problem
from bookings.models import Address, Booking, Customer
from bookings.orders import Move, Order
from bookings.queries.availability import free_slots, ranked_slots
from bookings.queries.customer_search import customers_matching
from bookings.scheduling.answers import clean_answers
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.refusals import WAIVABLE, BadAnswers
from bookings.tenancy import scope

from .forms import OrderForm, TimeForm

REFRESH = "_refresh"
MOST_MATCHES = 6


class LivePage(FormPage):
    """The form is always bound. Each region is a template of office/booking/regions/."""

    regions: ClassVar[tuple[str, ...]]
    # Whether an override would get past the refusal just met.
    waivable = False

    def defaults(self) -> dict[str, Any]:
        raise NotImplementedError

    def region_context(self, form: Any, regions: Collection[str]) -> dict[str, Any]:
        raise NotImplementedError

    @cached_property
    def data(self) -> QueryDict:
        data = self.request.POST.copy()
        if self.request.method != "POST":
            fill(data, self.defaults())
        return data

    def get_form_kwargs(self) -> dict[str, Any]:
        return {"data": self.data, "catalogue": self.catalogue}

    def post(self, request: OfficeRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if REFRESH not in request.POST:
            return super().post(request, *args, **kwargs)
        form, regions = self.get_form(), [each for each in self.regions if each in request.POST[REFRESH].split()]
        if not regions:
            return self.render_to_response(self.get_context_data(form=form))
        context = {"form": form, "catalogue": self.catalogue, "regions": regions, **self.region_context(form, regions)}
        return TemplateResponse(request, "office/booking/regions.html", context)

    def report(self, form: forms.BaseForm, problem: Problem) -> None:
        self.waivable = problem.reason in WAIVABLE
        super().report(form, problem)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(**kwargs)
        return context | self.region_context(context["form"], self.regions)


def fill(data: QueryDict, values: dict[str, Any]) -> None:
    for name, value in values.items():
        data.setlist(name, [str(each) for each in (value if isinstance(value, list) else [value]) if each is not None])


def time_values(catalogue: Catalogue, start: datetime) -> dict[str, Any]:
    local = start.astimezone(catalogue.zone)
    return {"day": local.date(), "time": f"{local:%H:%M}", "slot": start.isoformat()}


class OrderPage(LivePage):
    """Finds or creates the customer, and offers a known one their last service and address again."""

    def defaults(self) -> dict[str, Any]:
        first = next((service.key for service in self.catalogue.services), None)
        return {"service": first, "customer_language": self.catalogue.language}

    def get_form(self, form_class: Any = None) -> Any:
        asked = self.request.POST if self.request.method == "POST" else self.request.GET
        with scope(self.catalogue.id):
            if (picked := asked.get("_pick" if self.request.method == "POST" else "customer")) is not None:
                fill(self.data, self._customer_values(Customer.objects.filter(pk=_number(picked)).first()))
            if address := Address.objects.filter(pk=_number(asked.get("_address", ""))).first():
                fill(self.data, _address_values(address))
        if asked.get("service") in self.catalogue.service_by_key and self.request.method != "POST":
            fill(self.data, {"service": asked["service"]})
        return super().get_form(form_class)

    def _customer_values(self, customer: Customer | None) -> dict[str, Any]:
        values = {
            "customer": customer and customer.pk,
            "customer_name": customer and customer.name,
            "customer_phone": customer and wording.phone(self.catalogue, customer.phone),
            "customer_email": customer and customer.email,
            "customer_language": customer.language if customer else self.catalogue.language,
            **_address_values(customer.addresses.last() if customer else None),
        }
        visits = Booking.objects.filter(customer=customer, service__archived=False)
        last = visits.order_by("-start_at").first() if customer else None
        if last and not self.data.get("service_chosen"):
            service = self.catalogue.service_by_id[last.service_id]
            with suppress(BadAnswers):
                answers = clean_answers(service, last.answers, partial=True)
                values |= {f"answers_{key}": answer for key, answer in answers.items()}
            values["service"] = service.key
        return values

    def customer_context(self, form: OrderForm) -> dict[str, Any]:
        with scope(self.catalogue.id):
            if customer := Customer.objects.filter(pk=form.value("customer") or 0).first():
                return {"customer": customer, "addresses": list(customer.addresses.all())}
            found = Customer.objects.none()
            for name in ("customer_name", "customer_phone", "customer_email"):
                if len(typed := form.value(name) or "") > 1:
                    found |= customers_matching(typed, self.catalogue.country)
            return {"matches": list(found.order_by("name_key", "id")[:MOST_MATCHES])}


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 19 else 0


def _address_values(address: Address | None) -> dict[str, Any]:
    return {f"address_{part}": getattr(address, part, None) for part in ("line", "postcode", "city")}


def slots_context(form: TimeForm, wanted: Order | Move, actor: Actor, regions: Collection[str]) -> dict[str, Any]:
    """The best slots and the chosen day's free times, or why there can be none."""
    context: dict[str, Any] = {"start": form.start_so_far()}
    business_id, day = form.catalogue.id, form.value("day")
    try:
        if "best" in regions:
            context["best"] = ranked_slots(business_id, wanted, form.wish(), actor=actor)
        if "times" in regions and day:
            context["times"] = free_slots(business_id, wanted, day, day, actor=actor)
    except (Invalid, NotBookable) as problem:
        context["no_slots"] = problem.message
    return context
