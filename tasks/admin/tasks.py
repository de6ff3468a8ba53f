"""The list of tasks and a task's page."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import flatten_fieldsets
from django.core.exceptions import ValidationError
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html

from games.models import Game
from greenlands.world.codes import parse_guid
from greenlands.world.engines import ENGINES
from greenlands.world.task import TaskState
from tasks import exporting, publishing
from tasks.admin import drafting, jobs, picking, uploading
from tasks.models import IMMUTABLE, HumanChallenge, Task
from tournaments import owed
from tournaments.console import cells, extensions
from tournaments.console.actions import apply_to_each, ask_first, report_skipped, show_refusal
from tournaments.console.counting import PageCounts
from tournaments.console.extensions import Link, Panel, Section, Step
from tournaments.console.pages import file_name, page_of, render_page, url_of
from tournaments.console.reach import reachable
from tournaments.console.scoped import TeamAdmin
from tournaments.streaming import stream

# More than this are published by a job, and more than this are not copied in one go.
_PUBLISHED_AT_ONCE = 50
_COPIED_AT_ONCE = 500
_FOR_GOOD = "A published task can be played, and can never be edited."


@admin.register(Task)
class TaskAdmin(TeamAdmin):
    menu = (Section.DESIGN, 20)
    description = "A task is a starting world and a target. Publish it to use it in a challenge."
    list_display = ["pictured_name", "status", "tournament", "game_count", "added"]
    list_filter = ["tournament", "state"]
    list_select_related = ["tournament"]
    search_fields = ["name"]
    search_help_text = "Search by name or id"
    actions = ["publish", "make_challenge", "copy", "export", "delete"]
    page_counts = {"game_count": PageCounts(Game.objects.all(), "task")}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Task]:
        return super().get_queryset(request).defer("document")

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        if task_id := parse_guid(search_term.strip()):
            return queryset.filter(pk=task_id), False
        return super().get_search_results(request, queryset, search_term)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None or not obj.is_published

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None or not (obj.challenges.exists() or obj.games.exists())

    def get_fieldsets(self, request: HttpRequest, obj: Task | None = None) -> Any:
        if obj is None:
            return [(None, {"fields": ["tournament", "name", "instructions"]})]
        if obj.is_published:
            return []
        wording = ["name", "instructions", "reference_instruction"]
        if drafting.value_at(obj.document, drafting.PATHS["instructions"]) is None:
            wording.remove("instructions")
        limits = ["expected_seconds", "time_limit", "turn_limit", *drafting.turn_fields(obj)]
        return [
            ("Wording", {"fields": wording}),
            ("Limits", {"fields": limits, "description": "A limit left empty is no limit."}),
        ]

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        shown = flatten_fieldsets(self.get_fieldsets(request, obj))
        extra = drafting.turn_fields(obj) if obj else {}
        kwargs["form"] = type("TaskForm", (drafting.DraftForm,), {"shown": shown, **extra})
        return super().get_form(request, obj, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Task, form: Any, change: bool) -> None:
        if change:
            publishing.edit(obj, form.parsed.definition)
        else:
            publishing.create(obj.tournament, form.parsed.definition, obj.pk)

    def delete_model(self, request: HttpRequest, obj: Task) -> None:
        publishing.delete(obj)

    def pages(self) -> list[URLPattern]:
        return [
            self.page("upload", uploading.upload),
            self.page("preview", uploading.preview, "upload/<uuid:job_id>/"),
            self.page("choices", picking.choices),
            self.object_page("json", self.edit_json),
            self.object_page("export", self.export_one),
            self.object_button("publish", self.publish_one),
            self.object_button("copy", self.copy_one),
        ]

    def edit_json(self, request: HttpRequest, task: Task) -> HttpResponseBase:
        if task.is_published:
            messages.error(request, IMMUTABLE)
            return redirect(page_of(task))
        form = drafting.JsonForm(request.POST or None, task)
        if form.is_valid():
            try:
                publishing.edit(task, form.cleaned_data["document"].definition)
            except ValidationError as error:
                show_refusal(form, error)
            else:
                self.log_change(request, task, "Edited as JSON.")
                messages.success(request, "Saved.")
                return redirect(page_of(task))
        template = "admin/console/form_page.html"
        return render_page(request, template, "Edit as JSON", under=task, form=form, wide=True)

    def export_one(self, request: HttpRequest, task: Task) -> HttpResponseBase:
        chunks = exporting.export_chunks(Task.objects.filter(pk=task.pk))
        return stream(request, chunks, "application/json", file_name(task.name, "json"))

    def publish_one(self, request: HttpRequest, task: Task) -> None:
        apply_to_each(request, [task], publishing.publish, "Published")

    def copy_one(self, request: HttpRequest, task: Task) -> HttpResponseBase:
        draft = publishing.copy_to_draft(task)
        self.log_addition(request, draft, f"Copied from {task}.")
        messages.success(request, "This is your copy, as a draft.")
        return redirect(page_of(draft))

    @admin.action(description="Publish")
    def publish(self, request: Any, tasks: QuerySet[Task]) -> HttpResponseBase | None:
        count = tasks.count()
        what = cells.counted(count, "task")
        if question := ask_first(request, f"Publish {what}?", _FOR_GOOD, "Publish"):
            return question
        if count <= _PUBLISHED_AT_ONCE:
            apply_to_each(request, tasks, publishing.publish, "Published")
            return None
        task_ids = [str(task_id) for task_id in tasks.values_list("pk", flat=True)]
        job = owed.start_action(
            jobs.PUBLISH, f"Publish {what}", team=None, user=request.user, task_ids=task_ids
        )
        return redirect(page_of(job))

    @admin.action(description="Make a human challenge of them")
    def make_challenge(self, request: HttpRequest, tasks: Any) -> HttpResponseBase | None:
        drafts = list(tasks.filter(state=TaskState.DRAFT))
        report_skipped(request, {"A draft cannot be played. Publish it first.": drafts})
        chosen = list(tasks.published().values_list("pk", "tournament"))
        tournament_ids = {tournament_id for _, tournament_id in chosen}
        if len(tournament_ids) > 1:
            messages.error(request, "A challenge's tasks all come from one tournament.")
        if len(tournament_ids) != 1:
            return None
        request.session[picking.CHOSEN] = ",".join(str(task_id) for task_id, _ in chosen)
        return redirect(url_of(HumanChallenge, "add", tournament=tournament_ids.pop(), chosen=1))

    @admin.action(description="Copy to new drafts")
    def copy(self, request: HttpRequest, tasks: QuerySet[Task]) -> None:
        if tasks.count() > _COPIED_AT_ONCE:
            messages.error(request, f"Copy at most {_COPIED_AT_ONCE} tasks at a time.")
        else:
            apply_to_each(request, tasks.defer(None), publishing.copy_to_draft, "Copied")

    @admin.action(description="Export as JSON")
    def export(self, request: HttpRequest, tasks: QuerySet[Task]) -> HttpResponseBase:
        return stream(request, exporting.export_chunks(tasks), "application/json", "tasks.json")

    @admin.action(description="Delete")
    def delete(self, request: HttpRequest, tasks: QuerySet[Task]) -> HttpResponseBase | None:
        question = f"Delete {cells.counted(tasks.count(), 'task')}?"
        text = "This cannot be undone. Tasks that a challenge or a game uses are skipped."
        if page := ask_first(request, question, text, "Delete"):
            return page
        apply_to_each(request, tasks, publishing.delete, "Deleted")
        return None

    @admin.display(description="task", ordering="name")
    def pictured_name(self, task: Task) -> str:
        return format_html('<span class="pictured">{}{}</span>', thumbnail(task), task.name)

    @admin.display(description="state", ordering="state")
    def status(self, task: Task) -> str:
        return _state_badge(task)

    @admin.display(description="games")
    def game_count(self, task: Any) -> str:
        return cells.link(f"{task.game_count:,}", url_of(Game, "changelist", task=task.pk))

    @admin.display(ordering="created")
    def added(self, task: Task) -> str | None:
        return cells.ago(task.created)


def thumbnail(task: Task) -> str:
    url = reverse("viewer:thumbnail", args=[task.pk])
    image = '<img class="thumbnail" src="{}?v={}" alt="" loading="lazy" width="72" height="54">'
    return format_html(image, url, task.fingerprint)


@extensions.list_links(Task, 90)
def task_list_links(request: HttpRequest) -> Iterator[Link]:
    yield Link("Upload tasks", url_of(Task, "upload"), primary=True)


@extensions.object_links(Task, 60)
def task_links(request: HttpRequest, task: Task) -> Iterator[Link]:
    if not task.is_published:
        yield Link("Edit as JSON", page_of(task, "json"))
    yield Link("Export", page_of(task, "export"))
    yield Link("Copy to a new draft", page_of(task, "copy"), post=True)
    if not task.is_published:
        question = f"Publish this task? {_FOR_GOOD}"
        yield Link("Publish", page_of(task, "publish"), post=True, confirm=question)


@extensions.object_panel(Task, 5)
def draft_findings(request: HttpRequest, task: Task) -> Panel | None:
    if task.is_published:
        return None
    try:
        context = {"warnings": drafting.parse_draft(task.document, task.tournament).warnings}
    except ValidationError as error:
        context = {"problems": error.messages}  # type: ignore[dict-item]
    return Panel("", "admin/tasks/task/findings.html", context)


@extensions.object_panel(Task, 60)
def about(request: HttpRequest, task: Task) -> Panel:
    definition = task.definition
    context = {
        "task": task,
        "definition": definition,
        "state": _state_badge(task),
        "engine": ENGINES[task.engine].title,
        "tournament": cells.link_to(task.tournament),
        "identifier": cells.copyable(task.pk),
        "challenges": [cells.link_to(challenge) for challenge in task.challenges.all()],
        "games": cells.link(f"{task.games.count():,}", url_of(Game, "changelist", task=task.pk)),
        "turns": [
            (role.name, seconds)
            for role in task.tournament.roles.all()
            if (seconds := definition.turn_seconds(str(role.pk)))
        ],
    }
    return Panel("About", "admin/tasks/task/about.html", context)


@extensions.home_step(20)
def task_step(request: HttpRequest) -> Step:
    tasks = reachable(request, Task.objects.order_by())
    by_state = dict(tasks.values_list("state").annotate(Count("state")))
    published, drafts = by_state.get(TaskState.PUBLISHED, 0), by_state.get(TaskState.DRAFT, 0)
    status = f"{published:,} published" + (f", {cells.counted(drafts, 'draft')}" if drafts else "")
    return Step(
        "Tasks",
        "Upload them or build them by hand, then publish.",
        url_of(Task, "changelist"),
        status if by_state else "None yet",
        done=published > 0,
        action=Link("Upload tasks", url_of(Task, "upload")),
    )


def _state_badge(task: Task) -> str:
    return cells.badge(task.state, "good" if task.is_published else "warn")
