import os
import subprocess
import sys

LOADS_THE_ROUTES = """
import sys, django
django.setup()
import config.urls, agent.conversations
print([name for name in ("langgraph", "langchain_core", "langchain_openai") if name in sys.modules])
"""


def test_a_web_process_loads_no_langgraph_before_its_first_turn(tmp_path):
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "config.settings", "CRENEAU_HOME": str(tmp_path)}
    command = [sys.executable, "-c", LOADS_THE_ROUTES]
    assert subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout == "[]\n"
