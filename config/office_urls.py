from django.urls import path

from bookings.admin.frame import site

site.discover("bookings.admin", "audit.admin", "agent.admin")

urlpatterns = [path("", site.urls)]
