"""Whether messages are read with the sentence encoder. It fetches and loads nothing."""

from django.conf import settings

from agent.encoder import client, files
from agent.encoder.client import Stage
from agent.encoder.published import REPOSITORY

from .findings import Finding, failed, off, ok, warning

_WITHOUT = "The agent works on character n-grams, and understands less"


def encoder() -> Finding:
    if not settings.ENCODER_ON:
        return off(f"CRENEAU_ENCODER is off. {_WITHOUT}")
    status = client.status()
    if status.stage is Stage.READY:
        return ok(f"{REPOSITORY} answers, in {status.detail}")
    mend_the_copy = f"Make CRENEAU_ENCODER name a whole copy of {REPOSITORY}, or unset it."
    try:
        is_here = files.local_copy() or files.converted()
    except files.Unavailable as error:
        return failed(f"{error}. {_WITHOUT}", mend_the_copy)
    match status.stage:
        case Stage.PREPARING:
            return warning(f"{status.detail}. {_WITHOUT}", "It takes over by itself when it is ready.")
        case Stage.FAILED if settings.ENCODER_COPY:
            return failed(f"{status.detail}. {_WITHOUT}", mend_the_copy)
        case Stage.FAILED:
            remedy = "It is tried again by itself. With no network, set CRENEAU_ENCODER to a local copy, or to off."
            return warning(f"{status.detail}. {_WITHOUT}", remedy)
        case Stage.SILENT:
            return failed(f"Its process does not answer. {_WITHOUT}", "Restart `creneau up`, or `creneau encoder`.")
        case _:
            seen = "No process holds it" if is_here else "It has not been fetched"
            return warning(f"{seen}. {_WITHOUT}", "Start `creneau up`, or `creneau encoder` with this CRENEAU_HOME.")
