"""Customers: the list and form, the page of each, and merging."""
