"""Work out how a game ended, score it and archive it. All of it can be done again from the log."""

import hashlib
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction

from games import archives, eventstore, milestones
from games.milestones import SETTLE, owe_settlement
from games.models import Game, Seat, Settlement
from greenlands.world.clock import SECOND, to_datetime
from greenlands.world.engines import engine_of
from greenlands.world.envelope import open_envelope
from greenlands.world.events import CompletionType
from greenlands.world.replay import count_malformed, host_events, in_archive_order, replay
from greenlands.world.scores import SCORER_VERSION, Result, score
from greenlands.world.state import GameState
from greenlands.world.wire import storable
from tournaments import blobs, owed

_WRITTEN_BY_SETTLEMENT = (
    *("challenge", "agent_service", "group_id", "completion_type", "archive_name"),
    *("started", "ended", "duration_seconds", "turns", "target_reached", "scores", "score"),
    *("settled_revision", "scorer_version", "updated"),
)


@dataclass(frozen=True)
class Judged:
    """A game as its log stood at one revision."""

    bodies: list[str]
    times: list[int]
    # The tournament's roles that the host's events name.
    role_ids: set[str]
    state: GameState
    result: Result


def judge(game: Game) -> Judged:
    """Replay and score the events that `game.event_count` covers. Nothing is written."""
    arrivals = eventstore.timed_bodies(game.pk, up_to=game.event_count)
    bodies = in_archive_order(arrivals)
    history = list(host_events(bodies))
    state = replay(game.task.definition, game.tournament.core_roles(), history)
    if state.completion_type is None and game.completion_type:
        # The plugin also reports the ending through the API.
        state.completion_type = CompletionType(game.completion_type)
    times = [time for time, _ in arrivals if time is not None]
    played = state.roles.keys() & {event.role_id for event in history}
    return Judged(bodies, times, played, state, score(state, game.tournament.switched_on))


def settle(game_id: UUID) -> None:
    """Safe beside another run for the same game. Call it outside transactions."""
    games = Game.objects.select_related("task", "tournament__team").filter(pk=game_id)
    game = games.first()
    while game is not None:
        # The archive's version is noted before the log is read, and the upload fails if it has
        # changed. So what replaces an archive always rests on a later reading of the log.
        name = archives.name_of(game)
        version = blobs.version(blobs.GAMEDATA, name)
        if (game := games.first()) is None:
            return
        judged = judge(game)
        # The log notes any group that it sees, but takes the first to arrive, not the earliest.
        if game.group_id:
            milestones.affiliate(game, (open_envelope(body.encode())[0] for body in judged.bodies))
        if archives.name_of(game) == name:
            archive = archives.render(game.pk, judged.bodies)
            if blobs.replace(blobs.GAMEDATA, name, archive, version):
                _conclude(game, judged, archive)
                return


def settle_now(game: Game) -> bool:
    """Settle in this thread, outside any transaction. False if it failed, and is left owed."""
    done = owed.do_now(SETTLE, game.pk, team=game.tournament.team)
    game.refresh_from_db()
    return done


def discrepancies(game: Game) -> list[str]:
    """Where the log, the archive and the stored result of a settled game disagree."""
    stored = game.settlement
    judged = judge(game)
    found = []
    if len(judged.bodies) != game.event_count:
        found.append(f"The log holds {len(judged.bodies)} of its {game.event_count} events.")
    elif _sha256(archives.render(game.pk, judged.bodies)) != stored.archive_sha256:
        found.append("The log's events are not those that were settled.")
    if judged.state.world.outcome() != stored.outcome:
        found.append("Replaying the log does not give the stored final world.")
    if judged.result.scores != game.scores:
        found.append("Replaying the log does not give the stored scores.")
    try:
        if _sha256(blobs.read(blobs.GAMEDATA, game.archive_name)) != stored.archive_sha256:
            found.append("The archive was changed after it was written.")
    except FileNotFoundError:
        found.append("The archive is missing.")
    return found


@transaction.atomic
def _conclude(game: Game, judged: Judged, archive: bytes) -> None:
    """Record what was found, unless the game has moved on since it was read."""
    row = Game.objects.filter(pk=game.pk)
    current = row.select_for_update(no_key=True).first()
    game.archive_name = archives.name_of(game)
    if current is None or (current.settled_revision or 0) > game.revision:
        unused = game.archive_name if current is None else _other(game, current)
    else:
        unused = _other(current, game)
        if current.revision == game.revision:
            _record(game, judged, archive)
        else:
            row.update(archive_name=game.archive_name)
            if current.is_finished:
                owe_settlement(row)
    if unused:
        owed.owe(archives.DELETE, unused, team=game.tournament.team)


def _other(game: Game, kept: Game) -> str:
    """The name of a game's archive, if it is not the one to keep."""
    return game.archive_name if game.archive_name != kept.archive_name else ""


def _record(game: Game, judged: Judged, archive: bytes) -> None:
    state, result = judged.state, judged.result
    game.completion_type = state.completion_type or ""
    if judged.times:
        first, last = min(judged.times), max(judged.times)
        game.started, game.ended = to_datetime(first), to_datetime(last)
        game.duration_seconds = (last - first) / SECOND
    game.turns = state.turn
    game.target_reached = result.target_reached
    game.scores = result.scores
    game.score = result.scores[engine_of(state.task).main_score]
    game.settled_revision = game.revision
    game.scorer_version = SCORER_VERSION
    game.save(update_fields=_WRITTEN_BY_SETTLEMENT)
    # The log seats a role when it joins. Losing that one event must not void a player's code.
    seats = [Seat(game=game, role_id=UUID(role_id)) for role_id in judged.role_ids]
    Seat.objects.bulk_create(seats, ignore_conflicts=True)
    milestones.seat_agents([game])
    Settlement(
        game=game,
        event_count=len(judged.bodies),
        malformed_events=count_malformed(judged.bodies),
        archive_sha256=_sha256(archive),
        outcome=state.world.outcome(),
        chat=storable("\n".join(line.message for line in state.chat)),
        ended_by=storable(state.ended_by or "")[:100],
        stop_reason=storable(state.stop_reason or "")[:200],
    ).save()


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
