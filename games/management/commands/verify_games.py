from typing import Any

from django.core.management import BaseCommand, CommandError

from games import settlement
from games.models import Game
from tournaments.terminal import with_progress


class Command(BaseCommand):
    help = "Replay every settled game, and compare its log, its scores and its archive."

    def handle(self, *args: Any, **options: Any) -> None:
        game_ids = list(Game.objects.finished().values_list("pk", flat=True))
        checked = faulty = 0
        for game_id in with_progress(game_ids, "Replaying games"):
            game = Game.objects.select_related("settlement").filter(pk=game_id).first()
            if game is None or not game.settled:
                continue
            checked += 1
            if found := settlement.discrepancies(game):
                faulty += 1
                self.stderr.write(f"Game {game_id}: {' '.join(found)}")
        if faulty:
            raise CommandError(f"{faulty} of {checked} settled games are not as they were settled.")
        self.stdout.write(f"All {checked} settled games agree with their logs and archives.")
