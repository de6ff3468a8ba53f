"""Owed work, kept as rows so that a lost message or a killed worker costs only time.

A job is recorded in the transaction that causes it. On commit a Celery message starts it or, with
no broker, the sweeper thread is woken. The sweep picks up whatever that misses. Handlers must be
safe to run twice.
"""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from greenlands.celery import app
from tournaments.models import Job, Team

logger = logging.getLogger(__name__)

MAX_BACK_OFF_SECONDS = 300

wake = threading.Event()


class GiveUp(Exception):
    """Raised by a handler when trying again cannot help. Its message is shown to staff."""


class TakenOver(Exception):
    """The job's lease ran out and another run has it."""


class Run:
    """What a handler is given."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.key = job.key
        self.arguments: dict[str, Any] = job.arguments
        self._reported = 0.0

    def progress(self, done: int, total: int | None = None) -> None:
        """Show progress and keep the lease. Call it often, and outside transactions."""
        if time.monotonic() - self._reported < 0.5 and done != total:
            return
        self._reported = time.monotonic()
        if not _held(self.job).update(done=done, total=total, leased_until=_lease_end()):
            raise TakenOver(str(self.job))


# A handler's return value is kept as the job's result, and must be JSON.
Handler = Callable[[Run], Any]
Chore = Callable[[], None]

_handlers: dict[str, Handler] = {}
_chores: list[Chore] = []


def handler(kind: str) -> Callable[[Handler], Handler]:
    def register(function: Handler) -> Handler:
        _handlers[kind] = function
        return function

    return register


def chore(function: Chore) -> Chore:
    """Have every sweep call a function, which looks for work that nobody has recorded."""
    _chores.append(function)
    return function


def owe(kind: str, *keys: object, team: Team | None = None) -> None:
    """Record work. Asking again before it has run, or while it runs, costs one more run at most."""
    owe_for_teams(kind, {str(key): team.pk if team else None for key in keys})


def owe_for_teams(kind: str, team_ids_by_key: dict[str, Any]) -> None:
    jobs = [
        Job(kind=kind, key=key, team_id=team_id, request=uuid.uuid4())
        for key, team_id in sorted(team_ids_by_key.items())
    ]
    if not jobs:
        return
    Job.objects.bulk_create(
        jobs,
        batch_size=500,
        update_conflicts=True,
        unique_fields=["kind", "key"],
        update_fields=["request", "state", "due", "updated"],
    )
    transaction.on_commit(lambda: _start(kind, team_ids_by_key))


def start_action(
    kind: str, title: str, *, team: Team | None, user: User | None, **arguments: Any
) -> Job:
    """Record a long action that a person asked for, and whose progress and result they can see."""
    job = Job.objects.create(
        kind=kind,
        key=str(uuid.uuid4()),
        request=uuid.uuid4(),
        title=title[:300],
        team=team,
        requested_by=user,
        arguments=arguments,
    )
    transaction.on_commit(lambda: _start(kind, [job.key]))
    return job


def retry(jobs: QuerySet[Job]) -> int:
    """Make failed and backed-off jobs due now."""
    transaction.on_commit(wake.set)
    unfinished = jobs.exclude(state=Job.State.DONE)
    return unfinished.update(state=Job.State.OWED, due=timezone.now())


def due() -> QuerySet[Job]:
    now = timezone.now()
    unheld = Q(leased_until=None) | Q(leased_until__lte=now)
    return Job.objects.filter(unheld, state=Job.State.OWED, due__lte=now).order_by("due")


def run(kind: str, key: str) -> bool:
    """Do one job, if it is due and nobody else has it. True if it was done."""
    runner = uuid.uuid4()
    claim = due().filter(kind=kind, key=key)
    if not claim.update(runner=runner, leased_until=_lease_end(), attempts=F("attempts") + 1):
        return False
    job = Job.objects.filter(kind=kind, key=key, runner=runner).first()
    if job is None:
        return False
    try:
        result = _handlers[kind](Run(job))
    except TakenOver:
        return False
    except GiveUp as error:
        _let_go(job, state=Job.State.FAILED, last_error=str(error))
        return False
    except Exception as error:
        logger.exception("Job %s failed, and will be tried again", job)
        delay = timedelta(seconds=min(2 ** min(job.attempts - 1, 20), MAX_BACK_OFF_SECONDS))
        message = f"{type(error).__name__}: {error}".replace("\x00", "")
        _let_go(job, due=timezone.now() + delay, last_error=message[:2000])
        return False
    _finish(job, result)
    return True


def run_due() -> int:
    """Do everything that is due, here and now. Gives the number of jobs done."""
    done = 0
    while batch := list(due().values_list("kind", "key")[:500]):
        done_now = sum(run(kind, key) for kind, key in batch)
        if not done_now:
            break
        done += done_now
    return done


def do_chores() -> None:
    for function in _chores:
        try:
            function()
        except Exception:
            logger.exception("The chore %s failed", function.__name__)


def send(kind: str, keys: Iterable[str]) -> None:
    """Tell the workers. If the broker is down, a later sweep tells them again."""
    try:
        for key in keys:
            app.send_task("owed.run", (kind, key), retry=False)
    except Exception as error:
        logger.warning("The broker did not take a message (%s)", type(error).__name__)


def _start(kind: str, keys: Iterable[str]) -> None:
    if settings.REDIS_URL:
        send(kind, keys)
    else:
        wake.set()


def _finish(job: Job, result: Any) -> None:
    unchanged = _held(job).filter(request=job.request)
    with transaction.atomic():
        if job.title:
            finished = unchanged.update(
                state=Job.State.DONE, result=result, last_error="", leased_until=None
            )
        else:
            finished = len(unchanged.select_for_update()) and unchanged.delete()[0]
    if not finished:
        _let_go(job, attempts=0, last_error="")
        _start(job.kind, [job.key])


def _let_go(job: Job, **changes: Any) -> None:
    _held(job).update(runner=None, leased_until=None, updated=timezone.now(), **changes)


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, runner=job.runner)


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)
