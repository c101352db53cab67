"""Answers 503 while the database is away or a disk is full, so that clients know to try again."""

import errno
import logging
import sys

import psycopg
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django.views import defaults

logger = logging.getLogger(__name__)

# A connection exception, too many connections, and a server that is stopping or starting.
_OUTAGE_STATES = ("08", "53300", "57P")


def is_full_disk(error: BaseException | None) -> bool:
    """The database's or this machine's, also when a library has wrapped the error in its own."""
    while error:
        if isinstance(error, psycopg.errors.DiskFull):
            return True
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return True
        error = error.__cause__ or error.__context__
    return False


def _is_database_away(error: BaseException | None) -> bool:
    cause = error.__cause__ if isinstance(error, OperationalError) else error
    # A connection that was lost or never made has no state.
    return isinstance(cause, psycopg.OperationalError) and (cause.sqlstate or "08").startswith(_OUTAGE_STATES)


def _unavailable(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    if is_full_disk(error):
        logger.error("A disk is full: %s", error)
    elif _is_database_away(error):
        logger.error("The database is away: %s", error)
    else:
        return None
    detail = _("The service is unavailable for a moment. Please try again shortly.")
    headers = {"Retry-After": "5"}
    if request.path.startswith("/api/"):
        problem = {"title": "Service Unavailable", "status": 503, "code": "unavailable", "detail": detail}
        return JsonResponse(problem, status=503, content_type="application/problem+json", headers=headers)
    return HttpResponse(detail, status=503, content_type="text/plain; charset=utf-8", headers=headers)


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        return _unavailable(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    """What fails in a middleware, such as saving the session, is shown to no `process_exception`."""
    return _unavailable(request, sys.exception()) or defaults.server_error(request)
