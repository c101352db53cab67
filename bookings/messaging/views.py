from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from bookings.errors import NotFound
from bookings.queries.catalogue import catalogue_by_slug

from .follow_up import record_report
from .sms import signed_by_twilio, twilio_account


@csrf_exempt
@require_POST
def sms_status(request: HttpRequest, slug: str, message_id: int, attempt: int) -> HttpResponse:
    """Twilio's report on one SMS. The signature covers the address, and so the message that it names."""
    try:
        account = twilio_account(catalogue_by_slug(slug).id)
    except NotFound:
        account = None
    if account is None or not signed_by_twilio(request, account):
        return HttpResponseForbidden()
    record_report(
        business_id=account.business_id,
        message_id=message_id,
        attempt=attempt,
        status=request.POST.get("MessageStatus", ""),
        error_code=request.POST.get("ErrorCode", "")[:10],
    )
    return HttpResponse(status=HTTPStatus.NO_CONTENT)
