import asyncio

import pytest
from django.contrib.auth.models import User


def test_a_browser_test_can_use_the_server_and_the_orm_together(page, live_server):
    User.objects.create(username="ada")
    page.goto(f"{live_server.url}/healthz")
    assert page.inner_text("body").strip() == "ok"
    assert User.objects.filter(username="ada").exists()


def test_a_browser_test_leaves_no_event_loop_to_the_next_one():
    with pytest.raises(RuntimeError, match="no running event loop"):
        asyncio.get_running_loop()
