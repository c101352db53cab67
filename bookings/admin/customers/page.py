from typing import Any

from django.db.models import Count, Q, Sum
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from bookings.admin.frame import Page, site
from bookings.models import Booking, Customer, Series
from bookings.queries.bookings import records
from bookings.queries.customer_search import likely_duplicates

VISITS_SHOWN = 10


@site.page
class CustomerPage(Page):
    path = "customer/<int:pk>/"
    name = "customer"
    template_name = "office/customers/page.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        customer = get_object_or_404(Customer, pk=kwargs["pk"])
        bookings = Booking.objects.filter(customer=customer)
        to_come = Q(status=Booking.Status.CONFIRMED, end_at__gt=timezone.now())
        done = Q(status__in=[Booking.Status.CONFIRMED, Booking.Status.COMPLETED]) & ~to_come
        return super().get_context_data(
            title=customer.name,
            back=reverse("admin:bookings_customer_changelist"),
            customer=customer,
            figures=bookings.aggregate(
                bookings=Count("id"),
                visits=Count("id", filter=done),
                value=Sum("price", filter=done & Q(currency=self.catalogue.currency), default=0),
                no_shows=Count("id", filter=Q(status=Booking.Status.NO_SHOW)),
                cancelled_late=Count("id", filter=Q(late=True)),
            ),
            upcoming=records(self.catalogue, bookings.filter(to_come).order_by("start_at")[:VISITS_SHOWN]),
            history=records(self.catalogue, bookings.exclude(to_come).order_by("-start_at")[:VISITS_SHOWN]),
            series=Series.objects.filter(customer=customer, ended_at=None).order_by("id"),
            namesakes=likely_duplicates(customer).filter(name_key=customer.name_key).exists(),
            panels=site.customer_panel.rendered(self.request, customer),
        )
