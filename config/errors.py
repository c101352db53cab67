from django.core.exceptions import ImproperlyConfigured


class SetupError(ImproperlyConfigured):
    """Créneau cannot run as it is set up. The message tells the operator what to change."""
