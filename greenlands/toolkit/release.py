"""Read a released dataset. This needs pyarrow, which the extra `data` installs."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import pyarrow.parquet

from greenlands.toolkit.manifest import FORMAT_VERSION, MANIFEST, Manifest, damage
from greenlands.world.events import CompletionType, Event
from greenlands.world.replay import host_events, replay
from greenlands.world.roles import Role
from greenlands.world.scores import SCORER_VERSION, Result, score
from greenlands.world.state import GameState
from greenlands.world.task import TaskDefinition
from greenlands.world.taskfile import load_task
from greenlands.world.turns import Turn, turns_of

TABLES = ("games", "turns", "events", "votes")
TASKS_FILE = "tasks.jsonl"
ROLES_FILE = "roles.json"


class UnreadableRelease(ValueError):
    pass


@dataclass(frozen=True)
class ReleasedGame:
    # Its row of `games.parquet`.
    row: dict[str, Any]
    task: TaskDefinition
    roles: list[Role]
    # The host's events, in order. An agent's requests are only in `events.parquet`.
    events: list[Event]

    @property
    def id(self) -> str:
        return str(self.row["game_id"])

    def replay(self) -> GameState:
        ending = self.row["completion_type"]
        state = replay(self.task, self.roles, self.events)
        # The plugin can report an ending for which it sent no event.
        state.completion_type = state.completion_type or (ending and CompletionType(ending))
        return state

    def turns(self) -> Iterator[Turn]:
        return turns_of(self.task, self.roles, self.events)


@dataclass(frozen=True)
class Example:
    """One turn, as something to learn from."""

    game_id: str
    turn: int
    role: str
    # Who said what before the turn, and during it.
    dialogue: list[tuple[str, str]]
    said: list[str]
    # The engine's view for that role. In the block world, `.blocks` has rows of x, y, z, material.
    world_before: Any
    # In the block world, rows of x, y, z, the material before and the material after.
    changes: list[Any]
    target_reached: bool | None


class Release:
    """Games are read one at a time, so a release need not fit in memory."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        try:
            self.manifest = msgspec.json.decode(
                (self.folder / MANIFEST).read_bytes(), type=Manifest
            )
        except FileNotFoundError as error:
            raise UnreadableRelease(f"{folder} has no {MANIFEST}.") from error
        except (OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UnreadableRelease(f"{MANIFEST} cannot be read: {error}") from error
        if self.manifest.format_version > FORMAT_VERSION:
            raise UnreadableRelease("A newer Greenlands made this release. Upgrade to read it.")

    @functools.cached_property
    def roles(self) -> list[Role]:
        return msgspec.json.decode((self.folder / ROLES_FILE).read_bytes(), type=list[Role])

    def task(self, task_id: str) -> TaskDefinition:
        with (self.folder / TASKS_FILE).open("rb") as file:
            file.seek(self._task_offsets[task_id])
            return load_task(msgspec.json.decode(file.readline()))

    def rows(self, table: str) -> Iterator[dict[str, Any]]:
        """The rows of `games`, `turns`, `events` or `votes`."""
        with pyarrow.parquet.ParquetFile(self.folder / f"{table}.parquet") as file:
            # A datetime cannot hold nanoseconds; an event's `body` has them.
            for batch in file.iter_batches(batch_size=2_000, use_threads=False):
                yield from _to_microseconds(batch).to_pylist()

    def games(self) -> Iterator[ReleasedGame]:
        events = self.rows("events")
        task = functools.lru_cache(maxsize=8)(self.task)
        for row in self.rows("games"):
            bodies = [event["body"] for event in itertools.islice(events, row["events"])]
            yield ReleasedGame(row, task(row["task_id"]), self.roles, list(host_events(bodies)))

    def examples(self) -> Iterator[Example]:
        """(dialogue so far, world before, changes made) for every turn of every game."""
        names: dict[str | None, str] = {role.id: role.name for role in self.roles}
        for game in self.games():
            for turn in game.turns():
                yield Example(
                    game_id=game.id,
                    turn=turn.number,
                    role=names.get(turn.role_id, ""),
                    dialogue=[
                        (names.get(said.role_id, ""), said.message) for said in turn.dialogue
                    ],
                    said=[line.message for line in turn.said],
                    world_before=turn.world_before,
                    changes=turn.changes,
                    target_reached=game.row["target_reached"],
                )

    def problems(self, progress: Callable[[int, int], object] | None = None) -> Iterator[str]:
        """Check every file's checksum, then replay every game. A sound release yields nothing."""
        if damaged := damage(self.folder, self.manifest):
            yield from damaged
            return
        counts = Counter({table: sum(1 for _ in self.rows(table)) for table in TABLES})
        counts["tasks"] = len(self._task_offsets)
        for name, count in counts.items():
            if count != self.manifest.counts.get(name):
                yield f"There are {count} {name}, not the {self.manifest.counts.get(name)} listed."
        for done, game in enumerate(self.games(), start=1):
            if progress is not None:
                progress(done, counts["games"])
            state = game.replay()
            if state.world.outcome() != msgspec.json.decode(game.row["final_world"]):
                yield f"Game {game.id} does not replay to its final world."
            elif self.manifest.scorer_version == SCORER_VERSION:
                stated = Result(msgspec.json.decode(game.row["scores"]), game.row["target_reached"])
                if score(state, self.manifest.switched_on) != stated:
                    yield f"Game {game.id} does not replay to its scores."

    @functools.cached_property
    def _task_offsets(self) -> dict[str, int]:
        offsets, offset = {}, 0
        with (self.folder / TASKS_FILE).open("rb") as file:
            for line in file:
                offsets[msgspec.json.decode(line, type=_Identified).id] = offset
                offset += len(line)
        return offsets


class _Identified(msgspec.Struct):
    id: str


def _to_microseconds(batch: Any) -> Any:
    coarse = pyarrow.timestamp("us", "UTC")
    fields = [
        field.with_type(coarse) if pyarrow.types.is_timestamp(field.type) else field
        for field in batch.schema
    ]
    return batch.cast(pyarrow.schema(fields), safe=False)
