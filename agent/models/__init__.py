from .conversations import Conversation, Message, PassedOnMessage, Retention
from .llm import ModelPolicy, ModelUse
from .traces import TurnTrace

__all__ = ["Conversation", "Message", "ModelPolicy", "ModelUse", "PassedOnMessage", "Retention", "TurnTrace"]
