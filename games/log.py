"""The one function that writes the event log."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from agents import presence
from agents.models import AgentService
from games import eventstore, milestones
from games.eventstore import Arrival, Head
from games.models import Game, RejectedEvent
from greenlands.world.clock import parse_time, to_datetime
from greenlands.world.codes import parse_guid
from greenlands.world.envelope import (
    AGENT_IS_READY,
    Envelope,
    UnreadableEvent,
    open_envelope,
    same_event,
)
from tournaments.access import EVERY_TEAM, Actor, visible

Cause = RejectedEvent.Cause


@dataclass(frozen=True)
class Rejection:
    index: int
    cause: Cause
    reason: str
    game_id: UUID | None = None
    team_id: UUID | None = None


@dataclass
class Receipt:
    accepted: int = 0
    duplicates: int = 0
    rejected: list[Rejection] = field(default_factory=list)


def append(
    bodies: Sequence[bytes], *, origin: str, sender: Actor = EVERY_TEAM, hosted: bool = False
) -> Receipt:
    """Store events of any games in one transaction, each once. The rest go to the rejects table.

    `hosted` is for our own game host, the only writer of its games.
    """
    receipt = Receipt()
    by_game, announcements = _sort_out(bodies, receipt)
    with transaction.atomic():
        heads = eventstore.lock_games(by_game)
        known = eventstore.stored_bodies(by_game)
        fresh: dict[Head, list[Arrival]] = {}
        for game_id, arrivals in by_game.items():
            head = heads.get(game_id)
            if head is None or not sender.reaches(head.team_id):
                _reject(arrivals, Cause.UNKNOWN_GAME, f"No game {game_id}.", game_id, None, receipt)
            elif new := _unseen(head, arrivals, known[game_id], receipt):
                if head.host == Game.Host.GREENLANDS and not hosted:
                    reason = "Games that Greenlands hosts take no events from outside."
                    _reject(new, Cause.HOSTED_HERE, reason, game_id, head.team_id, receipt)
                else:
                    fresh[head] = new
                    receipt.accepted += len(new)
        eventstore.write(fresh)
        milestones.note(fresh)
        for index, envelope in announcements:
            _note_presence(index, envelope, sender, receipt)
        receipt.rejected.sort(key=lambda rejection: rejection.index)
        _keep_rejects(bodies, receipt.rejected, origin, sender)
    return receipt


def retry(rejects: QuerySet[RejectedEvent]) -> int:
    """Offer rejected events to the log again, oldest first. Gives how many are now stored."""
    stored = 0
    for reject_id in list(rejects.order_by("created").values_list("pk", flat=True)):
        with transaction.atomic():
            reject = RejectedEvent.objects.filter(pk=reject_id).first()
            if reject is None:
                continue
            team_ids = reject.sender_team_ids
            sender = Actor(None if team_ids is None else {UUID(team) for team in team_ids})
            if not append([bytes(reject.body)], origin=reject.origin, sender=sender).rejected:
                reject.delete()
                stored += 1
    return stored


def _sort_out(
    bodies: Sequence[bytes], receipt: Receipt
) -> tuple[dict[UUID, list[Arrival]], list[tuple[int, Envelope]]]:
    by_game: dict[UUID, list[Arrival]] = defaultdict(list)
    announcements = []
    for index, body in enumerate(bodies):
        try:
            envelope, text = open_envelope(body)
        except UnreadableEvent as error:
            receipt.rejected.append(Rejection(index, Cause.UNREADABLE, str(error)))
            continue
        if envelope.event_type == AGENT_IS_READY:
            announcements.append((index, envelope))
        elif game_id := parse_guid(envelope.game_id):
            by_game[game_id].append(Arrival(index, envelope, text))
        else:
            receipt.rejected.append(Rejection(index, Cause.UNKNOWN_GAME, "gameId is not a GUID."))
    return by_game, announcements


def _unseen(
    head: Head, arrivals: list[Arrival], known: dict[str, str | None], receipt: Receipt
) -> list[Arrival]:
    """`known` holds stored bodies by id, with None for one that was erased."""
    new = []
    for arrival in arrivals:
        event_id = arrival.envelope.id
        if event_id not in known:
            # The hub repeats events after a reconnect, sometimes within one batch.
            known[event_id] = arrival.text
            new.append(arrival)
        elif (stored := known[event_id]) is None or same_event(stored, arrival.text):
            receipt.duplicates += 1
        else:
            reason = f"The game already has another event with the id {event_id}."
            _reject([arrival], Cause.CONFLICT, reason, head.game_id, head.team_id, receipt)
    return new


def _reject(
    arrivals: list[Arrival],
    cause: Cause,
    reason: str,
    game_id: UUID,
    team_id: UUID | None,
    receipt: Receipt,
) -> None:
    for arrival in arrivals:
        receipt.rejected.append(Rejection(arrival.position, cause, reason, game_id, team_id))


def _note_presence(index: int, envelope: Envelope, sender: Actor, receipt: Receipt) -> None:
    service_id = parse_guid(envelope.agent_service_id)
    services = visible(AgentService.objects.all(), sender)
    if service_id is None or not services.filter(pk=service_id).exists():
        receipt.rejected.append(Rejection(index, Cause.UNKNOWN_AGENT, "No such agent service."))
        return
    time = parse_time(envelope.produced_at_datetime)
    max_games = envelope.max_games if isinstance(envelope.max_games, int) else 1
    presence.note(service_id, max_games, None if time is None else to_datetime(time))
    receipt.accepted += 1


def _keep_rejects(
    bodies: Sequence[bytes], rejections: list[Rejection], origin: str, sender: Actor
) -> None:
    team_ids = None if sender.team_ids is None else sorted(map(str, sender.team_ids))
    rows = {}
    for rejection in rejections:
        body = bodies[rejection.index]
        digest = hashlib.sha256(repr(team_ids).encode() + body).hexdigest()
        rows[digest] = RejectedEvent(
            body=body,
            digest=digest,
            cause=rejection.cause,
            reason=rejection.reason.replace("\x00", "\ufffd")[:500],
            origin=origin,
            game_id=rejection.game_id,
            team_id=rejection.team_id or next(iter(team_ids or []), None),
            sender_team_ids=team_ids,
        )
    RejectedEvent.objects.bulk_create(
        rows.values(),
        batch_size=200,
        update_conflicts=True,
        unique_fields=["digest"],
        update_fields=["cause", "reason", "team", "updated"],
    )
