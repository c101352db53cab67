"""Passwords, mailed links and authenticator codes, for tests of accounts."""

import re

import pyotp
from django.core import mail
from django.test import Client
from django.utils import timezone

from bookings.accounts.mail import ALL
from bookings.outbox.jobs import run_due_jobs
from tests.office import member

PASSWORD = "plum ladder orbit"
NEW_PASSWORD = {"password": "quiet marble fox", "again": "quiet marble fox"}


def account(business, role="owner", **options):
    """A user with a password and an e-mail address."""
    user = member(business, role, **options).user
    user.email = user.username
    user.set_password(PASSWORD)
    user.save()
    return user


def sign_in_with(username, password=PASSWORD, address="192.0.2.1"):
    """A new browser, with the sign-in page's answer as its `reply`."""
    client = Client(REMOTE_ADDR=address)
    client.reply = client.post("/admin/login/", {"username": username, "password": password})
    return client


def is_in(client):
    return client.get("/admin/day/").status_code == 200


def mailed_links():
    """Runs the jobs that send account e-mails, and gives the path in each message so far."""
    for subscriber in ALL:
        run_due_jobs(only=subscriber.name)
    return [re.search(r"/admin/\S+", message.body)[0] for message in mail.outbox]


def code_for(secret):
    return pyotp.TOTP(secret.replace(" ", "")).at(timezone.now())
