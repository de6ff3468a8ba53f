from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from games.models import Game
from games.studies.admin.exclusions import ask_and_exclude
from games.studies.admin.filters import RehearsalFilter, StudyFilter
from games.studies.models import Flag, Participant
from tournaments.console import cells
from tournaments.console.scoped import ReadOnlyTeamAdmin


@admin.register(Flag)
class FlagAdmin(ReadOnlyTeamAdmin):
    description = "Games in which someone was idle or very quick. A flag alone changes nothing."
    list_display = ["kind", "detail", "who", "where", "reviewed"]
    list_filter = [StudyFilter, RehearsalFilter, "reviewed", "kind"]
    list_select_related = ["participant", "game"]
    fields = ["kind", "detail", "who", "where", "reviewed"]
    actions = ["dismiss", "exclude_games", "exclude_participants"]

    @admin.action(description="Mark as reviewed")
    def dismiss(self, request: HttpRequest, flags: QuerySet[Flag]) -> None:
        count = flags.update(reviewed=True)
        messages.success(request, f"Marked {cells.counted(count, 'flag')} as reviewed.")

    @admin.action(description="Exclude their games")
    def exclude_games(self, request: HttpRequest, flags: QuerySet[Flag]) -> Any:
        games = Game.objects.filter(pk__in=flags.values("game"))
        return ask_and_exclude(request, games) or self.dismiss(request, flags)

    @admin.action(description="Exclude their participants")
    def exclude_participants(self, request: HttpRequest, flags: QuerySet[Flag]) -> Any:
        people = Participant.objects.filter(pk__in=flags.values("participant"))
        return ask_and_exclude(request, people) or self.dismiss(request, flags)

    @admin.display(description="participant")
    def who(self, flag: Flag) -> str | None:
        return cells.link_to(flag.participant)

    @admin.display(description="game")
    def where(self, flag: Flag) -> str | None:
        return cells.link_to(flag.game)
