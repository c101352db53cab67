"""Phone calls, through speech recognition and synthesis."""
