import http.client
import io
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, NoReturn

from django.conf import settings
from django.core.management import BaseCommand, CommandParser, call_command
from kombu.exceptions import OperationalError

from config.celery import app
from config.database import database_running, disconnect
from config.errors import SetupError
from config.local import ports, signals
from config.local.home import prepare_home
from config.local.locks import Lock
from config.local.postgres import Cluster
from config.local.supervisor import STOP_SECONDS, Child, stop_all
from config.settings.environment import text

logger = logging.getLogger(__name__)

_READY_SECONDS = 120


class Command(BaseCommand):
    help = "Run everything on 127.0.0.1: database, migrations, web server, worker, beat and sentence encoder."
    # It starts the database itself, once it knows that the folder and the port are free.
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="load two example businesses")
        parser.add_argument("--port", type=ports.port_number, default=8000, help="default: 8000")

    def handle(self, *args: Any, demo: bool, port: int, **options: Any) -> None:
        if not text("CRENEAU_URL"):
            settings.PUBLIC_URL = f"http://{ports.LOOPBACK}:{port}"
        with suppress(KeyboardInterrupt), _home_claimed() as children_lock:
            ports.require_free(ports.LOOPBACK, port)
            _check_broker()
            # The encoder loads while the database starts, and nothing waits for it.
            with _running(_encoder_commands(), children_lock) as encoder, database_running() as cluster:
                welcome = _prepare_data(demo=demo)
                with _running(_serving_commands(port), children_lock) as children:
                    _wait_until_ready(port, children)
                    self.stdout.write(f"{welcome}Créneau is ready at {settings.PUBLIC_URL}/ (Ctrl-C stops it)")
                    self.stdout.write(f"Its data is in {settings.CRENEAU_HOME}")
                    self.stdout.flush()
                    _supervise([*children, *encoder], cluster)


@contextmanager
def _home_claimed() -> Iterator[Lock]:
    """Be the only `up` on this folder. Yields the lock that its children must inherit."""
    home = settings.CRENEAU_HOME
    prepare_home(home)
    with Lock(home / "up.lock") as up, Lock(home / "up-children.lock") as children:
        if not up.take(wait=0.5):
            raise SetupError(f"`creneau up` is already running on {home}. Stop it, or set another CRENEAU_HOME.")
        # The children of an `up` that was killed are stopping by themselves, and may still hold the port.
        if not children.take(wait=4 * STOP_SECONDS):
            raise SetupError(f"Processes of an earlier `creneau up` are still running on {home}. Stop them first.")
        yield children


def _check_broker() -> None:
    if settings.QUEUE_IN_DATABASE:
        return
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except OperationalError as error:
        raise SetupError(f"Cannot connect to the broker that CELERY_BROKER_URL names: {error}") from error


def _prepare_data(*, demo: bool) -> str:
    """Returns how to sign in, for whoever does not know yet."""
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    welcome = io.StringIO()
    call_command("demo" if demo else "operator", stdout=welcome)
    disconnect()
    return welcome.getvalue()


def _encoder_commands() -> list[list[str]]:
    return [["encoder"]] if settings.ENCODER_ON else []


def _serving_commands(port: int) -> list[list[str]]:
    # In a burst, customers who are waiting for a page come before recaps, which the outbox keeps.
    commands = (["web", "--port", str(port)], ["worker", "--nice", "10"], ["beat"])
    return [[*command, "--skip-checks"] for command in commands]


@contextmanager
def _running(commands: Sequence[Sequence[str]], lock: Lock) -> Iterator[list[Child]]:
    environment = {"CRENEAU_HOME": str(settings.CRENEAU_HOME), "CRENEAU_URL": settings.PUBLIC_URL}
    children = [Child(command, environment=environment, lock=lock) for command in commands]
    try:
        for child in children:
            child.start()
        yield children
    finally:
        with signals.uninterrupted():
            stop_all(children)


def _wait_until_ready(port: int, children: Sequence[Child]) -> None:
    deadline = time.monotonic() + _READY_SECONDS
    while not _is_healthy(port):
        for child in children:
            if not child.is_running():
                raise SetupError(f"`creneau {child.name}` stopped as it started. Its own message is above.")
        if time.monotonic() > deadline:
            raise SetupError(f"The web server was not ready after {_READY_SECONDS} seconds.")
        time.sleep(0.1)


def _is_healthy(port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(ports.LOOPBACK, port, timeout=5)) as web:
            web.request("GET", "/healthz")
            return web.getresponse().status == http.HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False


def _supervise(children: Sequence[Child], cluster: Cluster | None) -> NoReturn:
    while True:
        time.sleep(0.5)
        try:
            if cluster and cluster.revive():
                logger.warning("The database had stopped, and has been restarted")
        except SetupError as error:
            logger.error("%s", error)
            time.sleep(5)
        else:
            for child in children:
                child.keep_alive()
