"""Tasks as the JSON that imports."""

from collections.abc import Iterator

import msgspec
from django.db.models import QuerySet

from greenlands.world.taskfile import dump_task
from tasks.models import Task


def export_chunks(tasks: QuerySet[Task]) -> Iterator[bytes]:
    """A JSON list, one task at a time."""
    yield b"["
    separator = b"\n"
    for task in tasks.defer(None).iterator(chunk_size=100):
        yield separator + msgspec.json.format(msgspec.json.encode(dump_task(task.definition)))
        separator = b",\n"
    yield b"\n]\n"
