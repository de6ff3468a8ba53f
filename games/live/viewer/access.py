"""The task or game that a request may look at. Everything here shows the target."""

from uuid import UUID

from django.http import HttpRequest

from games.models import Game
from tasks.models import Task
from tournaments.console.reach import reachable_or_404


def staff_task(request: HttpRequest, pk: UUID) -> Task:
    """Its document is read only if it is used."""
    task: Task = reachable_or_404(request, Task.objects.brief(), pk)
    return task


def staff_game(request: HttpRequest, pk: UUID) -> Game:
    games = Game.objects.select_related("task", "tournament").defer("task__document")
    game: Game = reachable_or_404(request, games, pk)
    return game
