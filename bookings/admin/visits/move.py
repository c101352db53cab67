from collections.abc import Collection, Sequence
from typing import Any

from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from bookings import wording
from bookings.actions.reschedule import reschedule
from bookings.actions.series_changes import move_following
from bookings.admin.frame import site
from bookings.errors import Problem, SeriesClash
from bookings.orders import Move, Terms
from bookings.scheduling.series import Occurrence

from .booking import AboutBooking
from .clashes import clashes_among, with_earlier_choices
from .forms import TimeForm, reach_field
from .live import LivePage, slots_context, time_values


class MoveForm(TimeForm):
    reach = reach_field()


@site.page
class MoveBooking(AboutBooking, LivePage):
    path = "booking/<path:reference>/move/"
    name = "booking_move"
    title = _("Move the booking")
    template_name = "office/booking/move.html"
    form_class = MoveForm
    regions = ("best", "times")
    error_fields = {"start": "time"}
    clashing: Sequence[Occurrence] = ()

    def defaults(self) -> dict[str, Any]:
        reach = "following" if self.request.GET.get("reach") == "following" else "one"
        values = {"notify": "on", "reach": reach}
        return values | time_values(self.catalogue, self.booking.start)

    def get_form(self, form_class: Any = None) -> MoveForm:
        form: MoveForm = super().get_form(form_class)
        skilled = self.catalogue.technicians_for(self.catalogue.service_by_key[self.booking.service])
        form.offer_technicians(skilled, _("The same, if free"))
        return form

    def region_context(self, form: MoveForm, regions: Collection[str]) -> dict[str, Any]:
        clashes = with_earlier_choices(clashes_among(self.clashing, form), form)
        return slots_context(form, self._move(form), self.request.actor, regions) | {"clashes": clashes}

    def report(self, form: forms.BaseForm, problem: Problem) -> None:
        self.clashing = problem.clashes if isinstance(problem, SeriesClash) else ()
        super().report(form, problem)

    def perform(self, form: MoveForm) -> HttpResponse:
        asked = {
            **self.acting,
            "move": self._move(form),
            "start": form.start(),
            "override": form.override(),
            "notify": form.value("notify"),
        }
        if self.booking.series and form.value("reach") == "following":
            move_following(**asked, series=self.booking.series, exceptions=form.exceptions())
            return self.done(gettext("This visit and the following ones are moved."))
        moved = reschedule(**asked, terms=Terms(sequence=self.sequence_shown))
        return self.done(gettext("Moved to %(when)s.") % {"when": wording.when(self.catalogue, moved.start)})

    def _move(self, form: MoveForm) -> Move:
        return Move(self.booking.reference, form.value("technician") or "")
