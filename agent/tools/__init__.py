"""One guarded tool a decision. Both planners drive these, and nothing else changes the memory or the calendar."""

from . import calendar, confirming, details, own_bookings, people, questions
from .registry import TOOLS, Tool, run_call

__all__ = ["TOOLS", "Tool", "calendar", "confirming", "details", "own_bookings", "people", "questions", "run_call"]
