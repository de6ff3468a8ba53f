"""How much one role did in a game, read from its log."""

from dataclasses import dataclass
from uuid import UUID

from games import eventstore
from greenlands.world.events import PlatformPlayerTurnChangeEvent, TurnReason
from greenlands.world.replay import host_events

# Looking around is no contribution to a game.
WANDERING = ("PlayerMoveEvent", "PlayerToggleFlightEvent")


@dataclass
class Activity:
    game_has_turns: bool = False
    turns: int = 0
    turns_ended: int = 0
    turns_timed_out: int = 0
    had_last_turn: bool = False
    # Messages, and changes to the world.
    deeds: int = 0


def of(game_id: UUID, role_id: UUID) -> Activity:
    role = str(role_id)
    activity = Activity()
    for event in host_events(eventstore.bodies(game_id)):
        if isinstance(event, PlatformPlayerTurnChangeEvent):
            activity.game_has_turns = True
            activity.had_last_turn = event.next_active_role_id == role
            activity.turns += activity.had_last_turn
            if event.previous_active_role_id == role:
                activity.turns_timed_out += event.reason == TurnReason.TIME_OUT
                activity.turns_ended += event.reason == TurnReason.PLAYER_COMMAND
        elif event.role_id == role:
            name = type(event).__name__
            activity.deeds += not name.startswith("Platform") and name not in WANDERING
    return activity
