"""What long commands share."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

from tournaments import owed

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], doing: str, total: int | None = None) -> Iterable[Item]:
    """Shows a bar on a terminal, and nothing in a pipe or a log."""
    return tqdm(items, desc=doing, total=total, file=sys.stderr, disable=None, leave=False)


def do_now(kind: str, keys: Iterable[object], doing: str) -> None:
    """Do owed work in the command itself, since no server or worker may be running."""
    for key in with_progress(list(keys), doing):
        owed.run(kind, str(key))
