"""The block world as one seat sees it. +x is east, +y is up and +z is south."""

from dataclasses import dataclass, field

from greenlands.world.blocks.ground import MAX_HEIGHT
from greenlands.world.blocks.materials import AIR
from greenlands.world.blocks.view import PlayerView
from greenlands.world.geometry import Cell, Location, Region


@dataclass(frozen=True)
class Goal:
    """The finished world, and by role id whatever the task asks of the players."""

    blocks: dict[Cell, int]
    inventories: dict[str, dict[int, int]] = field(default_factory=dict)
    held: dict[str, int] = field(default_factory=dict)
    locations: dict[str, Location] = field(default_factory=dict)


@dataclass(frozen=True)
class Scene:
    # The material of each cell that differs from the flat ground. Air marks a hole in it.
    blocks: dict[Cell, int]
    # The material at each height from y = 0 up.
    ground: tuple[int, ...]
    build_zone: Region | None
    movement_region: Region | None
    # By role id: the agent itself, and those whom it can see.
    players: dict[str, PlayerView]
    palette: tuple[int, ...]
    # None where blocks are unlimited.
    inventory: dict[int, int] | None
    # None unless the role may see it.
    target: Goal | None

    def at(self, cell: Cell) -> int:
        return self.blocks.get(cell, self.ground_at(cell))

    def ground_at(self, cell: Cell) -> int:
        return self.ground[cell[1]] if 0 <= cell[1] < len(self.ground) else AIR

    def can_build_at(self, cell: Cell) -> bool:
        if self.build_zone is not None:
            return self.build_zone.holds(cell)
        x, y, z = cell
        within_reach = self.movement_region is None or self.movement_region.spans(x, z)
        return within_reach and len(self.ground) <= y <= MAX_HEIGHT

    def differences(self) -> dict[Cell, int]:
        """What the target has in each cell where the world has something else."""
        if self.target is None:
            return {}
        cells = self.blocks.keys() | self.target.blocks.keys()
        wanted = {cell: self.target.blocks.get(cell, self.ground_at(cell)) for cell in cells}
        return {cell: wanted[cell] for cell in sorted(cells) if wanted[cell] != self.at(cell)}
