"""The squares that instructions count in: from the edges of the building area, and by level."""

from dataclasses import dataclass

from greenlands.toolkit.blocks.language.instructions import FromEdge
from greenlands.toolkit.blocks.scene import Scene
from greenlands.world.blocks.materials import AIR
from greenlands.world.geometry import Cell


@dataclass(frozen=True)
class Area:
    # From west to east, and from north to south.
    xs: range
    zs: range


def area_of(scene: Scene) -> Area | None:
    """The build zone or, without one, where the player may walk."""
    region = scene.build_zone or scene.movement_region
    if region is None:
        return None
    (west, _, north), (width, _, depth) = region.origin.cell, region.size.cell
    if min(width, depth) < 1:
        return None
    return Area(range(west, west + width), range(north, north + depth))


def line_at(lines: range, edge: FromEdge) -> int:
    if edge.side == 0:
        return lines[len(lines) // 2]
    return lines[0] + edge.inward if edge.side < 0 else lines[-1] - edge.inward


def standing_blocks(scene: Scene) -> dict[Cell, int]:
    """What a player would call the blocks: not the floor, nor the scenery around the zone."""
    zone = scene.build_zone
    return {
        cell: material
        for cell, material in scene.blocks.items()
        if material != AIR and cell[1] >= len(scene.ground) and (zone is None or zone.holds(cell))
    }
