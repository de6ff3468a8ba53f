"""The data folder, which holds the embedded database, the blobs and the secret key."""

import errno
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path


def _stored_secret(path: Path) -> str:
    if not path.exists():
        # Linking a finished file into place lets two first runs agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()


_named = os.environ.get("GREENLANDS_DATA_DIR")
DATA_DIR = Path(_named).expanduser().resolve() if _named else user_data_path("greenlands")

try:
    DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(DATA_DIR, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only, or another user's")
    SECRET_KEY = os.environ.get("GREENLANDS_SECRET_KEY") or _stored_secret(DATA_DIR / "secret-key")
except OSError as error:
    raise ImproperlyConfigured(
        f"The data folder {DATA_DIR} cannot be written ({error.strerror}). "
        "Set GREENLANDS_DATA_DIR to one that can."
    ) from error
