"""Answers 503 while the database is away, so that clients know to try again."""

import logging

import psycopg
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

logger = logging.getLogger(__name__)

# A connection exception, too many connections, and a server that is stopping or starting.
_OUTAGE_STATES = ("08", "53300", "57P")


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        cause = exception.__cause__ if isinstance(exception, OperationalError) else exception
        if not isinstance(cause, psycopg.OperationalError):
            return None
        # A connection that was lost or never made has no state.
        if cause.sqlstate and not cause.sqlstate.startswith(_OUTAGE_STATES):
            return None
        logger.error("The database is away: %s", cause)
        detail = _("The service is unavailable for a moment. Please try again shortly.")
        headers = {"Retry-After": "5"}
        if request.path.startswith("/api/"):
            problem = {"title": "Service Unavailable", "status": 503, "code": "unavailable", "detail": detail}
            return JsonResponse(problem, status=503, content_type="application/problem+json", headers=headers)
        return HttpResponse(detail, status=503, content_type="text/plain; charset=utf-8", headers=headers)
