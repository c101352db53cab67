"""The office. Every module here is imported at start-up, and registers its pages with `frame.site`."""
