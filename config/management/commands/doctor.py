import logging
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from config.doctor.examination import examine
from config.doctor.findings import State


class Command(BaseCommand):
    help = "Check the database and its roles, the broker, worker, beat, mail and models, and say how to mend each."
    # It must work when the database does not, and must not migrate it.
    needs_database = False
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--wait",
            type=int,
            default=15,
            metavar="SECONDS",
            help="for the worker's and beat's heartbeats; default: 15",
        )

    def handle(self, *args: Any, wait: int, **options: Any) -> None:
        # The clients would log each failure a second time, in the middle of the table.
        logging.disable(logging.WARNING)
        styles = {State.OK: self.style.SUCCESS, State.WARNING: self.style.WARNING, State.FAILED: self.style.ERROR}
        failures = []
        for name, finding in examine(wait):
            state = styles.get(finding.state, str)(f"{finding.state:<9}")
            text = f"{finding.seen}\n{finding.remedy}".strip().replace("\n", "\n" + " " * 21)
            self.stdout.write(f"{state}{name:<12}{text}")
            self.stdout.flush()
            if finding.state is State.FAILED:
                failures.append(name)
        if failures:
            raise CommandError(f"To mend: {', '.join(failures)}.")
