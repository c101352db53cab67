from celery import shared_task

from .jobs import run_due_jobs

# Well within the broker's visibility timeout, after which it would hand the task out again.
SWEEP_SECONDS = 20


@shared_task(name="bookings.outbox.sweep", ignore_result=True)
def sweep() -> None:
    run_due_jobs(seconds=SWEEP_SECONDS)
