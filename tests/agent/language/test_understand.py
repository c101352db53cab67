import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

MANAGE = Path(__file__).resolve().parents[3] / "manage.py"
GOOD = '{"text": "jeudi à 14h30", "language": "fr", "today": "2027-03-01"}\n'.encode()


def understand(home, given):
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    return subprocess.run(
        [sys.executable, "-X", "importtime", MANAGE, "understand"],
        input=given,
        capture_output=True,
        env=environment | {"CRENEAU_HOME": str(home)},
        check=False,
    )


def test_each_line_is_answered_without_loading_the_graph(tmp_path):
    done = understand(tmp_path, GOOD + b'\n{"text": "Yes, no problem", "language": "en", "today": "2027-03-01"}')
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        {"date": "2027-03-04", "time": "14:30", "consent": "unclear"},
        {"date": None, "time": None, "consent": "yes"},
    ]
    assert done.returncode == 0
    assert b"langgraph" not in done.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"\xff{", "Line 2: not valid JSON"),
        (b'{"language": "fr", "today": "2027-03-01"}', 'Line 2: "text" is missing'),
        (b'{"text": "", "language": "fr", "today": "demain"}', 'Line 2: "today" must be a date'),
    ],
)
def test_a_bad_line_is_named_and_earlier_answers_are_kept(tmp_path, line, cause):
    done = understand(tmp_path, GOOD + line)
    assert done.returncode != 0
    assert cause in done.stderr.decode()
    assert b"Traceback" not in done.stderr
    assert len(done.stdout.splitlines()) == 1
