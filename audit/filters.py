"""The filters of the office's list."""

from typing import Any

from django.contrib.admin import SimpleListFilter
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from bookings.contacts import plain_text

from .descriptions import actor_of, title_of
from .models import Entry
from .titles import CHANNELS


class KindFilter(SimpleListFilter):
    title = _("What")
    parameter_name = "kind"

    def lookups(self, request: Any, model_admin: Any) -> Any:
        kinds = Entry.objects.values_list("kind", flat=True).distinct()
        return sorted(((kind, title_of(kind)) for kind in kinds), key=lambda choice: choice[1])

    def queryset(self, request: Any, queryset: QuerySet[Entry]) -> QuerySet[Entry]:
        return queryset.filter(kind=plain_text(kind)) if (kind := self.value()) else queryset


class ActorFilter(SimpleListFilter):
    """Former members and revoked keys too, so the choices come from the entries."""

    title = _("Who")
    parameter_name = "who"

    def lookups(self, request: Any, model_admin: Any) -> Any:
        actors = Entry.objects.values("actor_kind", "actor_id", "actor_name").distinct()
        choices = {f"{each['actor_kind']}:{each['actor_id'] or ''}": actor_of(Entry(**each)) for each in actors}
        return sorted(choices.items(), key=lambda choice: choice[1])

    def queryset(self, request: Any, queryset: QuerySet[Entry]) -> QuerySet[Entry]:
        if not (chosen := self.value()):
            return queryset
        if chosen not in dict(self.lookup_choices):
            return queryset.none()
        kind, _colon, actor_id = chosen.partition(":")
        return queryset.filter(actor_kind=kind, actor_id=actor_id or None)


class ChannelFilter(SimpleListFilter):
    title = _("Channel")
    parameter_name = "channel"

    def lookups(self, request: Any, model_admin: Any) -> Any:
        return CHANNELS.items()

    def queryset(self, request: Any, queryset: QuerySet[Entry]) -> QuerySet[Entry]:
        return queryset.filter(channel=plain_text(channel)) if (channel := self.value()) else queryset


class OverrideFilter(SimpleListFilter):
    title = _("Overrides")
    parameter_name = "override"

    def lookups(self, request: Any, model_admin: Any) -> Any:
        return [("yes", _("Only overrides"))]

    def queryset(self, request: Any, queryset: QuerySet[Entry]) -> QuerySet[Entry]:
        return queryset.filter(data__has_key="override") if self.value() else queryset
