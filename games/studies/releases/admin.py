"""Make a release from a challenge's page, and download it."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern

from games.studies.models import Release
from games.studies.releases import making
from tasks.models import Challenge
from tournaments import blobs
from tournaments.console import cells, columns, extensions, routes
from tournaments.console.extensions import Link, Section
from tournaments.console.pages import file_name, form_page, page_of, url_of
from tournaments.console.reach import actor_of
from tournaments.console.scoped import ReadOnlyTeamAdmin
from tournaments.models import Job
from tournaments.streaming import stream


class ReleaseForm(forms.Form):
    licence = forms.CharField(
        max_length=300,
        required=False,
        help_text="A name or an address, such as CC-BY-4.0. It goes in the data card.",
    )


@admin.register(Release)
class ReleaseAdmin(ReadOnlyTeamAdmin):
    menu = (Section.RESULTS, 40)
    description = "Datasets that are fit to publish. Make one from a challenge's page."
    list_display = ["__str__", "holds", "requested_by", "where"]
    list_select_related = ["challenge", "requested_by"]
    fields = ["of", "created", "asker", "holds", "where", "manifest_sha256"]

    of = columns.related("challenge", "challenge")
    asker = columns.account("requested by", "requested_by")

    def pages(self) -> list[URLPattern]:
        return [self.object_page("download", self.download)]

    def download(self, request: HttpRequest, release: Release) -> HttpResponseBase:
        if not release.blob_name or not blobs.exists(blobs.CHALLENGEDATA, release.blob_name):
            raise Http404("This release is not kept on the server.")
        chunks = blobs.read_chunks(blobs.CHALLENGEDATA, release.blob_name)
        name = file_name(f"{release.challenge} {release.created:%Y-%m-%d}", "zip")
        return stream(request, chunks, "application/zip", name)

    @admin.display()
    def holds(self, release: Release) -> str:
        kinds = ("game", "turn", "event", "vote")
        return ", ".join(cells.counted(release.counts.get(f"{kind}s", 0), kind) for kind in kinds)

    @admin.display()
    def where(self, release: Release) -> str:
        if release.blob_name:
            return cells.link("Download zip", page_of(release, "download"))
        return release.folder or "No longer kept"


@extensions.object_links(Challenge, order=80)
def release_link(request: HttpRequest, challenge: Challenge) -> Iterator[Link]:
    yield Link("Make a release", page_of(challenge, "release"))


@extensions.job_links(making.MAKE)
def download_link(job: Job) -> Iterator[Link]:
    yield Link("Download zip", url_of(Release, "download", job.pk), primary=True)


def ask(request: HttpRequest, challenge: Any) -> HttpResponseBase:
    form = ReleaseForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        job = making.start(challenge, actor_of(request).user, form.cleaned_data["licence"])
        return redirect(page_of(job))
    lead = (
        "Parquet tables of games, turns, events and votes, with the tasks, a data card and "
        "checksums. Excluded, practice and rehearsal games are left out, and ids and e-mail "
        "addresses are masked. Names typed in chat are not: read it before you publish."
    )
    return form_page(
        request, "Make a release", form, "Make the release", under=challenge, lead=lead
    )


routes.add_object_page(Challenge, "release", ask)
