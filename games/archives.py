"""A game's archive: `{id, events}`, at upstream's path."""

from collections.abc import Sequence
from uuid import UUID

from games.models import Game

# The job that deletes an archive, whose name is its key, unless a game still has it.
DELETE = "games.delete_archive"


def name_of(game: Game) -> str:
    group = f"groupId/{game.group_id}/" if game.group_id else ""
    return f"tournaments/{game.tournament_id}/{group}tasks/{game.task_id}/games/{game.pk}.json"


def render(game_id: UUID, bodies: Sequence[str]) -> bytes:
    """Bodies are joined as text, so that every value comes back as it arrived."""
    return f'{{"id":"{game_id}","events":[{",".join(bodies)}]}}'.encode()
