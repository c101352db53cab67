"""iCalendar feeds for technicians, and outside calendars that block their time."""
