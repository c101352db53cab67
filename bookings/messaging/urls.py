"""Mounted under /hooks/."""

from django.urls import path

from .views import sms_status

urlpatterns = [path("<slug:slug>/twilio/status/<int:message_id>/<int:attempt>", sms_status, name="sms-status")]
