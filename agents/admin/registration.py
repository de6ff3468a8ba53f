"""Agent services and their connection keys."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils import timezone

from agents import keys
from agents.models import ONLINE_FOR, AgentKey, AgentService
from games.models import Game
from tasks.models import AgentChallenge, Challenge
from tournaments import links
from tournaments.admin.keys import revoke_key, show_secret
from tournaments.console import cells, extensions
from tournaments.console.actions import apply_to_each, note_in_history
from tournaments.console.counting import PageCounts
from tournaments.console.extensions import Alert, Link, Panel, Section, Step
from tournaments.console.fields import NameOrIdField
from tournaments.console.pages import page_of, url_of
from tournaments.console.reach import actor_of, reachable, reachable_or_404
from tournaments.console.scoped import TeamAdmin
from tournaments.models import ApiKey, Team

_OFFLINE_NAMED = 3


class ServiceForm(forms.ModelForm):
    class Meta:
        labels = {"source_code_url": "Source code"}
        help_texts = {"name": "Register one service for each instance of an agent that you run."}

    def clean_name(self) -> str:
        """Services of one name are ranked as one agent, so a competitor may not take another's."""
        name: str = self.cleaned_data["name"]
        service = self.instance
        if "owning_team" not in self.fields and name != service.name:
            in_challenge = AgentService.objects.filter(challenge=service.challenge_id)
            others = in_challenge.exclude(owning_team=service.owning_team_id)
            if any(other.agent_name == name for other in others):
                raise forms.ValidationError("Another team's agent in this challenge has this name.")
        return name


@admin.register(AgentService)
class AgentServiceAdmin(TeamAdmin):
    menu = (Section.COLLECT, 30)
    description = "A running instance of an agent. It connects with a key, and waits for games."
    list_display = ["name", "presence", "challenge", "type", "owning_team", "heard", "game_count"]
    list_filter = ["challenge", "type"]
    list_select_related = ["challenge__tournament", "owning_team"]
    search_fields = ["name", "instance_of"]
    form = ServiceForm
    deletes_along = [ApiKey]
    page_counts = {"game_count": PageCounts(Game.objects.all(), "agent_service")}

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        owner = "owner" if "owner" in self.get_readonly_fields(request, obj) else "owning_team"
        rest = ["type", owner, "instance_of", "source_code_url"]
        if obj is None:
            return ["name", "challenge", *rest]
        return ["name", "challenge_name", *rest, "identifier"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj is None or _runs(request, obj.challenge):
            return ["challenge_name", "identifier"]
        # These decide how a competitor is ranked and who holds its keys.
        return ["challenge_name", "identifier", "type", "owner", "instance_of"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "owning_team":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        hint = "A competitor's team, by name or id. It sees this service and can make its keys."
        return NameOrIdField(Team.objects.all(), required=False, help_text=hint)

    def choices_for(self, request: HttpRequest, field_name: str, rows: Any) -> QuerySet[Any]:
        return super().choices_for(request, field_name, rows).filter(state=Challenge.State.ACTIVE)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None or not obj.games.exists()

    def save_model(self, request: Any, obj: AgentService, form: Any, change: bool) -> None:
        if change:
            # Saving every column would put back an older `last_seen`.
            obj.save(update_fields=[*form.changed_data, "updated"])
        else:
            obj.created_by = request.user
            obj.save()

    def pages(self) -> list[URLPattern]:
        return [
            self.object_button("new_key", self.new_key),
            self.object_button("revoke_key", self.revoke_key),
        ]

    def new_key(self, request: HttpRequest, service: AgentService) -> HttpResponse:
        key, secret = keys.issue(service)
        note_in_history(request, [service], f"Made the key {key.prefix}….")
        address = links.absolute("", request)
        example = (
            f"export GREENLANDS_AGENT_KEY={secret}\n"
            f"greenlands-agent connect my_module:MyAgent --url {address}"
        )
        return show_secret(request, service, secret, example)

    def revoke_key(self, request: HttpRequest, service: AgentService) -> None:
        key = reachable_or_404(request, service.keys.all(), request.POST.get("key"))
        if apply_to_each(request, [key], revoke_key, "Revoked"):
            note_in_history(request, [service], f"Revoked the key {key.prefix}….")

    @admin.display(description="challenge")
    def challenge_name(self, service: AgentService) -> str:
        return f"{service.challenge} ({service.challenge.tournament})"

    @admin.display(description="owning team")
    def owner(self, service: AgentService) -> str:
        return str(service.owning_team)

    @admin.display(description="id")
    def identifier(self, service: AgentService) -> str:
        return cells.copyable(service.pk)

    @admin.display(description="status")
    def presence(self, service: AgentService) -> str:
        return presence_badge(service)

    @admin.display(description="last heard", ordering="last_seen")
    def heard(self, service: AgentService) -> str | None:
        return cells.ago(service.last_seen)

    @admin.display(description="games")
    def game_count(self, service: Any) -> str:
        games = url_of(Game, "changelist", agent_service__id__exact=service.pk)
        return cells.link(f"{service.game_count:,}", games)


def presence_badge(service: AgentService) -> str:
    if service.is_online:
        return cells.badge("Online", "good")
    return cells.badge("Offline", "bad") if service.last_seen else cells.badge("Never connected")


@extensions.object_links(AgentService, 10)
def service_links(request: HttpRequest, service: AgentService) -> Iterator[Link]:
    if _runs(request, service.challenge):
        yield Link("Challenge", page_of(service.challenge))
        yield Link("Games", url_of(Game, "changelist", agent_service__id__exact=service.pk))


@extensions.object_panel(AgentService, 10)
def connection(request: HttpRequest, service: AgentService) -> Panel:
    own_keys = list(AgentKey.objects.filter(service=service).order_by("-created"))
    context = {"service": service, "presence": presence_badge(service), "keys": own_keys}
    needs_one = all(key.revoked for key in own_keys)
    new = Link("Make a connection key", page_of(service, "new_key"), primary=needs_one, post=True)
    return Panel("Connection", "admin/agents/connection.html", context, [new])


@extensions.home_step(50)
def agent_step(request: HttpRequest) -> Step:
    services = reachable(request, AgentService.objects.all())
    total, online = services.count(), services.filter(_is_online()).count()
    return Step(
        "Agents",
        "Register each instance, and give it a connection key.",
        url_of(AgentService, "changelist"),
        f"{online:,} of {total:,} online" if total else "None yet",
        done=total > 0,
        action=Link("Register an agent", url_of(AgentService, "add")),
        optional=not reachable(request, AgentChallenge.objects.all()).exists(),
    )


@extensions.home_warning
def offline_agents(request: HttpRequest) -> Iterator[Alert]:
    wanted = AgentService.objects.filter(challenge__state=Challenge.State.ACTIVE)
    offline = list(reachable(request, wanted).exclude(_is_online()))
    if len(offline) > _OFFLINE_NAMED:
        yield Alert(f"{len(offline):,} agents are offline.", url_of(AgentService, "changelist"))
        return
    for service in offline:
        state = "is offline" if service.last_seen else "has never connected"
        yield Alert(f"The agent {service} {state}.", page_of(service))


def _is_online() -> Q:
    return Q(last_seen__gt=timezone.now() - ONLINE_FOR, max_games__gt=0)


def _runs(request: HttpRequest, challenge: Challenge) -> bool:
    return actor_of(request).reaches(challenge.tournament.team_id)
