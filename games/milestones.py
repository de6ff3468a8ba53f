"""Keep a game's row in step with its log: its status, ending, challenge, agent and seats."""

from collections.abc import Iterable, Mapping
from uuid import UUID

from agents.models import AgentService
from games.eventstore import Arrival, Head
from games.models import ENDINGS, Game, Seat
from greenlands.world import events
from greenlands.world.codes import Group, parse_guid
from greenlands.world.envelope import Envelope
from tasks.models import Challenge
from tournaments import owed
from tournaments.models import Role

SETTLE = "games.settle"

_JOINS = events.PlatformPlayerJoinsGameEvent.__name__
_COMPLETED = events.PlatformTaskCompletedEvent.__name__
_END = events.PlatformGameEndEvent.__name__
_MILESTONES = frozenset([_JOINS, _COMPLETED, _END])


def note(fresh: Mapping[Head, list[Arrival]]) -> None:
    """Called in the transaction that stores the events, with their games locked."""
    starting = [head.game_id for head in fresh if head.status == Game.Status.WAITING]
    if starting:
        Game.objects.filter(pk__in=starting).update(status=Game.Status.PLAYING)
    due = {}
    for head, arrivals in fresh.items():
        finished = head.status in Game.FINISHED
        if any(_matters(head, arrival.envelope) for arrival in arrivals):
            game = Game.objects.get(pk=head.game_id)
            _note_game(game, [arrival.envelope for arrival in arrivals])
            finished = game.is_finished
        if finished:
            due[str(head.game_id)] = head.team_id
    owed.owe_for_teams(SETTLE, due)


def affiliate(game: Game, envelopes: Iterable[Envelope]) -> None:
    """Take the challenge and the agent from the first events that name them. Does not save."""
    if game.host == Game.Host.GREENLANDS:
        return
    group = service_id = None
    for envelope in envelopes:
        group = group or Group.parse(envelope.group_id)
        service_id = service_id or parse_guid(envelope.agent_subscription_filter_value)
        if group and (service_id or group.challenge_type == Challenge.Type.HUMAN):
            break
    if group is not None:
        game.group_id = str(group)
        game.challenge = Challenge.objects.filter(
            pk=group.challenge_id, type=group.challenge_type, tournament=game.tournament_id
        ).first()
    if service_id is not None:
        services = AgentService.objects.filter(challenge__tournament=game.tournament_id)
        game.agent_service = services.filter(pk=service_id).first()


def seat(game: Game, role_ids: Iterable[object]) -> None:
    """Give an outside game a seat for each of these that is a role of its tournament."""
    if game.host == Game.Host.GREENLANDS:
        return
    wanted: set[UUID] = set(filter(None, map(parse_guid, role_ids)))
    roles = Role.objects.filter(tournament=game.tournament_id, pk__in=wanted)
    Seat.objects.bulk_create([Seat(game=game, role=role) for role in roles], ignore_conflicts=True)
    if game.challenge is not None and game.challenge.agent_role_id is not None:
        agents_seat = game.seats.filter(role=game.challenge.agent_role_id)
        agents_seat.update(agent_service=game.agent_service_id)


def _matters(head: Head, envelope: Envelope) -> bool:
    if envelope.event_type in _MILESTONES:
        return True
    return not head.group_id and Group.parse(envelope.group_id) is not None


def _note_game(game: Game, envelopes: list[Envelope]) -> None:
    if not game.group_id or game.agent_service_id is None:
        affiliate(game, envelopes)
    from_host = [each for each in envelopes if each.source in (events.HOST_SOURCE, None)]
    for envelope in from_host:
        if envelope.event_type == _END:
            game.status = Game.Status.ENDED
        elif envelope.event_type == _COMPLETED and str(envelope.completion_type) in ENDINGS:
            game.completion_type = envelope.completion_type
    game.save()
    seat(game, [envelope.role_id for envelope in from_host if envelope.event_type == _JOINS])
