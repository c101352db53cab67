from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate
from django.utils.translation import gettext_lazy as _


class AnalystConfig(AppConfig):
    name = "agent.analyst"
    label = "analyst"

    def ready(self) -> None:
        from audit.titles import TITLES

        from . import schema

        pre_migrate.connect(schema.step_aside, sender=self)
        post_migrate.connect(schema.come_back, sender=self)
        TITLES.update(
            {
                "analyst.asked": _("Question put to the analyst"),
                "analyst.marked": _("Analyst's answer marked right or wrong"),
            }
        )
