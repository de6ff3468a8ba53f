"""How many games a challenge has collected. Counted on demand, so always current."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Q

from games.models import Game
from greenlands.world.events import CompletionType
from tasks.models import Challenge


@dataclass(frozen=True)
class Collected:
    played: int = 0
    completed: int = 0


def by_task(challenge: Challenge, agent_service_id: UUID | None = None) -> dict[UUID, Collected]:
    """Every task of the challenge, played or not."""
    games = Game.objects.counted().filter(challenge=challenge)
    if agent_service_id is not None:
        games = games.filter(agent_service=agent_service_id)
    rows = (
        games.order_by()
        .values_list("task")
        .annotate(
            played=Count("pk"),
            completed=Count("pk", filter=Q(completion_type=CompletionType.SUCCESS)),
        )
    )
    unplayed = dict.fromkeys(challenge.playable_tasks().values_list("pk", flat=True), Collected())
    return unplayed | {task_id: Collected(played, completed) for task_id, played, completed in rows}
