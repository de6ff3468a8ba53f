"""Where the page of a finished upload leads."""

from collections.abc import Iterator

from tasks import uploads
from tasks.models import HumanChallenge, Task
from tournaments.console import extensions
from tournaments.console.extensions import Link
from tournaments.console.pages import url_of
from tournaments.models import Job


@extensions.job_links(uploads.PREVIEW)
def preview_links(job: Job) -> Iterator[Link]:
    yield Link("See the preview", url_of(Task, "preview", job.pk), primary=True)


@extensions.job_links(uploads.IMPORT)
def import_links(job: Job) -> Iterator[Link]:
    tournament_id = job.arguments["tournament_id"]
    tasks = url_of(Task, "changelist", tournament__id__exact=tournament_id)
    yield Link("See the tasks", tasks, primary=True)
    if job.arguments["publish"]:
        yield Link("Make a challenge", url_of(HumanChallenge, "add", tournament=tournament_id))
