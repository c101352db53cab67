from django.urls import path

from . import views

urlpatterns = [path("<slug:slug>/<slug:token>.ics", views.feed)]
