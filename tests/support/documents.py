"""Task documents for tests, with no database."""

from greenlands.world.geometry import cell_key

AIR, GRASS, BLUE, GREEN, RED = 0, 14, 178, 180, 181
TOWER = {(0, 1, 0): BLUE, (0, 2, 0): BLUE}
IGLU_ZONE = {"origin": {"x": -5, "y": 1, "z": -5}, "size": {"x": 11, "y": 9, "z": 11}}


def block_changes(cells):
    return {cell_key(cell): {"type": material} for cell, material in cells.items()}


def task_document(name="Tower", *, start=None, target=TOWER, players=None, **fields):
    """A published task whose target, by default, is two blue blocks on top of each other."""
    return {
        "name": name,
        "state": "Published",
        "initialGameState": {
            "instructions": "Build it together.",
            "worldState": {"blockChanges": block_changes(start or {})},
            "playerStates": players or {},
        },
        "targetGameChanges": [{"worldChanges": {"blockChanges": block_changes(target)}}],
        **fields,
    }
