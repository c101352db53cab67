import pytest

from tests.server import Server


@pytest.fixture
def server(tmp_path):
    """Not started. As root, tmp_path is closed to PostgreSQL's account, as /root is."""
    with Server(tmp_path / "home") as server:
        yield server
