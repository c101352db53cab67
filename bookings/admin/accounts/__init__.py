"""Signing in, and the pages of members and of one's own account."""
