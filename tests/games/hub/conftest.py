import pytest

from games import lifecycle
from games.hub.local.server import LocalHub
from tests.support import building, producing


@pytest.fixture
def hub(settings):
    with LocalHub(partitions=2) as local:
        settings.EVENTHUB_CONNECTION_STRING = local.connection_string
        yield local


@pytest.fixture
def producer(hub):
    client = producing.producer(hub.connection_string)
    yield client
    client.close()


@pytest.fixture
def plugin(task, human_challenge):
    return building.PluginGame(lifecycle.create(task), human_challenge)
