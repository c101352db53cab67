import ctypes
import platform
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser
from gunicorn.app.base import BaseApplication

from agent.encoder import never_wait
from config.database import disconnect
from config.handler import Handler
from config.local import ports
from config.local.supervisor import STOP_SECONDS

_THREADS_FOR_PAGES = 16
_M_ARENA_MAX = -8


class Command(BaseCommand):
    help = "Run the web server alone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default=ports.LOOPBACK, help=f"default: {ports.LOOPBACK}")
        parser.add_argument("--port", type=ports.port_number, default=8000, help="default: 8000")
        parser.add_argument("--workers", type=int, default=2, help="processes, one a core; default: 2")

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        ports.require_free(host, port)
        _share_one_heap()
        never_wait()
        _Gunicorn(f"[{host}]:{port}" if ":" in host else f"{host}:{port}", workers).run()


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each keeps its peak. Python runs one thread at a time anyway."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _threads() -> int:
    """Chats that wait have threads on top, so they cannot take the pages'. A thread starts only when it is needed."""
    for_the_model = settings.MODEL_CALLS_AT_ONCE if settings.CRENEAU_MODEL else 0
    return _THREADS_FOR_PAGES + settings.AGENT_WAITING_MESSAGES + for_the_model


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, address: str, workers: int) -> None:
        self._options = {
            "bind": address,
            "workers": workers,
            "worker_class": "gthread",
            "threads": _threads(),
            # The workers share the loaded code, and one that dies is replaced at once.
            "preload_app": True,
            "graceful_timeout": STOP_SECONDS - 2,
            "loglevel": settings.LOG_LEVEL.lower(),
            "logger_class": "config.monitoring.gunicorn.Logger",
            # CRENEAU_TRUSTED_PROXIES alone says whose forwarding headers to believe.
            "forwarded_allow_ips": "",
            "secure_scheme_headers": {},
            "control_socket_disable": True,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Handler:
        import_module(settings.ROOT_URLCONF)
        str(settings.SECRET_KEY)  # a key that cannot be made should fail now, not at the first login
        application = Handler()
        disconnect()
        return application
