"""Schedules and summaries: worked out for any days, and e-mailed once a period."""
