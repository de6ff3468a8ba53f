"""List columns and read-only fields that several admins have. Each gives a method for one."""

from typing import Any

from django.contrib import admin
from django.db.models import Model

from tournaments.console import cells
from tournaments.console.pages import url_of


def identifier() -> Any:
    @admin.display(description="id")
    def column(model_admin: Any, row: Model) -> str:
        return cells.copyable(row.pk)

    return column


def ago(label: str, field: str = "created") -> Any:
    @admin.display(description=label, ordering=field)
    def column(model_admin: Any, row: Model) -> str | None:
        return cells.ago(getattr(row, field))

    return column


def related(label: str, field: str) -> Any:
    """A link to the object's page. Django's own has none for a challenge."""

    @admin.display(description=label)
    def column(model_admin: Any, row: Model) -> str:
        return cells.link_to(getattr(row, field)) or cells.NOTHING

    return column


def account(label: str, field: str) -> Any:
    """A user's name. Django would link it to a page that only superusers can open."""

    @admin.display(description=label)
    def column(model_admin: Any, row: Model) -> str:
        return str(getattr(row, field) or cells.NOTHING)

    return column


def count(label: str, attribute: str, model: type[Model], lookup: str) -> Any:
    """One of the admin's `page_counts`, linked to the list of `model` that `lookup` filters."""

    @admin.display(description=label)
    def column(model_admin: Any, row: Model) -> str:
        listed = url_of(model, "changelist", **{lookup: row.pk})
        return cells.link(f"{getattr(row, attribute):,}", listed)

    return column
