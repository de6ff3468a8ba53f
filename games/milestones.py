"""Keep a game's row in step with its log: its status, ending, challenge, agent and seats."""

from collections.abc import Iterable, Mapping
from uuid import UUID

from django.db.models import QuerySet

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
_FOLLOW_THE_LOG = ("status", "completion_type", "group_id", "challenge_id", "agent_service_id")


def note(fresh: Mapping[Head, list[Arrival]]) -> None:
    """Called in the transaction that stores the events, with their games locked."""
    waiting, finished = Game.Status.WAITING.value, {status.value for status in Game.FINISHED}
    starting = [head.key for head in fresh if head.status == waiting]
    if starting:
        Game.objects.filter(pk__in=starting).update(status=Game.Status.PLAYING)
    eventful = {
        head.game_id: arrivals for head, arrivals in fresh.items() if _matter(head, arrivals)
    }
    due = [head.game_id for head in fresh if head.status in finished]
    if eventful:
        for game in Game.objects.filter(pk__in=eventful).select_related("challenge"):
            _note_game(game, [arrival.envelope for arrival in eventful[game.pk]])
            if game.is_finished:
                due.append(game.pk)
    if due:
        owe_settlement(Game.objects.filter(pk__in=due))


def owe_settlement(games: QuerySet[Game]) -> None:
    teams = games.values_list("pk", "tournament__team")
    owed.owe_for_teams(SETTLE, {str(game_id): team_id for game_id, team_id in teams})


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


def _matter(head: Head, arrivals: list[Arrival]) -> bool:
    for arrival in arrivals:
        envelope = arrival.envelope
        if envelope.event_type in _MILESTONES:
            return True
        if not head.group_id and envelope.group_id and Group.parse(envelope.group_id):
            return True
    return False


def _note_game(game: Game, envelopes: list[Envelope]) -> None:
    before = [getattr(game, name) for name in _FOLLOW_THE_LOG]
    lacks_agent = game.agent_service_id is None and game.challenge and game.challenge.has_agents
    if not game.group_id or lacks_agent:
        affiliate(game, envelopes)
    from_host = [each for each in envelopes if each.source in (events.HOST_SOURCE, None)]
    for envelope in from_host:
        if envelope.event_type == _END:
            game.status = Game.Status.ENDED
        elif envelope.event_type == _COMPLETED and str(envelope.completion_type) in ENDINGS:
            game.completion_type = envelope.completion_type
    if before != [getattr(game, name) for name in _FOLLOW_THE_LOG]:
        game.save(update_fields=[*_FOLLOW_THE_LOG, "updated"])
    if joined := [envelope.role_id for envelope in from_host if envelope.event_type == _JOINS]:
        seat(game, joined)
