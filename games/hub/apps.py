from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core import checks
from django.core.files.storage import storages

from games.hub import address


class HubConfig(AppConfig):
    name = "games.hub"

    def ready(self) -> None:
        checks.register(_read_connection_strings)


def _read_connection_strings(**details: Any) -> list[checks.CheckMessage]:
    """A malformed one raises ImproperlyConfigured: better at the start than at the first game."""
    address.configured()
    for container in settings.BLOB_CONTAINERS:
        storages[container]
    return []
