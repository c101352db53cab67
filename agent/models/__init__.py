from .conversations import Conversation, Message, Retention
from .llm import ModelPolicy, ModelUse
from .traces import TurnTrace

__all__ = ["Conversation", "Message", "ModelPolicy", "ModelUse", "Retention", "TurnTrace"]
