from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from babel.numbers import get_currency_precision
from django.db import migrations
from django.db.models import F

from bookings.scheduling.travel import UNKNOWN_PLACE, Area, Point, postcode_key, several_postcodes
from bookings.tenancy.constraints import across_businesses


def rows(apps: Any, model: str) -> Any:
    return apps.get_model("bookings", model)._base_manager.all()


def restate_tax(apps: Any) -> None:
    """A price that staff chose kept the catalogue price's tax line. The price and the payments stay as they are."""
    for model in ("Booking", "Series"):
        adjusted = rows(apps, model).filter(lines__contains=[{"kind": "adjustment"}, {"kind": "tax"}])
        for pk, price, currency, stored in adjusted.values_list("pk", "price", "currency", "lines").iterator():
            tax_line = next(line for line in stored if line["kind"] == "tax")
            percent, unit = Decimal(tax_line["figure"]), Decimal(1).scaleb(-get_currency_precision(currency))
            tax = (price * percent / (100 + percent)).quantize(unit, ROUND_HALF_UP)
            lines = [line for line in stored if line["kind"] not in ("adjustment", "tax")]
            if rest := price - tax - sum(Decimal(line["amount"]) for line in lines):
                lines.append({"kind": "adjustment", "amount": str(rest), "name": "", "figure": None})
            rows(apps, model).filter(pk=pk).update(lines=[*lines, {**tax_line, "amount": str(tax)}])


def split_postcodes(apps: Any) -> None:
    """Several that were saved as one each get a row, at the same point."""
    for row in list(rows(apps, "Postcode")):
        codes = several_postcodes(row.code)
        if len(codes) < 2:
            continue
        own = {"business_id": row.business_id}
        listed = {
            postcode_key(code): code for code in rows(apps, "Postcode").filter(**own).values_list("code", flat=True)
        }
        for code in codes:
            if postcode_key(code) not in listed:
                listed[postcode_key(code)] = (
                    rows(apps, "Postcode").create(**own, code=code, lat=row.lat, lon=row.lon).code
                )
        first = listed[postcode_key(codes[0])]
        rows(apps, "Business").filter(pk=row.business_id, base=row.code).update(base=first)
        rows(apps, "Technician").filter(**own, home=row.code).update(home=first)
        rows(apps, "Postcode").filter(pk=row.pk).delete()


def place_visits(apps: Any) -> None:
    """A visit at a customer's with no point gets its postcode's, if that is listed by now."""
    for model in ("Booking", "Series"):
        unplaced = rows(apps, model).filter(service__at_customer=True, lat=None)
        for business_id, postcode in list(unplaced.values_list("business_id", "postcode").order_by().distinct()):
            listed = rows(apps, "Postcode").filter(business_id=business_id)
            area = Area(postcodes={row.code: Point(row.lat, row.lon) for row in listed})
            point = (area.point(postcode) or UNKNOWN_PLACE)._asdict()
            there = unplaced.filter(business_id=business_id, postcode=postcode)
            if model == "Booking":
                rows(apps, "Assignment").filter(booking__in=there).update(**point)
            there.update(**point)


def trace_origins(apps: Any) -> None:
    """Events tell which rows the office made or changed, but not which words it added."""

    def touched(*kinds: str, **more: Any) -> Any:
        return rows(apps, "Event").filter(kind__in=kinds, subject_id__isnull=False, **more).values("subject_id")

    rows(apps, "Faq").exclude(pk__in=touched("faq.created")).update(from_file=True)
    for model in ("Service", "Question", "Option"):
        subject, table = model.lower(), rows(apps, model)
        table.update(file_synonyms=F("synonyms"))
        for ids in (touched(f"{subject}.created"), touched(f"{subject}.changed", data__fields__contains=["synonyms"])):
            table.filter(pk__in=ids).update(file_synonyms=None)
    # Options are edited on their question's form.
    for ids in (touched("question.created"), touched("question.changed", data__fields__contains=["options"])):
        rows(apps, "Option").filter(question_id__in=ids).update(file_synonyms=None)


def restate(apps: Any, schema_editor: Any) -> None:
    with across_businesses(schema_editor):
        for step in (restate_tax, split_postcodes, place_visits, trace_origins):
            step(apps)
        # The triggers that do this only see the business in scope.
        rows(apps, "Business").update(slug=F("slug"))


class Migration(migrations.Migration):
    dependencies = [("bookings", "0010_hours_history_and_origins")]
    operations = [migrations.RunPython(restate, migrations.RunPython.noop)]
