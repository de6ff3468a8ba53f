"""Who is waiting for a game, on the home page."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Count, Min
from django.http import HttpRequest
from django.utils import timezone

from games.live import lease
from games.live.models import Visit
from tasks.models import Challenge
from tournaments.console import cells, extensions
from tournaments.console.extensions import Alert
from tournaments.console.pages import page_of
from tournaments.console.reach import reachable

_LONG_WAIT = timedelta(minutes=1)


@extensions.home_warning
def people_waiting(request: HttpRequest) -> Iterator[Alert]:
    visits = reachable(request, Visit.objects.waiting()).order_by().values_list("challenge")
    waiting = list(visits.annotate(Count("pk"), Min("created")))
    challenges = Challenge.objects.in_bulk([challenge_id for challenge_id, _, _ in waiting])
    is_hosted = not waiting or lease.is_held()
    for challenge_id, count, since in waiting:
        challenge = challenges[challenge_id]
        text = f"{cells.counted(count, 'person is', 'people are')} waiting in {challenge}"
        if not is_hosted:
            yield Alert(
                f"{text}, and no server is hosting games.", page_of(challenge), serious=True
            )
        else:
            yield Alert(f"{text}.", page_of(challenge), serious=timezone.now() - since > _LONG_WAIT)
