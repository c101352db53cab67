from django.apps import AppConfig


class ProjectConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        # The first makes itself the application that every shared_task publishes through.
        import config.celery
        import config.clock
        import config.monitoring.heartbeats  # noqa: F401
