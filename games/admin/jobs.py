"""The long actions that the game and challenge pages start."""

from games import resettling, tally
from tournaments import owed

owed.handler(resettling.SETTLE_AGAIN)(resettling.carry_out)


@owed.handler(tally.RECOUNT)
def recount(run: owed.Run) -> None:
    tally.recount(run.key)
