"""Django's PostgreSQL backend, which also replaces dropped connections and refuses an unconfined role."""

from typing import Any, cast

import psycopg
from django.db.backends.postgresql import base
from psycopg_pool import ConnectionPool

from config.postgresql.role import refuse_unconfined_role


class DatabaseWrapper(base.DatabaseWrapper):
    _confined_aliases: set[str] = set()

    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection[Any]:
        connection = self._live_connection(conn_params)
        if self.alias not in self._confined_aliases:
            try:
                refuse_unconfined_role(connection)
                connection.rollback()
            except Exception:
                self._discard(connection)
                raise
            self._confined_aliases.add(self.alias)
        return connection

    def _live_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection[Any]:
        # CONN_HEALTH_CHECKS would sleep longer after each dead connection, and time out on a pool full of them.
        for _ in range(self.pool.max_size if self.pool else 0):
            connection: psycopg.Connection[Any] = super().get_new_connection(conn_params)
            try:
                ConnectionPool.check_connection(connection)
            except psycopg.OperationalError:
                self._discard(connection)
            else:
                return connection
        return cast("psycopg.Connection[Any]", super().get_new_connection(conn_params))

    def _discard(self, connection: psycopg.Connection[Any]) -> None:
        connection.close()
        if self.pool:
            self.pool.putconn(connection)
