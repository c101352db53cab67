"""Visits that can no longer happen as planned, each with a proposal, applied together."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from bookings.actions.rearrange import Change, rearrange
from bookings.admin.frame import Attention, FormPage, Menu, OfficeRequest, Section, site
from bookings.queries.repairs import Proposal, needing_attention, propose_repairs

_SALT = "office.repair"


def _sealed(proposal: Proposal) -> str:
    """The form carries what was shown, so that this is what is applied, whatever would be proposed by then."""
    if proposal.start is None or proposal.placement is None:
        return ""
    booking, placement = proposal.booking, proposal.placement
    shown = [booking.reference, proposal.start.isoformat(), placement.crew, placement.room, booking.sequence]
    return signing.dumps(shown, salt=_SALT)


def _unsealed(text: str) -> Change:
    reference, start, crew, room, sequence = signing.loads(text, salt=_SALT)
    return Change(reference, datetime.fromisoformat(start), tuple(crew), room, sequence)


class RepairForm(forms.Form):
    notify = forms.BooleanField(label=_("Tell the customers"), required=False, initial=True)
    changes = forms.Field(required=False, widget=forms.MultipleHiddenInput)

    def clean(self) -> dict[str, Any]:
        try:
            changes = [_unsealed(text) for text in self.cleaned_data["changes"]]
        except signing.BadSignature:
            changes = []
        if not changes:
            raise forms.ValidationError(_("Tick the proposals to apply."))
        return self.cleaned_data | {"changes": changes}


@site.page
class Repair(FormPage):
    path = "repair/"
    name = "repair"
    title = _("Visits to reassign")
    menu = Menu(Section.CALENDAR, "build", order=50)
    template_name = "office/planning/repair.html"
    form_class = RepairForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        proposals = [(proposal, _sealed(proposal)) for proposal in propose_repairs(self.catalogue.id)]
        return super().get_context_data(proposals=proposals, stranded=needing_attention(), **kwargs)

    def perform(self, form: RepairForm) -> HttpResponse:
        count = len(rearrange(**self.acting, **form.cleaned_data))
        text = ngettext("%(n)d visit is rearranged.", "%(n)d visits are rearranged.", count)
        messages.success(self.request, text % {"n": count})
        return redirect("admin:repair")


@site.attention(order=10)
def visits_to_reassign(request: OfficeRequest) -> Iterator[Attention]:
    if count := needing_attention().count():
        text = ngettext("%(n)d visit to reassign", "%(n)d visits to reassign", count)
        yield Attention(text % {"n": count}, reverse("admin:repair"), "build", urgent=True)
