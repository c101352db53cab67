from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "agent.review"
    label = "review"

    def ready(self) -> None:
        from . import figures, personal_data, trail, weekly

        for share in (figures, personal_data, trail, weekly):
            share.register()
