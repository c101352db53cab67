from django.apps import AppConfig
from django.conf import settings


class KnowledgeConfig(AppConfig):
    name = "agent.knowledge"
    label = "knowledge"

    def ready(self) -> None:
        from bookings.outbox import subscribe
        from bookings.outbox.routines import subscribe_routines

        from .indexing import INDEXING
        from .meanings import CATCHING_UP

        subscribe(INDEXING)
        (subscribe_routines if settings.ENCODER_ON else subscribe)(CATCHING_UP)
