"""The scheduling rules, as functions of plain data: no Django, no clock, no I/O."""
