"""Delete a tournament, leaving none of its tasks' files behind."""

from django.db import transaction

from tasks import publishing
from tournaments import owed
from tournaments.models import Tournament


@transaction.atomic
def delete_tournament(tournament: Tournament) -> None:
    """Raises ProtectedError if it has games."""
    task_ids = tournament.tasks.values_list("pk", flat=True)
    owed.owe(publishing.STORE_FILES, *task_ids, team=tournament.team)
    tournament.delete()
