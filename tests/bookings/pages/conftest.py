import pytest


@pytest.fixture(autouse=True)
def _on_a_known_day(clock, businesses):
    """Every test starts on Monday 1 March 2027, with both demo businesses present."""
