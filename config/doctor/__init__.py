"""`creneau doctor`: tries each part of an installation, and says how to mend the ones that fail."""
