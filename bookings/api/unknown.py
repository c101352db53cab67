"""Any other path under /api/. The URLconf includes this after every application's routes."""

from django.http import HttpRequest, HttpResponse
from django.urls import re_path
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from bookings.errors import NotFound

from .problems import problem_response


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return problem_response(NotFound(_("There is no such route. Routes have no trailing slash; see /api/docs/.")))


# Those two are left for Django to redirect to their slash.
urlpatterns = [re_path(r"^(?!docs$|schema$)", no_such_route)]
