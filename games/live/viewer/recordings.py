"""A game as the replay needs it: the host's events, each with its moment."""

from typing import Any

import msgspec

from games import eventstore
from games.live.viewer.presenters import presenter_of
from games.models import Game
from greenlands.world.messages import events_for
from greenlands.world.replay import host_events, in_archive_order
from greenlands.world.state import initial_state


def recording_of(game: Game) -> dict[str, Any]:
    presenter = presenter_of(game.task)
    roles = game.tournament.core_roles()
    state = initial_state(game.task.definition, roles)
    bodies = in_archive_order(eventstore.timed_bodies(game.pk, up_to=game.event_count))
    events = events_for(state, None, host_events(bodies))
    moments = presenter.timeline(events)
    return {
        "engine": game.task.engine,
        "revision": game.revision,
        "finished": game.is_finished,
        "roles": roles,
        "instructions": state.task.instructions,
        "duration": max(moments, default=0.0),
        "events": [
            msgspec.to_builtins(event) | {"at": moment}
            for event, moment in zip(events, moments, strict=True)
        ],
        "world": presenter.replay(game, state, events),
    }
