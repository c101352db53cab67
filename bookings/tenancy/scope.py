from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import connection, transaction

SETTING = "creneau.business_id"
CURRENT_BUSINESS_SQL = f"nullif(current_setting('{SETTING}', true), '')::bigint"

_business_id: ContextVar[int | None] = ContextVar("business_id", default=None)


class NoScope(RuntimeError):
    def __init__(self) -> None:
        super().__init__("A business's table was used outside `with scope(business_id)`.")


def in_scope() -> bool:
    return _business_id.get() is not None


def current_business_id() -> int:
    business_id = _business_id.get()
    if business_id is None:
        raise NoScope
    return business_id


@contextmanager
def scope(business_id: int) -> Iterator[None]:
    """One transaction that sees one business. Keep network calls out of it."""
    outer = _business_id.get()
    nested = connection.in_atomic_block
    with transaction.atomic():
        token = _business_id.set(business_id)
        try:
            if outer != business_id:
                _tell_database(business_id)
            yield
        finally:
            _business_id.reset(token)
        # A rollback restores the setting, but releasing a savepoint keeps it.
        if nested and outer != business_id and not connection.needs_rollback:
            _tell_database(outer)


def _tell_database(business_id: int | None) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT set_config(%s, %s, true)", [SETTING, str(business_id or "")])
