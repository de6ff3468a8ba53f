from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db.models import Q

from games.milestones import SETTLE, owe_settlement
from games.models import Game
from tasks.models import Task
from tasks.publishing import STORE_FILES
from tournaments import owed
from tournaments.models import Job
from tournaments.terminal import do_now


class Command(BaseCommand):
    help = "Write every task's files and every game's archive again, from the database."

    def handle(self, *args: Any, **options: Any) -> None:
        teams = {str(pk): team for pk, team in Task.objects.values_list("pk", "tournament__team")}
        games = Game.objects.filter(Q(status__in=Game.FINISHED) | ~Q(archive_name=""))
        owed.owe_for_teams(STORE_FILES, teams)
        owe_settlement(games)
        do_now(STORE_FILES, teams, "Task files")
        do_now(SETTLE, games.values_list("pk", flat=True), "Archives")

        failing = Job.objects.filter(kind__in=[STORE_FILES, SETTLE]).exclude(last_error="")
        if failed := failing.first():
            raise CommandError(f"{failing.count()} failed, and stay owed. {failed.last_error}")
        self.stdout.write(f"Wrote the files of {len(teams)} tasks and {games.count()} games.")
