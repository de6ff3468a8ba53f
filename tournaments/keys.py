"""Make, recognise and revoke API keys."""

import hashlib
import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from tournaments.models import ApiKey

_LAST_USED_PRECISION = timedelta(minutes=5)


def issue(key: ApiKey) -> str:
    """Save a new key and give its secret, which cannot be had again."""
    secret = f"gl_{secrets.token_urlsafe(32)}"
    key.prefix = secret[:9]
    key.digest = _digest(secret)
    key.save()
    return secret


def recognise(secret: str) -> ApiKey | None:
    keys = ApiKey.objects.select_related("user")
    key = keys.filter(digest=_digest(secret), revoked=None).first()
    if key is None or (key.user is not None and not (key.user.is_active and key.user.is_staff)):
        return None
    now = timezone.now()
    if key.last_used is None or now - key.last_used > _LAST_USED_PRECISION:
        ApiKey.objects.filter(pk=key.pk).update(last_used=now)
    return key


def revoke(keys: QuerySet[ApiKey]) -> int:
    return keys.filter(revoked=None).update(revoked=timezone.now())


def _digest(secret: str) -> str:
    # A random 256-bit key needs no salt and no slow hash.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
