from celery import shared_task

from .lanes import lanes
from .nudging import SWEEP

# Well within the broker's visibility timeout, after which it would hand the task out again.
SWEEP_SECONDS = 20


@shared_task(name=SWEEP, ignore_result=True)
def sweep() -> None:
    lanes.sweep(SWEEP_SECONDS)
