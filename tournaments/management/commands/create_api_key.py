from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from django.core.management import BaseCommand, CommandError

from tournaments import keys
from tournaments.models import ApiKey, Team


class Command(BaseCommand):
    help = "Make an API key and print it. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--scope", required=True, choices=["staff", "plugin"])
        parser.add_argument("--team", type=UUID, help="without it, the key reaches every team")

    def handle(self, *args: Any, name: str, scope: str, team: UUID | None, **options: Any) -> None:
        if not 0 < len(name.strip()) <= 200:
            raise CommandError("A key's name has 1 to 200 characters.")
        if team is not None and not Team.objects.filter(pk=team).exists():
            raise CommandError(f"There is no team {team}.")
        self.stdout.write(keys.issue(ApiKey(name=name.strip(), scope=scope, team_id=team)))
