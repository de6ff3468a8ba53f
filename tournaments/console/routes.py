"""Admin pages that an app adds to another app's model, or to none."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpResponseBase
from django.urls import URLPattern, path

View = Callable[..., HttpResponseBase]

_pages: list[tuple[str, View, str]] = []
_object_pages: list[tuple[type[Model], str, View]] = []


def add_page(route: str, view: View, name: str) -> None:
    """`view(request, **route's parts)`, for staff, named `admin:NAME`. It scopes its own rows."""
    _pages.append((route, view, name))


def add_object_page(model: type[Model], name: str, view: View) -> None:
    """`view(request, object)` at `page_of(object, name)`, for a model and its proxies."""
    _object_pages.append((model, name, view))


def added_pages(site: admin.AdminSite) -> list[URLPattern]:
    return [path(route, site.admin_view(view), name=name) for route, view, name in _pages]


def added_object_pages(model_admin: Any) -> list[URLPattern]:
    return [
        model_admin.object_page(name, view)
        for model, name, view in _object_pages
        if issubclass(model_admin.model, model)
    ]
