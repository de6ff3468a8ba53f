"""From our host's events to the bodies that the log and the archives hold."""

from uuid import UUID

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


class Recorder:
    """Records one game's events, several times faster than `record`.

    Their ids count up from a random GUID, so a game's events lie together in the log's index.
    """

    def __init__(self, label: GameLabel, random_id: UUID) -> None:
        self.count = 0
        self._id_prefix = str(random_id)[:-8].encode()
        self._label_fields = msgspec.json.encode(label)[1:]

    def record(self, event: Event) -> bytes:
        self.count += 1
        own_fields = msgspec.json.encode(event)[:-1]
        return b'%b,"id":"%b%08x",%b' % (
            own_fields,
            self._id_prefix,
            self.count,
            self._label_fields,
        )
