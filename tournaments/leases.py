"""Take, renew and give up a lease, by the database's clock so that machines need not agree."""

from datetime import timedelta

from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone

from tournaments.models import Lease


def take(name: str, holder: str, seconds: float) -> bool:
    """Take a free lease, or renew one's own. False if another holds it."""
    Lease.objects.bulk_create(
        [Lease(name=name, holder=holder, expires=timezone.now())], ignore_conflicts=True
    )
    free_or_ours = Lease.objects.filter(Q(holder=holder) | Q(expires__lte=Now()), name=name)
    return free_or_ours.update(holder=holder, expires=Now() + timedelta(seconds=seconds)) == 1


def release(name: str, holder: str) -> None:
    Lease.objects.filter(name=name, holder=holder).delete()
