"""A pytest plugin: each test process gets a throw-away home folder, and a PostgreSQL in it when a test first asks."""

import os
import sys
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import pytest

from config import catalogues
from config.local import postgres, signals

# Whatever the developer's shell points at, the tests must not reach it.
OUTSIDE = (
    *("CRENEAU_", "CELERY_", "OPENAI_", "LANGCHAIN_", "LANGSMITH_", "TWILIO_", "PG"),
    *("DATABASE_URL", "ANALYST_DATABASE_URL", "EMAIL_URL", "DEFAULT_FROM_EMAIL", "SECRET_KEY"),
)
CLEANUP = pytest.StashKey[ExitStack]()
CLUSTER = pytest.StashKey[postgres.Cluster]()


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config):
    """Runs before pytest-django reads the settings."""
    cleanup = early_config.stash[CLEANUP] = ExitStack()
    early_config.add_cleanup(cleanup.close)
    home = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="creneau-test-"))).resolve()
    early_config.stash[CLUSTER] = postgres.Cluster(home, disposable=True)

    for name in [name for name in os.environ if name.startswith(OUTSIDE)]:
        del os.environ[name]
    os.environ.update(CRENEAU_HOME=str(home), CELERY_BROKER_URL="memory://localhost", PYTHONPATH=str(catalogues.ROOT))
    # For every process that a test starts, too. tests/encoder.py has the fixtures that turn it on.
    os.environ["CRENEAU_ENCODER"] = "off"
    # Tests start dozens of processes, and each would spend seconds compiling the project again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False

    if threading.current_thread() is threading.main_thread():
        signals.interrupt_on_stop_requests()
    catalogues.compile_stale()
    return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef, request):
    if fixturedef.argname == "django_db_setup":
        stash = request.config.stash
        stash[CLEANUP].enter_context(stash[CLUSTER].in_use())
    return (yield)


@pytest.fixture
def database_url(transactional_db, settings):
    """The test database as a DATABASE_URL, for a subprocess that must see the rows that the test has made."""
    database = settings.DATABASES["default"]
    return f"postgres://{database['USER']}@{quote(database['HOST'], safe='')}/{database['NAME']}"
