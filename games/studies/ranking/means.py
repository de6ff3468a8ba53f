"""Each agent's mean score, with an interval that allows for people who play many games."""

import functools
import math
from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Max, OuterRef, Subquery, Sum

from agents.models import AgentService
from games.models import Game, Seat
from games.studies.ranking.strengths import t_95
from greenlands.world.events import CompletionType
from tasks.models import Challenge


@dataclass(frozen=True)
class MeanScore:
    games: int
    mean: float
    # None until two people have played the agent.
    low: float | None
    high: float | None


def by_agent(challenge: Challenge, *, rehearsal: bool = False) -> dict[str, MeanScore]:
    """Worked out again only after a game is settled, excluded or deleted, or an agent renamed."""
    games = Game.objects.filter(challenge=challenge.pk, excluded=False)
    # An index holds all of these, so no game's row is read.
    marks = games.aggregate(Count("excluded"), Sum("settled_revision"), Max("updated"))
    services = AgentService.objects.filter(challenge=challenge.pk)
    names = tuple(services.values_list("pk", "name", "instance_of"))
    return _by_agent(challenge, rehearsal, (*marks.values(), names))


@functools.lru_cache(maxsize=16)
def _by_agent(challenge: Challenge, rehearsal: bool, version: object) -> dict[str, MeanScore]:
    """A game that a person walked out of, or that was stopped, says nothing of the agent."""
    purpose = Game.Purpose.REHEARSAL if rehearsal else Game.Purpose.REAL
    games = Game.objects.finished().filter(challenge=challenge.pk, purpose=purpose, excluded=False)
    people = Seat.objects.filter(game=OuterRef("pk")).exclude(player="").filter(agent_service=None)
    rows = (
        games.filter(score__isnull=False, agent_service__isnull=False)
        .exclude(completion_type="")
        .annotate(person=Subquery(people.order_by("role__position").values("player")[:1]))
        .order_by()
        .values_list(
            *("pk", "person", "score", "completion_type", "settlement__ended_by"),
            *("agent_service__instance_of", "agent_service__name"),
        )
    )
    scores: dict[str, dict[object, list[float]]] = defaultdict(lambda: defaultdict(list))
    for game_id, person, score, ending, ended_by, instance_of, name in rows:
        if ending != CompletionType.PLAYER_LEAVE or ended_by == str(challenge.agent_role_id):
            scores[instance_of or name][person or game_id].append(score)
    return {agent: mean_of(list(groups.values())) for agent, groups in scores.items()}


def mean_of(groups: list[list[float]]) -> MeanScore:
    """The mean of all the scores, with a cluster-robust 95% interval."""
    count = sum(map(len, groups))
    mean = math.fsum(map(math.fsum, groups)) / count
    if len(groups) < 2:
        return MeanScore(count, mean, None, None)
    squares = math.fsum((math.fsum(group) - mean * len(group)) ** 2 for group in groups)
    reach = t_95(len(groups)) * math.sqrt(squares * len(groups) / (len(groups) - 1)) / count
    return MeanScore(count, mean, mean - reach, mean + reach)
