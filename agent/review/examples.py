"""The messages whose meaning the office has taught, as the local reader takes them."""

from functools import lru_cache

from django.db.models import QuerySet

from agent.understanding.kinds import Example, Kind
from bookings.models import Faq, Service
from bookings.queries.catalogue import catalogue_of
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.texts import localize
from bookings.tenancy import scope

from .models import TaughtExample


def examples_of(business_id: int) -> tuple[Example, ...]:
    """Any change to them renews the catalogue, so they are read again only when it is."""
    catalogue, shelf = catalogue_of(business_id), _shelf(business_id)
    for read_for, examples in list(shelf):
        if read_for is catalogue:
            return examples
    with scope(business_id):
        examples = tuple(
            Example(
                row.text,
                Kind(row.meaning),
                row.service.key if row.service else "",
                localize(row.faq.question, row.language) if row.faq else "",
            )
            for row in _in_use()
        )
    shelf[:] = [(catalogue, examples)]
    return examples


def copy_examples(source_id: int, copy_id: int) -> None:
    """To a scratch copy of the same catalogue."""
    with scope(source_id):
        rows = list(_in_use())
    with scope(copy_id):
        services, faq = {each.key: each for each in Service.objects.all()}, list(Faq.objects.all())
        TaughtExample.objects.bulk_create(
            TaughtExample(
                text=row.text,
                language=row.language,
                meaning=row.meaning,
                service=row.service and services[row.service.key],
                faq=row.faq and next(each for each in faq if each.question == row.faq.question),
            )
            for row in rows
        )


def _in_use() -> QuerySet[TaughtExample]:
    """One about an archived service or answer counts again when that comes back."""
    rows = TaughtExample.objects.exclude(service__archived=True).exclude(faq__archived=True)
    return rows.select_related("service", "faq").order_by("-id")


@lru_cache(maxsize=2000)
def _shelf(business_id: int) -> list[tuple[Catalogue, tuple[Example, ...]]]:
    return []
