"""The append-only trail of what happened in each business, written from the outbox's events."""
