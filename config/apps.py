from django.apps import AppConfig


class ProjectConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        # Makes it the application that every shared_task publishes through.
        import config.celery  # noqa: F401
