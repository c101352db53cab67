"""The office: Django's admin with the Unfold theme."""

from typing import Any

LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
LOGOUT_REDIRECT_URL = "admin:login"

UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "Créneau",
    "SITE_HEADER": "Créneau",
    "SITE_URL": None,
    "SHOW_HISTORY": False,
    "SHOW_VIEW_ON_SITE": False,
    "BORDER_RADIUS": "8px",
    "STYLES": ["/static/office/office.css"],
    "SCRIPTS": ["/static/office/office.js"],
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/office/icon.svg"}],
    "COLORS": {
        "primary": {
            "50": "#effaf8",
            "100": "#d3f2ec",
            "200": "#a8e4da",
            "300": "#73cfc3",
            "400": "#43b2a7",
            "500": "#1c9088",
            "600": "#0f766e",
            "700": "#115e59",
            "800": "#134e4a",
            "900": "#14403d",
            "950": "#052523",
        }
    },
}
