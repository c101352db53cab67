from django.urls import path

from . import views

urlpatterns = [
    path("v1/<slug:slug>/conversations", views.Conversations.as_view()),
    path("v1/<slug:slug>/conversations/<str:id>/messages", views.Messages.as_view()),
]
