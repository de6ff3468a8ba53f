"""Group commits: the events of every room go to the log together, one batch at a time."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from uuid import UUID

from django.db import transaction

from games import log
from games.live import lease
from games.live.database import DatabaseThread

logger = logging.getLogger(__name__)

# How long events that nobody waits for may gather.
GATHER_SECONDS = 0.1
MAX_REST_SECONDS = 0.02
RETRY_SECONDS = 0.5
MAX_BACKLOG = 100_000


@dataclass
class Batch:
    bodies: list[bytes] = field(default_factory=list)
    changes: list[Callable[[], object]] = field(default_factory=list)
    callbacks: list[Callable[[], object]] = field(default_factory=list)


class Journal:
    """`on_rejected` hears of a game whose events the log refused, before any callback runs."""

    def __init__(self, holder: str, on_rejected: Callable[[UUID], None]) -> None:
        self._holder = holder
        self._on_rejected = on_rejected
        self._thread = DatabaseThread("journal")
        self._batch = Batch()
        self._due = asyncio.Event()
        self._gathering: asyncio.TimerHandle | None = None
        self._failing = False

    @property
    def stalled(self) -> bool:
        return self._failing or self.overfull

    @property
    def overfull(self) -> bool:
        return len(self._batch.bodies) > MAX_BACKLOG

    def add(self, bodies: Iterable[bytes]) -> None:
        self._batch.bodies.extend(bodies)
        if self._gathering is None:
            self._gathering = asyncio.get_running_loop().call_later(GATHER_SECONDS, self._due.set)

    def also(self, change: Callable[[], object]) -> None:
        """Make another change in the transaction that stores the events added last."""
        self._batch.changes.append(change)
        self._due.set()

    def then(self, callback: Callable[[], object]) -> None:
        """Call back once everything added so far is stored. Callbacks keep their order."""
        self._batch.callbacks.append(callback)
        self._due.set()

    async def flush(self) -> None:
        stored = asyncio.Event()
        self.then(stored.set)
        await stored.wait()

    async def run(self) -> None:
        """Raises LeaseLost. Any other failure is tried again, for as long as it takes."""
        loop = asyncio.get_running_loop()
        try:
            while True:
                await self._due.wait()
                began = loop.time()
                await self._write(self._take_batch())
                # SQLite has one writer, and the others get their turn only while we rest.
                await asyncio.sleep(min(loop.time() - began, MAX_REST_SECONDS))
        finally:
            self._thread.close()

    def _take_batch(self) -> Batch:
        batch, self._batch = self._batch, Batch()
        self._due.clear()
        if self._gathering is not None:
            self._gathering.cancel()
            self._gathering = None
        return batch

    async def _write(self, batch: Batch) -> None:
        if batch.bodies or batch.changes:
            receipt = await self._store_patiently(batch)
            for game_id in {rejection.game_id for rejection in receipt.rejected}:
                if game_id is not None:
                    self._on_rejected(game_id)
        for callback in batch.callbacks:
            try:
                callback()
            except Exception:
                logger.exception("A room failed to pass on what was stored")

    async def _store_patiently(self, batch: Batch) -> log.Receipt:
        while True:
            try:
                receipt = await self._thread.call(self._store, batch)
            except lease.LeaseLost:
                raise
            except Exception as error:
                if not self._failing:
                    logger.error("Live games are paused, as events cannot be stored: %r", error)
                self._failing = True
                await asyncio.sleep(RETRY_SECONDS)
            else:
                if self._failing:
                    logger.warning("Events are being stored again, and live games go on")
                self._failing = False
                return receipt

    def _store(self, batch: Batch) -> log.Receipt:
        with transaction.atomic():
            lease.insist(self._holder)
            receipt = log.append(batch.bodies, origin="live", hosted=True)
            for change in batch.changes:
                change()
        return receipt
