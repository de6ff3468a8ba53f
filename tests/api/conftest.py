import pytest

from tests.support.api import Caller, one_of_everything


@pytest.fixture
def staff(researcher):
    return Caller.with_key(user=researcher)


@pytest.fixture
def plugin(team):
    return Caller.with_key("plugin", team=team)


@pytest.fixture
def world(researcher):
    return one_of_everything(researcher)
