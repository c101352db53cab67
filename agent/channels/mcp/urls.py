"""Mounted under /mcp/."""

from django.urls import path

from .views import endpoint

urlpatterns = [path("<slug:slug>", endpoint, name="mcp")]
