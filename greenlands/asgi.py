"""A thin Starlette front holds the static files and the sockets, and mounts Django."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from django.contrib.staticfiles import finders
from django.core.asgi import get_asgi_application
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "greenlands.settings")
django_application = get_asgi_application()

# Models load only once Django is set up.
from games.live import sockets  # noqa: E402
from games.live.host import Hosting  # noqa: E402
from tournaments.bodies import BodyLimit  # noqa: E402
from tournaments.sweeper import sweeping  # noqa: E402

hosting = Hosting()


class FoundFiles(StaticFiles):
    """Serves each app's static folder in place, so that there is nothing to collect."""

    def __init__(self) -> None:
        super().__init__()
        storages = finders.AppDirectoriesFinder().storages.values()
        self.all_directories = [storage.location for storage in storages]


@asynccontextmanager
async def lifespan(app: Starlette) -> AsyncIterator[None]:
    async with hosting.running():
        with sweeping():
            yield


application = Starlette(
    routes=[
        *sockets.routes(hosting),
        Mount("/static", FoundFiles()),
        Mount("", BodyLimit(django_application)),  # type: ignore[arg-type]
    ],
    lifespan=lifespan,
)
