"""Model admins in which any staff user works with their own teams' objects, and no others."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.options import BaseModelAdmin, IncorrectLookupParameters
from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet, URLField
from django.forms import ModelChoiceField
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.text import capfirst
from django.views.decorators.http import require_POST

from tournaments.console import extensions, routes
from tournaments.console.counting import CountingList, PageCounts
from tournaments.console.extensions import Link, Place
from tournaments.console.fields import choose_the_only
from tournaments.console.filters import RelatedFilter
from tournaments.console.pages import page_of, trail_to, url_of
from tournaments.console.reach import reachable

admin.FieldListFilter.register(lambda field: field.remote_field, RelatedFilter, take_priority=True)


class _Scoped(BaseModelAdmin[Any]):
    """Rows come only from `get_queryset`, so being staff is the only permission there is."""

    view_on_site: Any = False
    formfield_overrides = {URLField: {"assume_scheme": "https"}}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return reachable(request, super().get_queryset(request))

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if isinstance(field, ModelChoiceField):
            field.queryset = self.choices_for(request, db_field.name, field.queryset)
            # The pop-up buttons beside a choice lead away from the task in hand.
            field.widget = getattr(field.widget, "widget", field.widget)
            field.widget.choices = field.choices
            if field.required and db_field.many_to_one and request.path.endswith("/add/"):
                choose_the_only(field)
        return field

    def choices_for(self, request: HttpRequest, field_name: str, rows: Any) -> QuerySet[Any]:
        return reachable(request, rows)

    def has_module_permission(self, request: Any) -> bool:
        return bool(request.user.is_active and request.user.is_staff)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)


class _Framed(admin.ModelAdmin[Any]):
    """The menu entry, buttons, panels and extra pages around the stock list and form."""

    # Where the list goes in the menu; None leaves it out.
    menu: Place | None = None
    # A sentence under the list's title.
    description = ""
    # Models that are never deleted by themselves, but go when one of these rows does.
    deletes_along: Sequence[type[Model]] = ()
    page_counts: Mapping[str, PageCounts] = {}

    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def get_urls(self) -> list[URLPattern]:
        return [*self.pages(), *routes.added_object_pages(self), *super().get_urls()]

    def pages(self) -> list[URLPattern]:
        """Override to add pages, made with `page`, `object_page` and `object_button`."""
        return []

    def page(self, name: str, view: Callable[..., HttpResponseBase], route: str = "") -> URLPattern:
        """`view(request)`, for staff, at `url_of(Model, name)`."""
        return path(
            route or f"{name.replace('_', '-')}/",
            self.admin_site.admin_view(view),
            name=f"{self.opts.app_label}_{self.opts.model_name}_{name}",
        )

    def object_page(self, name: str, view: Callable[..., HttpResponseBase]) -> URLPattern:
        """`view(request, object)` at `page_of(object, name)`. Another team's object is a 404."""
        return self.page(name, self._given_object(view), _object_route(name))

    def object_button(self, name: str, change: Callable[[HttpRequest, Any], Any]) -> URLPattern:
        """Like `object_page`, for a `Link(post=True)`.

        `change` gives a response, or None to go back to the object's page, where a refusal shows.
        """

        def press(request: HttpRequest, row: Any) -> Any:
            back = page_of(row)
            try:
                return change(request, row) or redirect(back)
            except ValidationError as refusal:
                messages.error(request, " ".join(refusal.messages))
                return redirect(back)

        return self.page(name, require_POST(self._given_object(press)), _object_route(name))

    def get_action_choices(self, request: HttpRequest, default_choices: Any = None) -> Any:
        return super().get_action_choices(request, [("", "Choose an action")])

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[CountingList]:
        return CountingList

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        if "%00" in request.GET.urlencode():
            raise IncorrectLookupParameters("PostgreSQL cannot compare text that holds NUL.")
        return super().get_changelist_instance(request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        links = extensions.links_for_list(request, self.model)
        if self.has_add_permission(request):
            is_main = not any(link.primary for link in links)
            links.append(Link(f"Add {self.opts.verbose_name}", url_of(self.model, "add"), is_main))
        context = {
            "title": capfirst(self.opts.verbose_name_plural),
            "lead": self.description,
            "links": links,
        }
        return super().changelist_view(request, context | (extra_context or {}))

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context |= {"trail": trail_to(self.model), "subtitle": None}
        if not kwargs.get("add"):
            # A form that was refused has left its changes on the object that it was given.
            row = kwargs["obj"]
            if request.method == "POST":
                row = self.get_object(request, str(row.pk))
            context["title"] = str(row)
            context["links"] = extensions.links_for_object(request, row)
            context["panels"], context["later_panels"] = extensions.panels_for_object(request, row)
        return super().render_change_form(request, context, *args, **kwargs)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        rows, counts, forbidden, protected = super().get_deleted_objects(objs, request)
        allowed = {model._meta.verbose_name for model in self.deletes_along}
        return rows, counts, forbidden - allowed, protected

    def message_user(self, request: HttpRequest, message: Any, *args: Any, **kwargs: Any) -> None:
        # Django's own words add a link to the page that is already open, and say how to use it.
        if "_continue" in request.POST and messages.SUCCESS in args:
            message = "Saved."
        super().message_user(request, message, *args, **kwargs)

    def _given_object(self, view: Callable[..., Any]) -> Callable[..., Any]:
        def find_and_show(request: HttpRequest, object_id: str) -> Any:
            row = self.get_object(request, object_id)
            if row is None or not self.has_view_permission(request, row):
                raise Http404(f"No such {self.opts.verbose_name}.")
            return view(request, row)

        return find_and_show


class TeamAdmin(_Scoped, _Framed):
    """The base of every model admin. The model needs `team_paths`."""


class ReadOnlyTeamAdmin(TeamAdmin):
    """Rows change only through actions and buttons."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class SuperuserAdmin(TeamAdmin):
    def has_module_permission(self, request: Any) -> bool:
        return bool(request.user.is_active and request.user.is_superuser)


class TeamTabularInline(_Scoped, admin.TabularInline[Any, Any]):
    extra = 0


class TeamStackedInline(_Scoped, admin.StackedInline[Any, Any]):
    extra = 0


def _object_route(name: str) -> str:
    return f"<str:object_id>/{name.replace('_', '-')}/"
