"""The board: a day of every technician or room, a week of them all, or a week of one."""

from datetime import date, timedelta
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from bookings import wording
from bookings.admin.frame import Menu, Section, site
from bookings.errors import NotFound
from bookings.queries.board import Resource, label_of, load_schedule
from bookings.queries.obstacles import obstacles
from bookings.scheduling.hours import days_between, instant, local_days

from .days import DayPage
from .layout import colours, lay_out, pixels_a_minute


@site.page
class Board(DayPage):
    """`?view=week`, `?by=room` and `?only=technician:KEY` choose what is shown. A refresh asks for `?part=grid`."""

    path = "board/"
    name = "board"
    title = _("Board")
    menu = Menu(Section.TOP, "view_week", order=10)

    @property
    def weekly(self) -> bool:
        return self.request.GET.get("view") == "week"

    @property
    def days_a_step(self) -> int:
        return 7 if self.weekly else 1

    def get_template_names(self) -> list[str]:
        return [f"office/board/{'grid' if self.request.GET.get('part') == 'grid' else 'board'}.html"]

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        catalogue, now, days = self.catalogue, timezone.now(), self._days()
        schedule = load_schedule(catalogue, days[0], days[-1], now)
        by_room = self.request.GET.get("by") == "room" and bool(catalogue.rooms)
        everyone = schedule.shown(catalogue.all_rooms if by_room else catalogue.all_technicians)
        only = self._only()
        resources = [only] if only else everyone
        shown = local_days(days[0], days[-1], catalogue.zone)
        found = obstacles(catalogue, instant(shown.start), instant(shown.end))
        columns = lay_out(catalogue, [schedule.lane(each, day) for each in resources for day in days], now, found)
        # The week's commonest length of day gives the axis. A column that a clock change sets apart has its own.
        lengths = [column.minutes for column in columns]
        palette = colours(catalogue)
        return super().get_context_data(
            is_fullwidth="1",
            days=days,
            weekly=self.weekly,
            by_room=by_room,
            only=only and label_of(only),
            choices=[(label_of(each), each.name) for each in everyone],
            columns=columns,
            rows=[columns[at : at + 7] for at in range(0, len(columns), 7)] if self.weekly and not only else [],
            axis=max(columns, key=lambda column: lengths.count(column.minutes), default=None),
            scale=pixels_a_minute(catalogue),
            legend=[(service, palette[service.key]) for service in catalogue.services],
            locale=str(wording.locale(catalogue)).replace("_", "-"),
        )

    def _days(self) -> list[date]:
        if not self.weekly:
            return [self.day]
        first = self.day - timedelta(days=(self.day.weekday() - wording.locale(self.catalogue).first_week_day) % 7)
        return list(days_between(first, first + timedelta(days=6)))

    def _only(self) -> Resource | None:
        if not (wanted := self.request.GET.get("only")):
            return None
        resources: list[Resource] = [*self.catalogue.all_technicians, *self.catalogue.all_rooms]
        for resource in resources:
            if label_of(resource) == wanted:
                return resource
        raise NotFound
