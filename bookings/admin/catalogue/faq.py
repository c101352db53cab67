from django.contrib import admin
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from bookings import wording
from bookings.admin.frame import Menu, Section, site
from bookings.models import Faq

from .parts import PartAdmin


@admin.register(Faq, site=site)
class FaqAdmin(PartAdmin):
    menu = Menu(Section.CATALOGUE, "quiz", order=50)
    add_title = _("New question")
    long_texts = ["answer"]
    list_display = ["__str__", "reply", "state"]
    fieldsets = [
        (
            None,
            {
                "fields": ["question", "answer", "position", "archived"],
                "description": _("The assistant quotes the answer word for word."),
            },
        )
    ]

    @admin.display(description=_("answer"))
    def reply(self, row: Faq) -> str:
        return Truncator(wording.text(row.answer)).chars(90)
