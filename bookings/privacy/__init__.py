"""A customer's data exported or erased, old records removed, and a whole business deleted."""
