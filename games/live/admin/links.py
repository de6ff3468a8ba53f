"""Join codes, made in bulk, and the links behind them."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import Count, Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern

from agents.models import AgentService
from games.live import joincodes
from games.live.models import JoinLink, Visit
from games.models import Game
from tasks.models import Challenge, Task
from tournaments import links
from tournaments.console import cells, extensions, routes
from tournaments.console.actions import note_in_history, report_skipped, show_refusal
from tournaments.console.counting import PageCounts
from tournaments.console.extensions import Link, Panel, Section, Step
from tournaments.console.fields import NameOrIdField
from tournaments.console.pages import (
    csv_download,
    file_name,
    inline_download,
    page_of,
    render_page,
    url_of,
)
from tournaments.console.reach import reachable
from tournaments.console.scoped import ReadOnlyTeamAdmin
from tournaments.models import Role
from tournaments.tables import csv_chunks

_CODES_SHOWN = 20
_TASKS_IN_A_MENU = 300
_HOUR = 3600
_LIFETIMES = [
    ("", "Never"),
    (_HOUR, "In an hour"),
    (24 * _HOUR, "In a day"),
    (7 * 24 * _HOUR, "In a week"),
    (30 * 24 * _HOUR, "In 30 days"),
]


class CodesForm(forms.Form):
    count = forms.IntegerField(
        label="How many", initial=10, min_value=1, max_value=joincodes.MAX_CODES
    )
    single_use = forms.BooleanField(
        required=False,
        initial=True,
        label="Each link is for one game",
        help_text="Untick this to make a link that many people can share.",
    )
    task = forms.ModelChoiceField(Task.objects.none(), required=False, empty_label="Any")
    role = forms.ModelChoiceField(Role.objects.none(), required=False, empty_label="Any")
    agent_service = forms.ModelChoiceField(
        AgentService.objects.none(), required=False, empty_label="Any"
    )
    expires_in_seconds = forms.TypedChoiceField(
        label="Expires", choices=_LIFETIMES, coerce=int, empty_value=None, required=False
    )
    purpose = forms.ChoiceField(
        label="The games are",
        choices=[
            (Game.Purpose.REAL, "Real"),
            (Game.Purpose.PRACTICE, "Practice, and left out of the results"),
        ],
    )

    def __init__(self, data: Any, challenge: Challenge) -> None:
        super().__init__(data)
        fields: dict[str, Any] = self.fields
        tasks = challenge.playable_tasks().brief()
        if tasks.order_by()[_TASKS_IN_A_MENU:].exists():
            hint = "Its name or id. Leave it empty for any."
            fields["task"] = NameOrIdField(tasks, required=False, help_text=hint)
        fields["task"].queryset = tasks
        fields["role"].queryset = challenge.tournament.roles.filter(~Q(pk=challenge.agent_role_id))
        fields["agent_service"].queryset = AgentService.objects.filter(challenge=challenge.pk)
        if not challenge.has_agents:
            del fields["agent_service"]


def make_codes(request: HttpRequest, challenge: Challenge) -> HttpResponseBase:
    form = CodesForm(request.POST or None, challenge)
    if form.is_valid():
        try:
            codes = joincodes.issue(challenge, request=request, **form.cleaned_data)
        except ValidationError as error:
            show_refusal(form, error)
        else:
            note_in_history(request, [challenge], f"Made {cells.counted(len(codes), 'join code')}.")
            return _codes_page(request, challenge, codes)
    lead = "Each is a link for the browser. Whatever you leave open, the lobby chooses."
    if challenge.has_agents:
        lead += " Each also comes as a Minecraft command."
    return render_page(
        request,
        "admin/console/form_page.html",
        "Make join codes",
        under=challenge,
        lead=lead,
        form=form,
        submit="Make codes",
    )


routes.add_object_page(Challenge, "join_codes", make_codes)


@admin.register(JoinLink)
class JoinLinkAdmin(ReadOnlyTeamAdmin):
    menu = (Section.COLLECT, 40)
    description = "A join link takes a person to a game in the browser. They need no account."
    list_display = ["__str__", "status", "challenge", "leads_to", "uses", "made"]
    list_filter = ["challenge"]
    list_select_related = ()
    search_fields = ["token"]
    search_help_text = "Paste a link"
    actions = ["download_csv", "revoke"]
    page_counts = {"visit_count": PageCounts(Visit.objects.all(), "link")}

    def get_queryset(self, request: HttpRequest) -> QuerySet[JoinLink]:
        tasks = Prefetch("task", Task.objects.brief())
        rows = super().get_queryset(request)
        return rows.prefetch_related(tasks, "challenge", "role", "agent_service")

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        token = search_term.strip().rstrip("/").rpartition("/")[2]
        return (queryset.filter(token__startswith=token) if token else queryset), False

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        @admin.display(description="address")
        def copy(link: JoinLink) -> str:
            return cells.copy_button(_address(link, request))

        return [*self.list_display, copy]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        return []

    def pages(self) -> list[URLPattern]:
        return [self.page("new", self.new), self.object_button("revoke", self.revoke_one)]

    def new(self, request: HttpRequest) -> HttpResponseBase:
        active = Challenge.objects.filter(state=Challenge.State.ACTIVE).select_related("tournament")
        choices = [(each, page_of(each, "join_codes")) for each in reachable(request, active)]
        if len(choices) == 1:
            return redirect(choices[0][1])
        template = "admin/live/choose_challenge.html"
        return render_page(request, template, "Make join codes", under=JoinLink, choices=choices)

    def revoke_one(self, request: HttpRequest, link: JoinLink) -> None:
        self.revoke(request, JoinLink.objects.filter(pk=link.pk))

    @admin.action(description="Download as CSV")
    def download_csv(self, request: HttpRequest, rows: QuerySet[JoinLink]) -> HttpResponseBase:
        header = ["url", "challenge", "leads_to", "single_use", "expires", "revoked", "uses"]
        counted = rows.annotate(visit_count=Count("visits")).order_by("-created")
        table = (
            [
                _address(link, request),
                link.challenge.name,
                self.leads_to(link),
                link.single_use,
                link.expires,
                link.revoked,
                link.visit_count,
            ]
            for link in counted.iterator(chunk_size=500)
        )
        return csv_download(request, "join links", header, table)

    @admin.action(description="Revoke")
    def revoke(self, request: HttpRequest, rows: QuerySet[JoinLink]) -> None:
        already = list(rows.exclude(revoked=None).prefetch_related(None))
        if revoked := joincodes.revoke(rows):
            messages.success(request, f"Revoked {cells.counted(revoked, 'join link')}.")
        report_skipped(request, {"It was already revoked.": already})

    @admin.display()
    def status(self, link: JoinLink) -> str:
        return _status(link)

    @admin.display()
    def leads_to(self, link: JoinLink) -> str:
        return _leads_to(link)

    @admin.display()
    def uses(self, link: Any) -> str:
        return f"{link.visit_count:,}" + ("" if link.single_use else " (shared)")

    @admin.display(ordering="created")
    def made(self, link: JoinLink) -> str | None:
        return cells.ago(link.created)


@extensions.object_links(Challenge, 10)
def challenge_links(request: HttpRequest, challenge: Challenge) -> Iterator[Link]:
    if challenge.is_active:
        yield Link("Make join codes", page_of(challenge, "join_codes"), primary=True)


@extensions.list_links(JoinLink)
def link_list_links(request: HttpRequest) -> Iterator[Link]:
    yield Link("Make join codes", url_of(JoinLink, "new"), primary=True)


@extensions.object_links(JoinLink)
def revoking_link(request: HttpRequest, link: JoinLink) -> Iterator[Link]:
    if link.revoked is None:
        question = "Revoke this link? Nobody can start a game with it again."
        yield Link("Revoke", page_of(link, "revoke"), post=True, confirm=question)


@extensions.object_panel(JoinLink)
def about(request: HttpRequest, link: JoinLink) -> Panel:
    visits = link.visits.select_related("seat__game")[:50]
    context = {
        "link": link,
        "address": cells.copyable(_address(link, request)),
        "status": _status(link),
        "challenge": cells.link_to(link.challenge),
        "leads_to": _leads_to(link),
        "visits": [
            (visit, cells.ago(visit.created), cells.link_to(visit.game)) for visit in visits
        ],
    }
    return Panel("", "admin/live/link.html", context)


@extensions.home_step(60)
def join_code_step(request: HttpRequest) -> Step:
    count = reachable(request, JoinLink.objects.all()).count()
    return Step(
        "Join codes",
        "Links and Minecraft commands to hand to players.",
        url_of(JoinLink, "changelist"),
        f"{count:,} made" if count else "None yet",
        done=count > 0,
        action=Link("Make join codes", url_of(JoinLink, "new")),
        # Games also come from studies and imports.
        optional=not count and reachable(request, Game.objects.all()).exists(),
    )


def _codes_page(request: HttpRequest, challenge: Challenge, codes: list[joincodes.JoinCode]) -> Any:
    rows = [[code.url, code.minecraft_command] for code in codes]
    return render_page(
        request,
        "admin/live/codes.html",
        cells.counted(len(codes), "join code"),
        under=challenge,
        download=inline_download(csv_chunks(["url", "minecraft_command"], rows), "text/csv"),
        file_name=file_name(f"{challenge} join codes", "csv"),
        has_commands=codes[0].minecraft_command is not None,
        lacks_agents=challenge.has_agents and codes[0].minecraft_command is None,
        codes=[
            (cells.copyable(url), cells.copyable(command) if command else None)
            for url, command in rows[:_CODES_SHOWN]
        ],
        not_shown=max(0, len(codes) - _CODES_SHOWN),
    )


def _address(link: JoinLink, request: HttpRequest) -> str:
    return links.absolute(link.get_absolute_url(), request)


def _status(link: JoinLink) -> str:
    if link.revoked:
        return cells.badge("Revoked", "bad")
    if link.has_expired:
        return cells.badge("Expired", "warn")
    return cells.badge("Valid", "good") if link.challenge.is_active else cells.badge("Ended")


def _leads_to(link: JoinLink) -> str:
    parts = [link.task.name if link.task else "Any task"]
    if link.role:
        parts.append(f"as {link.role}")
    if link.agent_service:
        parts.append(f"with {link.agent_service}")
    if link.purpose != Game.Purpose.REAL:
        parts.append(f"({link.purpose.lower()})")
    return " ".join(parts)
