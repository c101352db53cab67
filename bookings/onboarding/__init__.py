"""A new business, from a starter to its first booking."""
