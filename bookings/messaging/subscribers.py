from bookings.outbox import Subscriber

ALL: list[Subscriber] = []
