"""Review the games in which someone was idle or very quick."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from games.models import Game
from games.studies.admin.exclusions import ask_and_exclude
from games.studies.admin.filters import RehearsalFilter, StudyFilter
from games.studies.models import Flag, Participant
from tournaments.console import cells, columns
from tournaments.console.actions import report_skipped
from tournaments.console.scoped import ReadOnlyTeamAdmin


@admin.register(Flag)
class FlagAdmin(ReadOnlyTeamAdmin):
    reached_from = Participant
    description = "Games in which someone was idle or very quick. A flag alone changes nothing."
    list_display = ["kind", "detail", "who", "where", "status"]
    list_filter = [StudyFilter, RehearsalFilter, "reviewed", "kind"]
    list_select_related = ["participant", "game"]
    fields = ["kind", "detail", "who", "where", "status"]
    actions = ["dismiss", "exclude_games", "exclude_participants"]

    who = columns.related("participant", "participant")
    where = columns.related("game", "game")

    @admin.action(description="Mark as reviewed")
    def dismiss(self, request: HttpRequest, flags: QuerySet[Flag]) -> None:
        already = list(flags.filter(reviewed=True))
        _mark_reviewed(request, flags)
        report_skipped(request, {"It was already reviewed.": already})

    @admin.action(description="Exclude their games")
    def exclude_games(self, request: HttpRequest, flags: QuerySet[Flag]) -> Any:
        games = Game.objects.filter(pk__in=flags.values("game"))
        return _exclude(request, games, flags)

    @admin.action(description="Exclude their participants")
    def exclude_participants(self, request: HttpRequest, flags: QuerySet[Flag]) -> Any:
        people = Participant.objects.filter(pk__in=flags.values("participant"))
        return _exclude(request, people, flags)

    @admin.display(ordering="reviewed")
    def status(self, flag: Flag) -> str:
        return cells.badge("Reviewed") if flag.reviewed else cells.badge("To review", "warn")


def _exclude(request: HttpRequest, rows: QuerySet[Any], flags: QuerySet[Flag]) -> Any:
    question = ask_and_exclude(request, rows)
    if question is None:
        _mark_reviewed(request, flags)
    return question


def _mark_reviewed(request: HttpRequest, flags: QuerySet[Flag]) -> None:
    if count := flags.filter(reviewed=False).update(reviewed=True):
        messages.success(request, f"Marked {cells.counted(count, 'flag')} as reviewed.")
