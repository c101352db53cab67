"""The home page: today's figures, and what needs attention."""

from decimal import Decimal
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from bookings.actors import Channel
from bookings.models import Booking
from bookings.queries.bookings import records

from .frame import DESK, EVERY_ROLE, Menu, OfficeRequest, Page, Section, site
from .frame.dates import on_day

LOADED_IN_BULK = (Channel.IMPORT, Channel.COMMAND)


@site.page
class Home(Page):
    path = ""
    name = "index"
    title = _("Today")
    roles = EVERY_ROLE
    menu = Menu(Section.TOP, "home", order=0, shown=lambda request: request.member.role in DESK)
    template_name = "office/home.html"

    def get(self, request: OfficeRequest, *args: Any, **kwargs: Any) -> HttpResponse:  # type: ignore[override]
        if request.member.role in DESK:
            return super().get(request, *args, **kwargs)
        for group in site.menu(request):
            if group.section is not Section.ACCOUNT:
                return redirect(group.links[0].url)
        raise PermissionDenied

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        catalogue, request = self.catalogue, self.request
        today = catalogue.local_date(timezone.now())
        booked = Booking.objects.exclude(status=Booking.Status.CANCELLED)
        visits = records(catalogue, booked.filter(on_day(catalogue, today)).order_by("start_at", "id"))
        kept = [visit for visit in visits if visit.status != Booking.Status.NO_SHOW]
        later = booked.filter(start_at__gt=timezone.now()).order_by("start_at", "id")
        first = None if visits else later.first()
        next_day = first and catalogue.local_date(first.start_at)
        attention = [item for source in site.attention.allowed(request) for item in source(request)]
        return super().get_context_data(
            today=today,
            visits=visits,
            next_day=next_day,
            next_visits=next_day and records(catalogue, later.filter(on_day(catalogue, next_day))),
            completed=sum(visit.status == Booking.Status.COMPLETED for visit in visits),
            minutes=sum(visit.quote.minutes for visit in kept),
            value=sum((visit.price for visit in kept), Decimal(0)),
            taken=booked.filter(on_day(catalogue, today, "created_at")).exclude(channel__in=LOADED_IN_BULK).count(),
            attention=sorted(attention, key=lambda item: not item.urgent),
            panels=site.home_panel.rendered(request),
        )
