"""Human and agent challenges: their lists and settings. Their progress is in `games.admin`."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.html import format_html_join

from agents.models import AgentService
from games.live.models import JoinLink
from games.models import Game
from tasks import challenges
from tasks.admin import picking
from tasks.models import AgentChallenge, Challenge, ChallengeTask, HumanChallenge
from tournaments.console import cells, extensions
from tournaments.console.actions import apply_to_each, ask_first, show_refusal
from tournaments.console.counting import PageCounts
from tournaments.console.extensions import Link, Section, Step
from tournaments.console.pages import page_of, render_page, url_of
from tournaments.console.reach import reachable
from tournaments.console.scoped import TeamAdmin
from tournaments.errors import refusal
from tournaments.models import ApiKey, Role

_PACE = ("Collection", {"fields": ["games_per_task", "wait_seconds", "grace_seconds"]})
_ENDING = "No more games start, and people waiting are sent away. This cannot be undone."


class ChallengeForm(forms.ModelForm):
    class Meta:
        labels = {
            "wait_seconds": "Wait, in seconds",
            "grace_seconds": "Grace, in seconds",
            "data_preparation_scripts_url": "Data preparation scripts",
            "data_set_url": "Data set",
        }


class NewHumanChallengeForm(ChallengeForm):
    task_ids = picking.TasksField(label="Tasks")

    def clean(self) -> None:
        if {"tournament", "task_ids"} <= self.cleaned_data.keys():
            tournament = self.cleaned_data["tournament"]
            self.tasks = picking.chosen_tasks(tournament, self.cleaned_data["task_ids"])
            try:
                challenges.check_tasks(tournament, self.tasks)
            except ValidationError as error:
                self.add_error("task_ids", error.messages)


class MoreTasksForm(forms.Form):
    task_ids = picking.TasksField(label="Tasks to add")


class _InTournament:
    def label_from_instance(self, row: Any) -> str:
        return f"{row.name} ({row.tournament.name})"


class SourcesField(_InTournament, forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple


class RoleField(_InTournament, forms.ModelChoiceField):
    pass


class NewAgentChallengeForm(ChallengeForm):
    sources = SourcesField(
        HumanChallenge.objects.none(), label="Tasks from", help_text="It inherits all their tasks."
    )
    role = RoleField(Role.objects.none(), label="The agent plays")

    def clean(self) -> None:
        if {"sources", "role"} <= self.cleaned_data.keys():
            sources, role = self.cleaned_data["sources"], self.cleaned_data["role"]
            try:
                challenges.check_inheritance(role.tournament, sources, role)
            except ValidationError:
                self.add_error("sources", f"Choose only challenges of {role.tournament}.")


class ChallengeAdmin(TeamAdmin):
    list_filter = ["tournament", "state"]
    list_select_related = ["tournament"]
    search_fields = ["name"]
    actions = ["end"]
    form = ChallengeForm
    deletes_along = [JoinLink, ApiKey]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None or not obj.games.exists()

    def pages(self) -> list[URLPattern]:
        return [self.object_button("end", self.end_one)]

    def end_one(self, request: HttpRequest, challenge: Challenge) -> None:
        apply_to_each(request, [challenge], _end, "Ended")

    @admin.action(description="End")
    def end(self, request: HttpRequest, rows: QuerySet[Challenge]) -> HttpResponseBase | None:
        question = f"End {cells.counted(rows.count(), 'challenge')}?"
        if page := ask_first(request, question, _ENDING, "End"):
            return page
        apply_to_each(request, rows, _end, "Ended")
        return None

    @admin.display(description="id")
    def identifier(self, challenge: Challenge) -> str:
        return cells.copyable(challenge.pk)

    @admin.display(description="state", ordering="state")
    def status(self, challenge: Challenge) -> str:
        return cells.badge(challenge.state, "good" if challenge.is_active else "")

    @admin.display(description="games")
    def game_count(self, challenge: Any) -> str:
        games = url_of(Game, "changelist", challenge__id__exact=challenge.pk)
        return cells.link(f"{challenge.game_count:,}", games)

    @admin.display(ordering="created")
    def added(self, challenge: Challenge) -> str | None:
        return cells.ago(challenge.created)


@admin.register(HumanChallenge)
class HumanChallengeAdmin(ChallengeAdmin):
    menu = (Section.COLLECT, 10)
    description = "A selection of published tasks, on which people play with people."
    list_display = ["name", "status", "tournament", "task_count", "game_count", "added"]
    page_counts = {
        "game_count": PageCounts(Game.objects.all(), "challenge"),
        "task_count": PageCounts(ChallengeTask.objects.all(), "challenge"),
    }

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None:
            return [(None, {"fields": ["name", "tournament", "task_ids"]}), _PACE]
        return [("Settings", {"fields": ["name", "status", "tournament", "identifier"]}), _PACE]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["status", "tournament", "identifier"] if obj else []

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        kwargs["form"] = ChallengeForm if obj else NewHumanChallengeForm
        return super().get_form(request, obj, *args, **kwargs)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        initial: dict[str, Any] = super().get_changeform_initial_data(request)
        if "chosen" in request.GET:
            initial["task_ids"] = request.session.get(picking.CHOSEN)
        return initial

    def save_model(self, request: HttpRequest, obj: Challenge, form: Any, change: bool) -> None:
        if change:
            _save_settings(obj, form)
        else:
            fields = _settings(form, "name", "tournament", "task_ids")
            challenges.create_human_challenge(
                obj.tournament, obj.name, form.tasks, id=obj.pk, **fields
            )

    def pages(self) -> list[URLPattern]:
        return [*super().pages(), self.object_page("more_tasks", self.more_tasks)]

    def more_tasks(self, request: HttpRequest, challenge: Challenge) -> HttpResponseBase:
        form = MoreTasksForm(request.POST or None)
        form.fields["task_ids"].widget.tournament_id = challenge.tournament_id
        if form.is_valid():
            try:
                tasks = picking.chosen_tasks(challenge.tournament, form.cleaned_data["task_ids"])
                challenges.check_tasks(challenge.tournament, tasks)
            except ValidationError as error:
                show_refusal(form, error)
            else:
                challenge.tasks.add(*tasks)
                self.log_change(request, challenge, "Added tasks.")
                total = cells.counted(challenge.tasks.count(), "task")
                messages.success(request, f"The challenge now has {total}.")
                return redirect(page_of(challenge))
        return render_page(
            request,
            "admin/console/form_page.html",
            "Add tasks",
            under=challenge,
            lead="Agent challenges that inherit from this one get them too.",
            form=form,
            submit="Add tasks",
        )

    @admin.display(description="tasks")
    def task_count(self, challenge: Any) -> str:
        return f"{challenge.task_count:,}"


@admin.register(AgentChallenge)
class AgentChallengeAdmin(ChallengeAdmin):
    menu = (Section.COLLECT, 20)
    description = "People play with agents, on the tasks of one or more human challenges."
    list_display = ["name", "status", "tournament", "agent_role", "agent_count", "game_count"]
    list_select_related = ["tournament", "agent_role"]
    page_counts = {
        "game_count": PageCounts(Game.objects.all(), "challenge"),
        "agent_count": PageCounts(AgentService.objects.all(), "challenge"),
    }

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        first = ["name", *self.get_readonly_fields(request, obj)] if obj else None
        for_authors = ["data_set_url", "data_preparation_scripts_url", "hub_tokens"]
        return [
            ("Settings" if obj else None, {"fields": first or ["name", "sources", "role"]}),
            _PACE,
            ("For agent authors", {"fields": for_authors}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["status", "tournament", "tasks_from", "agent_role", "identifier"] if obj else []

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        kwargs["form"] = ChallengeForm if obj else NewAgentChallengeForm
        form: Any = super().get_form(request, obj, *args, **kwargs)
        return form if obj else _offering_choices(form, request)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"sources": request.GET.getlist("sources")}

    def save_model(self, request: HttpRequest, obj: Challenge, form: Any, change: bool) -> None:
        if change:
            _save_settings(obj, form)
        else:
            sources, role = form.cleaned_data["sources"], form.cleaned_data["role"]
            fields = _settings(form, "name", "sources", "role")
            challenges.create_agent_challenge(
                role.tournament, obj.name, sources, role, id=obj.pk, **fields
            )

    @admin.display()
    def tasks_from(self, challenge: Challenge) -> str:
        sources = challenge.human_challenges.all()
        return format_html_join(", ", "{}", ([cells.link_to(source)] for source in sources))

    @admin.display(description="agent services")
    def agent_count(self, challenge: Any) -> str:
        services = url_of(AgentService, "changelist", challenge__id__exact=challenge.pk)
        return cells.link(f"{challenge.agent_count:,}", services)


@extensions.object_links(Challenge, 90)
def ending_link(request: HttpRequest, challenge: Challenge) -> Iterator[Link]:
    if challenge.is_active:
        question = f"End this challenge? {_ENDING}"
        yield Link("End", page_of(challenge, "end"), post=True, confirm=question)


@extensions.home_step(30)
def human_challenge_step(request: HttpRequest) -> Step:
    return _step(request, HumanChallenge, "Chooses the tasks to collect games on.")


@extensions.home_step(40)
def agent_challenge_step(request: HttpRequest) -> Step:
    return _step(request, AgentChallenge, "Gives one role to agents, on the same tasks.")


def _step(request: HttpRequest, model: Any, text: str) -> Step:
    rows = reachable(request, model.objects.order_by())
    by_state = sorted(rows.values_list("state").annotate(Count("state")))
    status = ", ".join(f"{count:,} {state.lower()}" for state, count in by_state)
    # Whoever has handed out join codes without an agent challenge does not want one.
    is_optional = model is AgentChallenge and reachable(request, JoinLink.objects.all()).exists()
    return Step(
        model._meta.verbose_name.capitalize(),
        text,
        url_of(model, "changelist"),
        status or "None yet",
        done=bool(by_state),
        action=Link("Add a challenge", url_of(model, "add")),
        optional=is_optional,
    )


def _offering_choices(form_class: Any, request: HttpRequest) -> Any:
    sources = reachable(request, HumanChallenge.objects.select_related("tournament"))
    roles = Role.objects.filter(tournament__in=sources.values("tournament"))

    class Form(form_class):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            self.fields["sources"].queryset = sources
            in_order = roles.order_by("tournament__name", "tournament", "position")
            self.fields["role"].queryset = in_order.select_related("tournament")

    return Form


def _settings(form: Any, *apart: str) -> dict[str, Any]:
    return {name: value for name, value in form.cleaned_data.items() if name not in apart}


def _save_settings(challenge: Challenge, form: Any) -> None:
    # Saving every column could bring back a challenge that was ended meanwhile.
    challenge.save(update_fields=[*form.changed_data, "updated"])


def _end(challenge: Challenge) -> None:
    if not challenges.end(challenge):
        raise refusal("state", "It had already ended.")
