"""The long actions that the task pages start."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError

from tasks import publishing, uploads
from tasks.models import HumanChallenge, Task
from tournaments import owed
from tournaments.console import extensions
from tournaments.console.extensions import Link
from tournaments.console.pages import url_of
from tournaments.models import Job

PUBLISH = "tasks.publish_many"

owed.handler(uploads.PREVIEW)(uploads.preview)
owed.handler(uploads.IMPORT)(uploads.carry_out)
owed.chore(uploads.discard_old)


@owed.handler(PUBLISH)
def publish_many(run: owed.Run) -> dict[str, Any]:
    task_ids = run.arguments["task_ids"]
    skipped = []
    for done, task_id in enumerate(task_ids, start=1):
        task = Task.objects.brief().filter(pk=task_id).first()
        try:
            if task is None:
                skipped.append({"item": task_id, "reason": "It has been deleted."})
            else:
                publishing.publish(task)
        except ValidationError as refusal:
            skipped.append({"item": str(task), "reason": " ".join(refusal.messages)})
        run.progress(done, len(task_ids))
    published = len(task_ids) - len(skipped)
    return {"summary": f"Published {published:,} of {len(task_ids):,}.", "skipped": skipped}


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
