from django.apps import AppConfig


class KnowledgeConfig(AppConfig):
    name = "agent.knowledge"
    label = "knowledge"

    def ready(self) -> None:
        from bookings.outbox import subscribe

        from .indexing import INDEXING

        subscribe(INDEXING)
