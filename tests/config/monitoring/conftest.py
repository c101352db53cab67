import io
import json
import logging

import pytest

from config.monitoring import formatters


class Log(io.StringIO):
    @property
    def records(self):
        return [json.loads(line) for line in self.getvalue().splitlines()]


@pytest.fixture
def log(request, caplog):
    """What the console would show at DEBUG: as JSON, or as the format that the test names."""
    handler = logging.StreamHandler(Log())
    handler.setFormatter(getattr(formatters, getattr(request, "param", "Json"))())
    caplog.set_level(logging.DEBUG)
    logging.root.addHandler(handler)
    yield handler.stream
    logging.root.removeHandler(handler)
