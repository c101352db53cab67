"""LangGraph's `PostgresSaver`, on Django's own connection and under row-level security."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from django.db import connection
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import ChannelVersions, Checkpoint, CheckpointMetadata, CheckpointTuple
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from psycopg.rows import DictRow, dict_row

from bookings.tenancy import scope

# The state is JSON text, so a checkpoint has no reason to name a class.
NO_CLASSES = JsonPlusSerializer(allowed_msgpack_modules=None)


class DjangoSaver(PostgresSaver):
    """Works on the calling thread's connection, whose own cursors cannot return binary results."""

    def __init__(self) -> None:
        super().__init__(connection.connection, serde=NO_CLASSES)

    @contextmanager
    def _cursor(self, *, pipeline: bool = False) -> Iterator[psycopg.Cursor[DictRow]]:
        connection.ensure_connection()
        cursor = psycopg.Cursor(connection.connection, row_factory=dict_row)
        cursor.format = psycopg.pq.Format.BINARY
        with connection.wrap_database_errors, cursor:
            yield cursor


class TurnSaver(DjangoSaver):
    """Keeps one turn's checkpoint back, for the transaction that stores the reply.

    LangGraph saves from another thread, which has neither the connection nor the business's scope. It also saves a
    turn that failed, which would arm a read-back that nobody saw.
    """

    def __init__(self, business_id: int) -> None:
        super().__init__()
        self.business_id = business_id
        self.kept: tuple[RunnableConfig, Checkpoint, CheckpointMetadata, ChannelVersions] | None = None

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        if not config["configurable"].get("checkpoint_id"):
            return None
        with scope(self.business_id):
            return super().get_tuple(config)

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        self.kept = config, checkpoint, metadata, new_versions
        return {"configurable": {**config["configurable"], "checkpoint_id": checkpoint["id"]}}

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        """These let a failed run resume, and a failed turn is run again from its start instead."""

    def flush(self) -> str:
        """Writes the checkpoint in place of the thread's earlier one. Needs a scope."""
        assert self.kept is not None
        saved = super().put(*self.kept)["configurable"]
        with self._cursor() as cursor:
            cursor.execute(
                "DELETE FROM checkpoints WHERE thread_id = %s AND checkpoint_id <> %s",
                [saved["thread_id"], saved["checkpoint_id"]],
            )
        return str(saved["checkpoint_id"])
