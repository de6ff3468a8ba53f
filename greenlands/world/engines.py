"""The engines that a task can name."""

from typing import Any

from greenlands.world.blocks.engine import BlockEngine
from greenlands.world.doom.engine import DoomEngine
from greenlands.world.engine import Engine
from greenlands.world.task import TaskDefinition

ENGINES: dict[str, Engine[Any]] = {engine.name: engine for engine in (BlockEngine(), DoomEngine())}


def engine_of(task: TaskDefinition) -> Engine[Any]:
    return ENGINES[task.engine]
