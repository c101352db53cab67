"""The request headers that an operation may take, beside Authorization."""

import re
import secrets
from enum import StrEnum

from django.core.signing import BadSignature, Signer
from django.utils.translation import gettext as _
from django.utils.translation.trans_real import parse_accept_lang_header

from bookings.actions.verification import find_proof
from bookings.actors import Proof
from bookings.contacts import LANGUAGES
from bookings.errors import Invalid

from .problems import Unauthorized

IDEMPOTENCY_KEY_PATTERN = r"^[ -~]{1,255}$"


class Header(StrEnum):
    IDEMPOTENCY_KEY = "Idempotency-Key"
    HOLD = "Hold-Token"
    VERIFICATION = "Verification-Token"


def asked_language(accept_language: str) -> str:
    """The first choice that we speak, or nothing."""
    choices = (tag.partition("-")[0] for tag, weight in parse_accept_lang_header(accept_language) if weight)
    return next((language for language in choices if language in LANGUAGES), "")


def clean_idempotency_key(given: str | None) -> str:
    """An empty one is refused, since its sender believes that a retry is safe."""
    if given is not None and not re.fullmatch(IDEMPOTENCY_KEY_PATTERN, given):
        raise Invalid({Header.IDEMPOTENCY_KEY: _("Use 1 to 255 printable ASCII characters.")})
    return given or ""


def new_hold_token(business_id: int) -> str:
    return _hold_signer(business_id).sign(secrets.token_urlsafe(18))


def visitor_of(business_id: int, hold_token: str) -> str:
    """The token is signed, so that a caller can choose neither a weak secret nor another entrance's."""
    try:
        return f"api:{_hold_signer(business_id).unsign(hold_token)}"
    except BadSignature:
        raise Unauthorized(_("This hold token is not one of ours. Hold the time again."), reason="hold") from None


def proof_of(business_id: int, verification_token: str) -> Proof:
    if proof := find_proof(business_id, verification_token):
        return proof
    raise Unauthorized(_("This verification is unconfirmed or has expired. Ask for a new code."), reason="verification")


def _hold_signer(business_id: int) -> Signer:
    return Signer(salt=f"api.hold.{business_id}", sep=".")
