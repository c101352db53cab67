"""The one way to a chat model: switched on for the business, within its budget and within a time limit."""

from .errors import Cause, ModelFailed
from .factory import Purpose, model_for

__all__ = ["Cause", "ModelFailed", "Purpose", "model_for"]
