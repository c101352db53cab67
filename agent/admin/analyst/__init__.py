"""The analyst in the office: a box to ask in, and the log."""
