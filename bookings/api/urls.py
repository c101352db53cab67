from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from .views import absences, availability, bookings, catalogue, repairs, series, verifications, visits, waitlist

_business = [
    path("services", catalogue.Services.as_view()),
    path("technicians", catalogue.Technicians.as_view()),
    path("quotes", catalogue.Quotes.as_view()),
    path("slots", availability.Slots.as_view()),
    path("offers", availability.Offers.as_view()),
    path("holds", availability.Holds.as_view()),
    path("holds/release", availability.ReleaseHold.as_view()),
    path("bookings", bookings.Bookings.as_view()),
    path("bookings/<str:reference>", bookings.OneBooking.as_view()),
    path("bookings/<str:reference>/reschedule", bookings.Reschedule.as_view()),
    path("bookings/<str:reference>/cancel", bookings.Cancel.as_view()),
    path("bookings/<str:reference>/slots", availability.MoveSlots.as_view()),
    path("bookings/<str:reference>/offers", availability.MoveOffers.as_view()),
    path("verifications", verifications.Verifications.as_view()),
    path("verifications/confirm", verifications.ConfirmVerification.as_view()),
    path("series/preview", series.PreviewSeries.as_view()),
    path("series", series.BookSeries.as_view()),
    path("series/<str:reference>", series.OneSeries.as_view()),
    path("series/<str:reference>/reschedule", series.RescheduleSeries.as_view()),
    path("series/<str:reference>/cancel", series.CancelSeries.as_view()),
    path("waitlist", waitlist.Waitlist.as_view()),
    path("waitlist/<str:reference>", waitlist.OneEntry.as_view()),
    path("waitlist/<str:reference>/accept", waitlist.Accept.as_view()),
    path("waitlist/<str:reference>/decline", waitlist.Decline.as_view()),
    path("waitlist/<str:reference>/leave", waitlist.Leave.as_view()),
    path("time-off", absences.AllTimeOff.as_view()),
    path("time-off/<int:id>", absences.OneTimeOff.as_view()),
    path("extra-hours", absences.AllExtraHours.as_view()),
    path("extra-hours/<int:id>", absences.OneExtraHours.as_view()),
    path("repairs", repairs.Repairs.as_view()),
    path("changes", repairs.Changes.as_view()),
    path("swaps", repairs.Swaps.as_view()),
    path("visits", visits.Visits.as_view()),
    path("visits/<str:reference>", visits.OneVisit.as_view()),
    path("visits/<str:reference>/progress", visits.Progress.as_view()),
]

urlpatterns = [
    path("v1/<slug:slug>/", include(_business)),
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    # Split, so that the page has no inline script.
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api-schema"), name="api-docs"),
]
