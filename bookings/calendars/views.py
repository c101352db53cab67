from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import conditional_page, require_safe

from bookings.errors import NotFound
from bookings.queries.catalogue import catalogue_by_slug

from .feeds import feed_content


@require_safe
@conditional_page
def feed(request: HttpRequest, slug: str, token: str) -> HttpResponse:
    try:
        content = feed_content(catalogue_by_slug(slug), token)
    except NotFound:
        raise Http404 from None
    headers = {"Cache-Control": "private, no-cache", "X-Robots-Tag": "noindex"}
    return HttpResponse(content, content_type="text/calendar; charset=utf-8", headers=headers)
