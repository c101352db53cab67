import os

import django

from agent.encoder import never_wait
from config.handler import Handler

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup(set_prefix=False)
never_wait()

application = Handler()
