"""What the messaging tests do, and how they read the result."""

from icalendar import Calendar

from bookings.actions.cancel import cancel
from bookings.actions.reschedule import reschedule
from bookings.contacts import Contact
from bookings.models import Customer
from bookings.models.messages import Kind, Message, MessageSettings
from bookings.orders import Move
from bookings.outbox.jobs import run_due_jobs
from bookings.tenancy import scope
from tests.cast import STAFF, at

THURSDAY, FRIDAY = "2027-03-04 14:00", "2027-03-05 10:00"
MOBILE = "+33612345678"
CHLOE = Contact("Chloé Roux", MOBILE, language="en")
DAVID = Contact("David Blanc", MOBILE, "david@example.com", language="en")


def move(business, booking, local_time, **options):
    start = at(business, local_time)
    return reschedule(business_id=business.id, actor=STAFF, move=Move(booking.reference), start=start, **options)


def call_off(business, booking, **options):
    return cancel(business_id=business.id, actor=STAFF, reference=booking.reference, **options)


def run_at(clock, business, local_time):
    clock.move_to(at(business, local_time))
    run_due_jobs()


def messages(business, **filters):
    """Without reminders, unless a kind is asked for."""
    with scope(business.id):
        found = Message.objects.filter(**filters).order_by("id")
        return list(found if "kind" in filters else found.exclude(kind=Kind.REMINDER))


def configure(business, **values):
    with scope(business.id):
        MessageSettings.objects.update_or_create(defaults=values)


def change_customers(business, **values):
    with scope(business.id):
        Customer.objects.update(**values)


def text_of(mail):
    return mail.get_body(["plain"]).get_content()


def html_of(mail):
    return mail.get_body(["html"]).get_content()


def calendar_in(mail):
    (part,) = mail.iter_attachments()
    calendar = Calendar.from_ical(part.get_payload(decode=True))
    assert part.get_param("method") == calendar["method"]
    return calendar
