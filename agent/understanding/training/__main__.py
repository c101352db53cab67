"""`make classifier`: learns all of the local reader's weights, and prints how they do on held-out rows."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()

from .learning import learn  # noqa: E402

learn()
