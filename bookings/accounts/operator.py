"""The first login of an installation. Its link is printed in the terminal, so only whoever runs the server has it."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.core import signing
from django.utils.translation import gettext as _

from bookings.errors import Invalid, NotFound

from .invitations import clean_email
from .users import create_user, user_with_email

_SALT = "creneau.first-login"
_LIFETIME = timedelta(days=1)


def has_operator() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()


def first_login_token() -> str:
    return signing.TimestampSigner(salt=_SALT, sep=".").sign("operator")


def check_first_login(token: str) -> None:
    try:
        signing.TimestampSigner(salt=_SALT, sep=".").unsign(token, _LIFETIME)
    except signing.BadSignature:
        raise NotFound from None
    if has_operator():
        raise NotFound


def create_operator(token: str, *, email: str, name: str, password: str) -> User:
    check_first_login(token)
    email = clean_email(email)
    if user_with_email(email):
        raise Invalid({"email": _("This address already has an account. Use another.")})
    return create_user(email=email, name=name, password=password, operator=True)
