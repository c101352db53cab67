"""Mounted under /hooks/."""

from django.urls import path

from .calls import views as calls
from .texts.views import reply_status, text_received

urlpatterns = [
    path("<slug:slug>/twilio/message", text_received, name="twilio-message"),
    path("<slug:slug>/twilio/message/<int:message_id>", reply_status, name="twilio-reply-status"),
    path("<slug:slug>/twilio/call", calls.ringing, name="twilio-call"),
    path("<slug:slug>/twilio/call/<int:step>", calls.next_step, name="twilio-call-step"),
    path("<slug:slug>/twilio/call/briefing/<str:sid>", calls.briefing, name="twilio-call-briefing"),
    path("<slug:slug>/twilio/call/recorded", calls.recorded, name="twilio-call-recorded"),
]
