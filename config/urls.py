from django.urls import include, path

from config.health import healthz, metrics
from config.outage import server_error

handler500 = server_error

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("metrics", metrics, name="metrics"),
    path("api/", include("bookings.api.urls")),
    path("api/", include("agent.api.urls")),
    path("api/", include("agent.analyst.urls")),
    path("api/", include("bookings.api.unknown")),
    path("admin/", include("config.office_urls")),
    path("hooks/", include("bookings.messaging.urls")),
    path("hooks/", include("agent.channels.hook_urls")),
    path("mcp/", include("agent.channels.mcp.urls")),
    path("feeds/", include("bookings.calendars.urls")),
    # Last, since their paths begin with any business's slug.
    path("", include("agent.channels.urls")),
    path("", include("bookings.pages.urls")),
]
