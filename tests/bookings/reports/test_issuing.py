from datetime import date, timedelta

import pytest
from django.conf import settings as django_settings
from django.contrib.auth.models import User

from audit.chain import Head, verify
from bookings.models import Business, Job
from bookings.models.reports import Report
from bookings.orders import Order
from bookings.outbox import set_timer
from bookings.outbox.jobs import run_due_jobs
from bookings.outbox.routines import start_routines
from bookings.reports.mailing import MAILING
from bookings.tenancy import scope
from tests import cast
from tests.office import member, office_client
from tests.server import free_port


@pytest.fixture
def firm(db, clock):
    data = cast.workshop_data(technicians=("ana", "bob"), email="hello@workshop.example")
    for technician in data["technicians"]:
        technician["email"] = f"{technician['key']}@workshop.example"
    firm = cast.load(data)
    member(firm, user=User.objects.create(username="boss", email="boss@workshop.example"))
    return firm


@pytest.fixture
def run_at(firm, clock, mailoutbox):
    """Beat and a worker, at that local time. Returns what was sent."""

    def run(local_time):
        clock.move_to(cast.at(firm, local_time))
        mailoutbox.clear()
        start_routines()
        run_due_jobs(only="reports")
        run_due_jobs(only=MAILING.name)
        return list(mailoutbox)

    return run


def issued(firm, kind):
    with scope(firm.id):
        return list(Report.objects.filter(kind=kind).order_by("first_day").values_list("first_day", flat=True))


def times(**changes):
    usual = {f"{key}-at": "18:00" for key in ("schedule", "own_schedule", "weekly", "monthly", "review")}
    return {**usual, "weekly-weekday": 0, "review-weekday": 0, **changes}


def test_beat_starts_the_routines():
    assert start_routines.name in [entry["task"] for entry in django_settings.CELERY_BEAT_SCHEDULE.values()]


def test_tomorrow_s_schedule_reaches_the_office_and_each_technician_at_their_own_local_time(firm, run_at):
    cast.workshop(slug="texan", time_zone="America/Chicago", email="hello@texan.example")
    cast.book_at(firm, "2027-03-02 09:00", Order("visit", technician="ana"))
    cast.book_at(firm, "2027-03-02 10:00", Order("visit", technician="bob"), cast.BRUNO)

    assert [mail for mail in run_at("2027-03-01 17:59") if "chedule" in mail.subject] == []
    sent = {
        mail.to[0]: ("Alice Martin" in mail.body, "Bruno Petit" in mail.body) for mail in run_at("2027-03-01 18:00")
    }

    assert sent == {
        "boss@workshop.example": (True, True),
        "ana@workshop.example": (True, False),
        "bob@workshop.example": (False, True),
    }
    assert run_at("2027-03-02 00:59") == []
    assert [(mail.to, "Alice" in mail.body) for mail in run_at("2027-03-02 01:00")] == [
        (["hello@texan.example"], False)
    ]


@pytest.mark.parametrize("change", [date(2027, 3, 28), date(2027, 10, 31)])
def test_a_time_that_the_clocks_skip_or_repeat_gives_one_report_however_often_the_timer_fires(
    firm, run_at, clock, change
):
    clock.move_to(cast.at(firm, f"{change - timedelta(days=1)} 23:00"))
    Business.objects.update(created_at=cast.at(firm, f"{change - timedelta(days=1)} 23:00"))
    office_client(firm).post("/admin/reports/times/", times(**{"schedule-enabled": "on", "schedule-at": "02:30"}))
    sent = []

    for wall in ("01:59", "02:30", "02:45", "03:30", "04:00", "23:00"):
        with scope(firm.id):
            set_timer("reports", cast.at(firm, f"{change} {wall}"))
        sent += run_at(f"{change} {wall}")

    assert (len(sent), issued(firm, "schedule")) == (1, [change + timedelta(days=1)])


def test_after_an_outage_missed_summaries_are_made_up_and_past_schedules_are_not(firm, run_at):
    Business.objects.update(created_at=cast.at(firm, "2020-01-01 00:00"))
    run_at("2027-03-01 19:00")
    Job.objects.all().delete()

    run_at("2027-04-01 09:00")

    assert issued(firm, "weekly") == [date(2027, 2, 22), *(date(2027, 3, day) for day in (1, 8, 15, 22))]
    assert issued(firm, "monthly") == [date(2027, 2, 1), date(2027, 3, 1)]
    assert issued(firm, "schedule") == [date(2027, 3, 2), date(2027, 4, 1)]


def test_the_owner_switches_reports_off_and_on_and_the_weekly_one_carries_the_chain_s_head(firm, run_at):
    assert office_client(firm, "office").post("/admin/reports/times/", times()).status_code == 403
    office_client(firm).post("/admin/reports/times/", times())
    assert run_at("2027-03-23 12:00") == []

    office_client(firm).post("/admin/reports/times/", times(**{"weekly-enabled": "on", "weekly-weekday": 4}))

    assert run_at("2027-03-26 17:59") == []
    (mail,) = run_at("2027-03-26 18:00")
    assert mail.subject == "Weekly summary · Monday 15 March – Sunday 21 March 2027"
    head = Head.parse(mail.body.split()[-1])
    assert (head.number > 2, verify(firm.id).head) == (True, head)


def test_a_report_is_retried_then_shown_as_failed_and_can_be_sent_again(firm, run_at, settings):
    office_client(firm).post("/admin/reports/times/", times(**{"weekly-enabled": "on"}))
    in_memory, settings.EMAIL_BACKEND = settings.EMAIL_BACKEND, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()

    run_at("2027-03-01 18:00")
    assert Job.objects.filter(subscriber=MAILING.name, attempts=1).update(attempts=MAILING.most_attempts - 1) == 1
    run_at("2027-03-01 19:00")

    client, settings.EMAIL_BACKEND = office_client(firm), in_memory
    assert "1 report could not be sent" in client.get("/admin/").text
    (line,) = client.get("/admin/reports/sent/").context["lines"]
    client.post(f"/admin/reports/sent/{line['report'].pk}/again/")
    assert [mail.to for mail in run_at("2027-03-01 19:05")] == [["boss@workshop.example"]]
