"""The thread that does owed work when there is no broker."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from tournaments import owed

logger = logging.getLogger(__name__)


@contextmanager
def sweeping() -> Iterator[None]:
    if settings.REDIS_URL:
        yield
        return
    stop = threading.Event()
    thread = threading.Thread(target=_sweep_until, args=(stop,), name="sweeper", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        owed.wake.set()
        thread.join(timeout=5)


def _sweep_until(stop: threading.Event) -> None:
    chores_due = 0.0
    while not stop.is_set():
        owed.wake.clear()
        try:
            if time.monotonic() >= chores_due:
                chores_due = time.monotonic() + settings.SWEEP_SECONDS
                owed.do_chores()
            owed.run_due()
        except Exception:
            logger.exception("The sweep failed, and will be tried again")
            connection.close()
        owed.wake.wait(settings.SWEEP_SECONDS)
    connection.close()
