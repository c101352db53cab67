"""Forms that show stored values. Each refuses to save over a change that its sender has not seen."""

from typing import Any

from django.contrib.admin.utils import unquote
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from bookings.tenancy import scope

from .page import FormPage
from .staleness import SEEN_FIELD, Merge, remember_shown

_EDITING_LOCKS = 71


def _take_turn(request: Any) -> None:
    """Of two saves at the same instant, the second waits for the transaction of the first, and so sees its change."""
    with connection.cursor() as cursor:
        form = f"{request.catalogue.id} {request.path}"
        cursor.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [_EDITING_LOCKS, form])


class EditPage(FormPage):
    """A form whose initial values are stored ones. It is checked and performed in one transaction."""

    def look_outside(self) -> None:
        """Asks the network what saving will need. It runs first, so that no transaction waits for the answer."""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method != "POST":
            return super().dispatch(request, *args, **kwargs)
        self.look_outside()
        with scope(self.catalogue.id):
            _take_turn(request)
            return super().dispatch(request, *args, **kwargs)

    def get_form(self, form_class: Any = None) -> Any:
        """Fields that a subclass adds after this call are not compared: add them in the form's `__init__`."""
        form = super().get_form(form_class)
        remember_shown(self.request, form)
        if SEEN_FIELD in self.request.POST:
            merge = Merge(self.request.POST, form)
            form.data = merge.data
            merge.refuse(form)
        return form


class EditAdmin:
    """The same for a model's form and its inlines. It runs in the transaction that saves them."""

    def changeform_view(self: Any, request: Any, object_id: str | None = None, *args: Any, **kwargs: Any) -> Any:
        if object_id and SEEN_FIELD in request.POST:
            _take_turn(request)
            row = self.get_object(request, unquote(object_id))
            form = self.get_form(request, row, change=True)(instance=row)
            request.merge = Merge(request.POST, form, self._stored_rows(request, row))
            request.POST = request.merge.data
        return super().changeform_view(request, object_id, *args, **kwargs)  # type: ignore[misc]

    def _stored_rows(self: Any, request: Any, row: Any) -> list[Any]:
        return [
            formset(instance=row, prefix=formset.get_default_prefix(), queryset=inline.get_queryset(request))
            for formset, inline in self.get_formsets_with_inlines(request, row)
        ]

    def get_form(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        form_class = super().get_form(request, *args, **kwargs)  # type: ignore[misc]
        merge: Merge | None = getattr(request, "merge", None)
        if not (merge and merge.changes):
            return form_class
        refuse = merge.refuse

        class Stale(form_class):  # type: ignore[misc, valid-type]
            def full_clean(self) -> None:
                super().full_clean()
                refuse(self)

        return Stale

    def render_change_form(self, request: Any, context: dict[str, Any], *args: Any, **kwargs: Any) -> HttpResponse:
        merge: Merge | None = getattr(request, "merge", None)
        if merge and merge.changes:
            # Without Django's "Please correct the errors below": the sender has made none.
            context["errors"] = []
        if context["original"]:
            formsets = [each.formset for each in context["inline_admin_formsets"]]
            remember_shown(request, context["adminform"].form, formsets)
        response: HttpResponse = super().render_change_form(request, context, *args, **kwargs)  # type: ignore[misc]
        return response
