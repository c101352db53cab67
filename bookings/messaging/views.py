from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseForbidden, HttpResponseNotFound
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from bookings.errors import NotFound
from bookings.queries.catalogue import catalogue_by_slug
from bookings.scheduling.catalogue import Catalogue

from .follow_up import record_report
from .sms import signed_by_twilio, twilio_account


def twilio_hook(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Admits only what that business's own account has signed, and gives the view its catalogue for the slug."""

    @csrf_exempt
    @require_POST
    @wraps(view)
    def signed(request: HttpRequest, slug: str, **parameters: Any) -> HttpResponse:
        try:
            catalogue = catalogue_by_slug(slug)
        except NotFound:
            return HttpResponseForbidden()
        account = twilio_account(catalogue.id)
        if account is None or not signed_by_twilio(request, account):
            return HttpResponseForbidden()
        try:
            return view(request, catalogue, **parameters)
        except NotFound:
            return HttpResponseNotFound()

    return signed


@twilio_hook
def sms_status(request: HttpRequest, catalogue: Catalogue, message_id: int, attempt: int) -> HttpResponse:
    """Twilio's report on one SMS. The signature covers the address, and so the message that it names."""
    record_report(
        business_id=catalogue.id,
        message_id=message_id,
        attempt=attempt,
        status=request.POST.get("MessageStatus", ""),
        error_code=request.POST.get("ErrorCode", "")[:10],
    )
    return HttpResponse(status=HTTPStatus.NO_CONTENT)
