"""Say what an action did, which rows it skipped, and why."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from django.contrib import messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import transaction
from django.db.models import Model
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from tournaments.console.cells import counted
from tournaments.console.pages import render_page

Row = TypeVar("Row", bound=Model)

_NAMES_SHOWN = 10


def apply_to_each(
    request: HttpRequest, rows: Iterable[Row], change: Callable[[Row], object], verb: str
) -> list[Row]:
    """Call `change` on each row, skipping those that it refuses. `verb` is like "Published"."""
    changed: list[Row] = []
    skipped: dict[str, list[object]] = {}
    for row in rows:
        try:
            with transaction.atomic():
                change(row)
        except ValidationError as refusal:
            skipped.setdefault(" ".join(refusal.messages), []).append(row)
        else:
            changed.append(row)
    if changed:
        options = changed[0]._meta
        what = counted(len(changed), str(options.verbose_name), str(options.verbose_name_plural))
        messages.success(request, f"{verb} {what}.")
        note_in_history(request, [row for row in changed if row.pk is not None], f"{verb}.")
    report_skipped(request, skipped)
    return changed


def report_skipped(request: HttpRequest, rows_by_reason: Mapping[str, Sequence[object]]) -> None:
    for reason, rows in rows_by_reason.items():
        if rows:
            context = {
                "reason": reason,
                "count": len(rows),
                "shown": rows[:_NAMES_SHOWN],
                "more": max(0, len(rows) - _NAMES_SHOWN),
            }
            messages.warning(request, render_to_string("admin/console/skipped.html", context))


def ask_first(request: HttpRequest, question: str, text: str, verb: str) -> HttpResponse | None:
    """For an action that cannot be undone: a page that asks, or None once it is answered."""
    if "confirmed" in request.POST:
        return None
    repeated = [
        (name, value)
        for name, values in request.POST.lists()
        for value in values
        if name != "csrfmiddlewaretoken"
    ]
    template = "admin/console/ask_first.html"
    return render_page(request, template, question, text=text, verb=verb, repeated=repeated)


def note_in_history(request: Any, rows: Sequence[Model], what: str) -> None:
    if rows:
        LogEntry.objects.log_actions(request.user.pk, rows, CHANGE, what)


def show_refusal(form: BaseForm, refusal: ValidationError) -> None:
    """Put each message beside its field, or atop the form if it has no such field."""
    by_field = refusal.update_error_dict({})
    for name, errors in by_field.items():
        form.add_error(name if name in form.fields else NON_FIELD_ERRORS, ValidationError(errors))
