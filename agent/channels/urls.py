from django.urls import path

from .web import chat_page

urlpatterns = [path("<slug:slug>/chat/", chat_page, name="chat")]
