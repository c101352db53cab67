import pytest

from tests import cast

from .calling import Api


@pytest.fixture
def api(clock, clinic):
    """An anonymous caller of the clinic."""
    return Api(clinic)


@pytest.fixture
def cleaning_api(clock, cleaners):
    return Api(cleaners)


@pytest.fixture
def workshop_api(clock, businesses):
    return lambda **changes: Api(cast.workshop(**changes))
