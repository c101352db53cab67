from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from bookings import wording
from bookings.admin.frame import Menu, OfficeAdmin, OfficeRequest, Section, StackedInline, badge, in_use, site
from bookings.contacts import one_line, parse_phone
from bookings.models import Address, Booking, Customer
from bookings.queries.catalogue import catalogue_of
from bookings.queries.customer_search import customers_matching
from bookings.templatetags.office import day, when


class CustomerForm(forms.ModelForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.catalogue = catalogue_of(self.instance.business_id)
        # The column's limit is for the stored form, which has no spaces.
        stored = self.fields["phone"]
        self.fields["phone"] = forms.CharField(label=stored.label, required=False, max_length=40, widget=stored.widget)
        self.fields["notes"].help_text = _("Only the office sees these.")
        self.initial["phone"] = wording.phone(self.catalogue, self.instance.phone)
        self.initial["language"] = self.instance.language or self.catalogue.language

    def clean_name(self) -> str:
        return one_line(self.cleaned_data["name"])

    def clean_email(self) -> str:
        return str(self.cleaned_data["email"]).lower()

    def clean_phone(self) -> str:
        typed = self.cleaned_data["phone"]
        phone = parse_phone(typed, self.catalogue.country) if typed else ""
        if phone is None:
            raise forms.ValidationError(_("This is not a complete phone number."))
        return phone

    def clean_birth_date(self) -> Any:
        born = self.cleaned_data["birth_date"]
        if born and born > timezone.localdate():
            raise forms.ValidationError(_("This date is in the future."))
        return born

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("phone") == self.cleaned_data.get("email") == "":
            self.add_error("phone", _("Enter a phone number or an e-mail address."))
        return self.cleaned_data


class AddressInline(StackedInline):
    model = Address
    fields = ["line", "postcode", "city", "access_notes"]


@admin.register(Customer, site=site)
class CustomerAdmin(OfficeAdmin):
    menu = Menu(Section.CUSTOMERS, "group", order=10)
    add_title = _("New customer")
    form = CustomerForm
    compact_rows = True
    inlines = [AddressInline]
    fields = ["name", "phone", "email", "language", "preferred_channel", "birth_date", "notes", "blocked"]
    list_filter = ["blocked"]
    ordering = ["name_key", "id"]
    search_fields = ["name"]
    search_help_text = _("Name, phone or e-mail")

    def row_url(self, row: Customer) -> str:
        return reverse("admin:customer", args=[row.pk])

    def has_delete_permission(self, request: OfficeRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request) and not (obj and in_use(obj))

    def get_queryset(self, request: OfficeRequest) -> QuerySet[Customer]:
        visits = Booking.objects.filter(customer=OuterRef("pk"), status__in=["confirmed", "completed"])
        starts, now = visits.values("start_at"), timezone.now()
        return Customer.objects.annotate(
            last_visit=Subquery(starts.filter(start_at__lt=now).order_by("-start_at")[:1]),
            next_visit=Subquery(starts.filter(start_at__gte=now).order_by("start_at")[:1]),
        )

    def get_search_results(self, request: OfficeRequest, queryset: QuerySet[Customer], search_term: str) -> Any:
        if search_term.strip():
            queryset = queryset.filter(pk__in=customers_matching(search_term, request.catalogue.country))
        return queryset, False

    def get_list_display(self, request: OfficeRequest) -> list[Any]:
        catalogue = request.catalogue

        @admin.display(description=_("name"), ordering="name_key")
        def who(row: Customer) -> str:
            return format_html("{} {}", row.name, badge(_("Blocked"), "bad") if row.blocked else "")

        @admin.display(description=_("phone"))
        def number(row: Customer) -> str:
            return wording.phone(catalogue, row.phone)

        @admin.display(description=_("Last visit"), ordering="last_visit")
        def last(row: Any) -> str:
            return day(row.last_visit, catalogue)

        @admin.display(description=_("Next visit"), ordering="next_visit")
        def upcoming(row: Any) -> str:
            return when(row.next_visit, catalogue)

        return [who, number, "email", last, upcoming]
