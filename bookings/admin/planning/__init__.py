"""When people work, beyond their weekly hours, and mending the days that an absence breaks."""
