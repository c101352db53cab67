"""The dispatch board, and a technician's day."""
