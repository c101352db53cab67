"""Reads. What leaves this package is plain data, safe to use after the scope has closed."""
