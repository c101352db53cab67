"""Reads French and English messages. Pure Python: no Django, no clock, and no I/O but the word lists in words/."""
