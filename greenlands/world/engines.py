"""The engines that a task can name."""

from typing import Any

from greenlands.world.blocks.engine import BlockEngine
from greenlands.world.engine import Engine
from greenlands.world.task import TaskDefinition

ENGINES: dict[str, Engine[Any]] = {engine.name: engine for engine in (BlockEngine(),)}


def engine_of(task: TaskDefinition) -> Engine[Any]:
    return ENGINES[task.engine]
