from datetime import date

import pytest

from bookings.scheduling.recurrence import MonthlyBy, Recurrence, Unit


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({}, "03-02 03-09 03-16"),
        ({"interval": 3}, "03-02 03-23 04-13"),
        ({"weekdays": frozenset({0, 3})}, "03-02 03-04 03-08 03-09"),
        ({"interval": 2, "weekdays": frozenset({0, 3})}, "03-04 03-15 03-18 03-29"),
        ({"unit": Unit.MONTH}, "03-09 04-13 05-11"),
        ({"unit": Unit.MONTH}, "03-30 04-27 05-25 06-29"),
        ({"unit": Unit.MONTH, "monthly_by": MonthlyBy.DATE}, "01-31 02-28 03-31 04-30"),
        ({"unit": Unit.MONTH, "monthly_by": MonthlyBy.DATE, "interval": 2}, "01-12 03-12 05-12"),
    ],
)
def test_a_rule_gives_its_dates_from_the_first_on(rule, expected):
    days = [date.fromisoformat(f"2027-{day}") for day in expected.split()]
    assert list(Recurrence(**rule, count=len(days)).dates(days[0])) == days
