"""The chat page. Its script is an ordinary client of the API's conversation routes."""

from django.http import HttpResponse

from bookings.pages.site import Site, business_page


@business_page()
def chat_page(site: Site) -> HttpResponse:
    return site.render("chat", {"conversations": f"/api/v1/{site.slug}/conversations"})
