from django.conf import settings

from games.live.engines.base import LiveEngine, Table
from games.live.engines.doom.driver import DoomDriver
from greenlands.toolkit.doom.runner import folders, process
from greenlands.world.doom.engine import DoomEngine


class LiveDoom(LiveEngine):
    name = DoomEngine.name
    resumable = False
    pausable = False
    # An agent answers every state, and on a small screen those come by the thousand.
    commands_per_second = 20_000

    @property
    def max_games(self) -> int:
        return int(settings.DOOM_MAX_GAMES)

    def unavailable(self) -> str | None:
        return None if process.is_installed() else process.NOT_INSTALLED

    def clean_up(self) -> None:
        folders.sweep()

    def driver(self, table: Table) -> DoomDriver:
        return DoomDriver(table)
