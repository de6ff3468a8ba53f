"""From our host's events to the bodies that the log and the archives hold."""

import msgspec

from greenlands.world.events import OUR_HOST, Event
from greenlands.world.wire import FrozenWire


class GameLabel(FrozenWire, frozen=True):
    """The fields that every event of one game carries."""

    game_id: str
    task_id: str
    tournament_id: str
    group_id: str | None = None
    agent_subscription_filter_value: str | None = None
    host: str = OUR_HOST


def record(event: Event, label: GameLabel, event_id: str) -> bytes:
    body = msgspec.to_builtins(event)
    body["id"] = event_id
    body.update(msgspec.to_builtins(label))
    return msgspec.json.encode(body)
