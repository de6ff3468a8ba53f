"""Pages of our own inside the admin."""

from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.text import capfirst

from tournaments.console.extensions import Link


def render_page(
    request: HttpRequest,
    template: str,
    title: str,
    *,
    under: Model | type[Model] | None = None,
    **context: Any,
) -> TemplateResponse:
    """`under` is the object, or the model, whose page this one is reached from."""
    page = {"title": title, "trail": trail_to(under)}
    return TemplateResponse(request, template, admin.site.each_context(request) | page | context)


def trail_to(place: Model | type[Model] | None) -> list[Link]:
    if place is None:
        return []
    model = _registered_model(place) if isinstance(place, Model) else place
    trail = [Link(str(capfirst(model._meta.verbose_name_plural)), url_of(model, "changelist"))]
    if isinstance(place, Model):
        trail.append(Link(str(place), page_of(place)))
    return trail


def url_of(model: Model | type[Model], view: str, *arguments: object, **query: object) -> str:
    """The address of one of a model's admin views."""
    options = model._meta
    url = reverse(f"admin:{options.app_label}_{options.model_name}_{view}", args=arguments)
    return f"{url}?{urlencode(query, doseq=True)}" if query else url  # type: ignore[arg-type]


def page_of(row: Model, view: str = "change", **query: object) -> str:
    """The address of an object's page. A challenge's is that of its kind."""
    return url_of(_registered_model(row), view, row.pk, **query)


def _registered_model(row: Model) -> type[Model]:
    proxies = type(row).__subclasses__()
    kind = getattr(row, "type", None)
    return next((each for each in proxies if kind and getattr(each, "TYPE", "") == kind), type(row))
