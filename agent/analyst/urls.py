from django.urls import path

from . import api

urlpatterns = [path("v1/<slug:slug>/ask", api.Questions.as_view())]
