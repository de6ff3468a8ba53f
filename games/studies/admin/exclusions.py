"""Exclude participants and games, from any list or page that shows them."""

from collections.abc import Callable, Iterator
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from games.models import Game
from games.studies import exclusions
from games.studies.models import Exclusion, Participant
from tournaments.console import cells, extensions, routes
from tournaments.console.extensions import Link, Panel
from tournaments.console.pages import page_of, render_page
from tournaments.console.scoped import ReadOnlyTeamAdmin

_EXCLUDE: dict[Any, Callable[..., int]] = {
    Game: exclusions.exclude_games,
    Participant: exclusions.exclude_participants,
}
_INCLUDE: dict[Any, Callable[..., int]] = {
    Game: exclusions.include_games,
    Participant: exclusions.include_participants,
}


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=exclusions.MAX_REASON_LENGTH)


def ask_and_exclude(request: Any, rows: QuerySet[Any]) -> HttpResponse | None:
    """The page that asks for the reason, or None once that has been given and acted on."""
    noun = rows.model._meta.verbose_name
    form = ReasonForm(request.POST if "reason" in request.POST else None)
    if form.is_valid():
        count = _EXCLUDE[rows.model](rows, form.cleaned_data["reason"], request.user)
        messages.success(request, f"Excluded {cells.counted(count, noun)}.")
        return None
    selection = [
        (name, value)
        for name in ("action", "select_across", ACTION_CHECKBOX_NAME)
        for value in request.POST.getlist(name)
    ]
    return render_page(
        request,
        "admin/studies/exclude.html",
        f"Exclude {cells.counted(rows.count(), noun)}",
        under=rows.model,
        lead="Counts, rankings and later releases change at once. Pay does not. You can undo it.",
        form=form,
        selection=selection,
        submit="Exclude",
    )


def take_back(request: HttpRequest, rows: QuerySet[Any]) -> None:
    lifted = _INCLUDE[rows.model](rows)
    messages.success(request, f"Lifted {cells.counted(lifted, 'exclusion')}.")
    if still_out := rows.model.objects.filter(pk__in=rows.values("pk"), excluded=True).count():
        games = cells.counted(still_out, "game")
        messages.warning(request, f"Still left out because a player is excluded: {games}.")


@admin.action(description="Exclude from the results")
def exclude_games(model_admin: Any, request: HttpRequest, rows: QuerySet[Any]) -> Any:
    return ask_and_exclude(request, rows)


@admin.action(description="Take back into the results")
def include_games(model_admin: Any, request: HttpRequest, rows: QuerySet[Any]) -> None:
    take_back(request, rows)


def exclude_one(request: HttpRequest, row: Game | Participant) -> HttpResponse:
    return ask_and_exclude(request, _alone(row)) or redirect(page_of(row))


@require_POST
def include_one(request: HttpRequest, row: Game | Participant) -> HttpResponse:
    take_back(request, _alone(row))
    return redirect(page_of(row))


for model in (Game, Participant):
    routes.add_object_page(model, "exclude", exclude_one)
    routes.add_object_page(model, "include", include_one)


@extensions.object_links(Game, 80)
@extensions.object_links(Participant, 80)
def exclusion_links(request: HttpRequest, row: Game | Participant) -> Iterator[Link]:
    if row.exclusions.filter(lifted=None).exists():
        yield Link("Take back in", page_of(row, "include"), post=True)
    else:
        yield Link("Exclude", page_of(row, "exclude"))


@extensions.object_panel(Game, 5)
@extensions.object_panel(Participant, 5)
def exclusion_panel(request: HttpRequest, row: Game | Participant) -> Panel | None:
    if not row.excluded:
        return None
    if isinstance(row, Game):
        about = Q(game=row) | Q(participant__plays__visit__seat__game=row)
    else:
        about = Q(participant=row)
    in_force = Exclusion.objects.filter(about, lifted=None).select_related("participant", "made_by")
    return Panel("", "admin/studies/excluded.html", {"exclusions": in_force.distinct()})


@admin.register(Exclusion)
class ExclusionAdmin(ReadOnlyTeamAdmin):
    description = "Every exclusion that was made, with its reason, whether or not it still holds."
    list_display = ["reason", "excluded", "made_by", "created", "lifted"]
    list_select_related = ["participant", "game", "made_by"]
    fields = ["excluded", "reason", "made_by", "created", "lifted"]

    @admin.display()
    def excluded(self, exclusion: Exclusion) -> str | None:
        return cells.link_to(exclusion.participant or exclusion.game)


def _alone(row: Game | Participant) -> QuerySet[Any]:
    return type(row).objects.filter(pk=row.pk)
