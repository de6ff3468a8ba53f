"""The admin site: its menu and its home page."""

from dataclasses import dataclass
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, reverse
from django.utils.text import capfirst

from tournaments.console import extensions, routes
from tournaments.console.extensions import Section


@dataclass(frozen=True)
class MenuEntry:
    label: str
    url: str
    is_current: bool


class Console(admin.AdminSite):
    site_header = "Greenlands"
    site_title = "Greenlands"
    site_url = None
    empty_value_display = "\N{EN DASH}"

    def __init__(self, name: str = "admin") -> None:
        super().__init__(name)
        # It would go around the functions that delete things properly.
        self.disable_action("delete_selected")

    def get_urls(self) -> list[URLPattern | URLResolver]:
        # "View on site" would redirect any staff user to any object's address, join links included.
        stock = [url for url in super().get_urls() if getattr(url, "name", "") != "view_on_site"]
        return [*routes.added_pages(self), *stock]

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        return super().each_context(request) | {"menu": self._menu(request)}

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """The menu follows the work, not the apps."""
        return []

    def index(self, request: HttpRequest, extra_context: Any = None) -> TemplateResponse:
        steps = extensions.home_steps(request)
        context = self.each_context(request) | {
            "title": "Home",
            "warnings": extensions.home_warnings(request),
            "steps": steps,
            "next_step": next((step for step in steps if step.is_pending), None),
            "panels": extensions.home_panels(request),
        }
        return TemplateResponse(request, "admin/index.html", context)

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> Any:
        return redirect("admin:index")

    def _menu(self, request: HttpRequest) -> dict[str, list[MenuEntry]]:
        if not self.has_permission(request):
            return {}
        placed = extensions.menu_pages(request)
        for model, model_admin in self._registry.items():
            place = getattr(model_admin, "menu", None)
            if place is not None and model_admin.has_view_permission(request):
                options = model._meta
                url = reverse(f"admin:{options.app_label}_{options.model_name}_changelist")
                placed.append((place, str(capfirst(options.verbose_name_plural)), url))

        matching = [url for _, _, url in placed if request.path.startswith(url)]
        current = max(matching, key=len, default=None)
        sections: dict[str, list[MenuEntry]] = {section: [] for section in Section}
        for (section, _), label, url in sorted(placed):
            sections[section].append(MenuEntry(label, url, url == current))
        return {section: entries for section, entries in sections.items() if entries}
