from .conversations import Conversation, Message, Retention

__all__ = ["Conversation", "Message", "Retention"]
