"""Counts for list columns, made only for the rows on the page."""

from dataclasses import dataclass
from typing import Any

from django.contrib.admin.views.main import ChangeList
from django.db.models import Count, QuerySet
from django.http import HttpRequest


@dataclass(frozen=True)
class PageCounts:
    """How many of `rows` point to each listed row by the relation `path`."""

    rows: QuerySet[Any]
    path: str

    def of(self, listed: list[Any]) -> dict[Any, int]:
        pointing = self.rows.filter(**{f"{self.path}__in": [row.pk for row in listed]})
        return dict(pointing.order_by().values_list(self.path).annotate(Count(self.path)))


class CountingList(ChangeList):
    """Gives each listed row the attributes that its admin's `page_counts` names."""

    def get_ordering(self, request: HttpRequest, queryset: QuerySet[Any]) -> list[Any]:
        ordering = super().get_ordering(request, queryset)
        # Microseconds leave no ties to break, and the tie-break would keep indexes from being used.
        return ["-created"] if ordering == ["-created", "-pk"] else ordering

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        for name, counts in self.model_admin.page_counts.items():  # type: ignore[attr-defined]
            found = counts.of(list(self.result_list))
            for row in self.result_list:
                setattr(row, name, found.get(row.pk, 0))
