"""A trace's steps in the office's words. One from an earlier release keeps the name of its tool."""

import json
from dataclasses import dataclass
from typing import Any

from django.utils.translation import pgettext_lazy

_TITLES = {
    "start_request": pgettext_lazy("step", "Request"),
    "drop_request": pgettext_lazy("step", "Request given up"),
    "set_service": pgettext_lazy("step", "Service"),
    "set_answer": pgettext_lazy("step", "Answer to a question"),
    "set_address": pgettext_lazy("step", "Address"),
    "set_technician": pgettext_lazy("step", "With whom"),
    "set_contact": pgettext_lazy("step", "Contact details"),
    "set_times": pgettext_lazy("step", "When"),
    "doubt_time": pgettext_lazy("step", "Unsure of the day or time"),
    "set_repeat": pgettext_lazy("step", "Rhythm"),
    "skip_busy_dates": pgettext_lazy("step", "Skip the busy dates"),
    "choose_slot": pgettext_lazy("step", "Time chosen"),
    "choose_booking": pgettext_lazy("step", "Which booking"),
    "add_note": pgettext_lazy("step", "Note"),
    "forget": pgettext_lazy("step", "A detail is wrong"),
    "ask_about": pgettext_lazy("step", "Question"),
    "pass_on": pgettext_lazy("step", "Message for the team"),
    "hand_over": pgettext_lazy("step", "Hand-over"),
    "warn": pgettext_lazy("step", "Warning of danger"),
    "clarify": pgettext_lazy("step", "Unsure of the meaning"),
    "agree": pgettext_lazy("step", "Agreement"),
    "decline": pgettext_lazy("step", "No to the read-back"),
    "send_code": pgettext_lazy("step", "New code asked for"),
    "enter_code": pgettext_lazy("step", "Code given"),
    "open_link": pgettext_lazy("step", "Private link given"),
    "small_talk": pgettext_lazy("step", "Courtesy"),
    "refuse_recording": pgettext_lazy("step", "Recording refused"),
}


@dataclass(frozen=True)
class ShownStep:
    title: str
    values: str
    result: str
    refusal: str
    by_model: bool


def shown_step(stored: dict[str, Any]) -> ShownStep:
    return ShownStep(
        title=str(_TITLES.get(stored["tool"], stored["tool"])),
        values=_values(stored["arguments"]),
        result="" if stored["result"] == "Done." else stored["result"],
        refusal=stored["refusal"],
        by_model=stored["planner"] == "model",
    )


def _values(arguments: str) -> str:
    """Masking or cutting may have left them unreadable as JSON."""
    try:
        return _plain(json.loads(arguments))
    except (ValueError, RecursionError):
        return arguments


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key.replace('_', ' ')}: {_plain(each)}" for key, each in value.items())
    return " / ".join(map(_plain, value)) if isinstance(value, list) else str(value)
