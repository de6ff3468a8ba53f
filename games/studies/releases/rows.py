"""One game, or one vote, as the rows of a release."""

from collections.abc import Iterator
from typing import Any

import msgspec

from games import eventstore
from games.models import Game
from games.studies.models import Vote
from games.studies.releases.masking import Masker
from greenlands.world import events
from greenlands.world.clock import SECOND, format_time, parse_time
from greenlands.world.engines import engine_of
from greenlands.world.events import AGENT_SOURCE, HOST_SOURCE, CompletionType, Event, TurnReason
from greenlands.world.replay import decode_event, replay
from greenlands.world.roles import Role
from greenlands.world.scores import score
from greenlands.world.task import TaskDefinition
from greenlands.world.turns import turns_of
from tournaments.errors import refusal

Row = dict[str, Any]

_ROLE_FIELDS = ("role_id", "next_active_role_id", "previous_active_role_id")


class RowMaker:
    def __init__(self, roles: list[Role], switched_on: list[str], masker: Masker) -> None:
        self._roles = roles
        self._names: dict[str | None, str] = {role.id: role.name for role in roles}
        self._switched_on = switched_on
        self._masker = masker

    def of_game(self, game: Game, task: TaskDefinition) -> Iterator[tuple[str, Row]]:
        """(table, row) pairs. Scores come from the released events, so anyone can check them."""
        bodies = eventstore.bodies(game.pk)
        if len(bodies) < game.event_count:
            raise refusal("games", f"The log of game {game.pk} has lost events.")
        # Decoding is the allow-list: it drops unknown types, and fields that a type lacks.
        released = [self._cleaned(event) for event in map(decode_event, bodies) if event]
        history = [event for event in released if event.source == HOST_SOURCE]
        for position, event in enumerate(released):
            yield "events", {"game_id": str(game.pk), "position": position, **self._event(event)}
        turns = list(turns_of(task, self._roles, history, views=False))
        for turn in turns:
            row = {
                "game_id": str(game.pk),
                "turn": turn.number,
                "role": self._names.get(turn.role_id),
                "started": turn.started,
                "duration_seconds": _seconds(turn.started, turn.ended),
                "said": "\n".join(line.message for line in turn.said),
                "changes": _json(turn.changes),
            }
            yield "turns", row
        counts = {"turns": len(turns), "events": len(released)}
        yield "games", self._game(game, task, history) | counts

    def of_vote(self, vote: Any) -> Row:
        """Takes a row of `Vote.objects.counted`."""
        winners = {Vote.Winner.FIRST: vote.first_agent, Vote.Winner.SECOND: vote.second_agent}
        return {
            "rater": self._masker.alias(vote.rater),
            "task_id": str(vote.task_id),
            "agent_a": vote.first_agent,
            "agent_b": vote.second_agent,
            "game_a": str(vote.first_game_id),
            "game_b": str(vote.second_game_id),
            "winner": winners.get(vote.winner, "tie"),
            "reason": self._masker.text(vote.reason),
        }

    def _game(self, game: Game, task: TaskDefinition, history: list[Event]) -> Row:
        state = replay(task, self._roles, history)
        if state.completion_type is None and game.completion_type:
            state.completion_type = CompletionType(game.completion_type)
        result = score(state, self._switched_on)
        times = list(filter(None, (parse_time(event.produced_at_datetime) for event in history)))
        agent_role_id = game.challenge.agent_role_id if game.challenge else None
        players = {
            self._names[event.role_id]: event.player_id
            for event in history
            if isinstance(event, events.PlatformPlayerJoinsGameEvent)
            and event.role_id in self._names
            and event.role_id != str(agent_role_id)
        }
        return {
            "game_id": str(game.pk),
            "task_id": str(game.task_id),
            "task_name": task.name,
            "engine": task.engine,
            "agent": game.agent_service.agent_name if game.agent_service else None,
            "players": _json(players),
            "status": game.status,
            "completion_type": state.completion_type,
            "target_reached": result.target_reached,
            "score": result.scores[engine_of(task).main_score],
            "scores": _json(result.scores),
            "started": min(times, default=None),
            "duration_seconds": _seconds(min(times, default=None), max(times, default=None)),
            "final_world": _json(state.world.outcome()),
        }

    def _event(self, event: Event) -> Row:
        return {
            "time": parse_time(event.produced_at_datetime),
            "event_type": type(event).__name__,
            "is_request": event.source != HOST_SOURCE,
            "role": self._names.get(event.role_id),
            "message": event.message if isinstance(event, events.PlayerChatEvent) else None,
            "body": _json(event),
        }

    def _cleaned(self, event: Event) -> Event:
        """Every field in which a host or a person can put text of their own is dealt with here."""
        time = parse_time(event.produced_at_datetime)
        event.produced_at_datetime = None if time is None else format_time(time)
        event.source = HOST_SOURCE if event.source in (HOST_SOURCE, None) else AGENT_SOURCE
        for name in _ROLE_FIELDS:
            role_id = getattr(event, name, None)
            if role_id is not None and role_id not in self._names:
                setattr(event, name, self._masker.alias(role_id))
        match event:
            case events.PlayerChatEvent():
                event.message = self._masker.text(event.message)
            case events.PlatformPlayerJoinsGameEvent():
                event.player_id = self._masker.alias(event.player_id)
            case events.PlatformPlayerTurnChangeEvent() if event.reason not in list(TurnReason):
                event.reason = None
            case events.PlatformGameEndEvent() if event.stop_reason:
                event.stop_reason = "stopped"
        return event


def _seconds(start: int | None, end: int | None) -> float | None:
    return None if start is None or end is None else (end - start) / SECOND


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
