"""The event table, in plain SQL where the ORM would be several times slower."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from uuid import UUID

from django.db import connection
from django.utils import timezone

from games.models import Event, Game
from greenlands.world.clock import parse_time
from greenlands.world.envelope import Envelope
from greenlands.world.replay import in_archive_order

_IDS_IN_A_QUERY = 500


class Arrival(NamedTuple):
    position: int
    envelope: Envelope
    text: str


class Head(NamedTuple):
    """What the log knows of a game when it starts to write."""

    game_id: UUID
    team_id: UUID
    host: str
    status: str
    event_count: int
    group_id: str


def lock_games(game_ids: Iterable[UUID]) -> dict[UUID, Head]:
    # Locking in one order keeps two writers from deadlocking.
    games = Game.objects.filter(pk__in=game_ids).order_by("pk").select_for_update(of=["self"])
    rows = games.values_list("pk", "tournament__team", "host", "status", "event_count", "group_id")
    return {row[0]: Head(*row) for row in rows}


def stored_bodies(by_game: Mapping[UUID, list[Arrival]]) -> dict[UUID, dict[str, str | None]]:
    """Those of the arriving ids that each game already has. An erased event's body is None."""
    pairs = [
        (_key(game_id), arrival.envelope.id)
        for game_id, arrivals in by_game.items()
        for arrival in arrivals
    ]
    known: dict[UUID, dict[str, str | None]] = defaultdict(dict)
    with connection.cursor() as cursor:
        for start in range(0, len(pairs), _IDS_IN_A_QUERY):
            batch = pairs[start : start + _IDS_IN_A_QUERY]
            values = ", ".join(["(%s, %s)"] * len(batch))
            cursor.execute(
                f"WITH wanted (game_id, event_id) AS (VALUES {values}) "
                "SELECT e.game_id, e.event_id, e.body, e.erased FROM wanted "
                "JOIN games_event e ON e.game_id = wanted.game_id AND e.event_id = wanted.event_id",
                [value for pair in batch for value in pair],
            )
            for game_id, event_id, body, erased in cursor.fetchall():
                known[UUID(str(game_id))][event_id] = None if erased else body
    return known


def write(fresh: Mapping[Head, list[Arrival]]) -> None:
    """Number and store new events, and move each game's high-water mark."""
    if not fresh:
        return
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    rows = []
    marks = []
    for head, arrivals in fresh.items():
        key = _key(head.game_id)
        for number, (_, envelope, text) in enumerate(arrivals, start=head.event_count + 1):
            rows.append((key, number, envelope.id, parse_time(envelope.produced_at_datetime), text))
        marks.append((head.event_count + len(arrivals), now, key))
    with connection.cursor() as cursor:
        cursor.executemany(
            "INSERT INTO games_event (game_id, number, event_id, time_ns, body) "
            "VALUES (%s, %s, %s, %s, %s)",
            rows,
        )
        cursor.executemany(
            "UPDATE games_game SET event_count = %s, last_heard = %s, revision = revision + 1 "
            "WHERE id = %s",
            marks,
        )


def timed_bodies(game_id: UUID, up_to: int | None = None) -> list[tuple[int | None, str]]:
    """A game's events with their times, in the order of arrival."""
    events = Event.objects.filter(game_id=game_id).order_by("number")
    if up_to is not None:
        events = events.filter(number__lte=up_to)
    return list(events.values_list("time_ns", "body"))


def bodies(game_id: UUID) -> list[str]:
    """A game's events as JSON text, in the archive's order."""
    return in_archive_order(timed_bodies(game_id))


def _key(game_id: UUID) -> UUID | str:
    return game_id if connection.features.has_native_uuid_field else game_id.hex
