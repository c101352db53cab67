"""Every write to a calendar. The admin, the API, the pages, imports and the agent all come through here."""
