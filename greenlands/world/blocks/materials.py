"""Minecraft 1.19.2's materials, numbered as in Bukkit's enum."""

import csv
from importlib.resources import files

_ROWS = list(csv.DictReader(files(__package__).joinpath("materials.csv").read_text().splitlines()))

NAMES = {int(row["ordinal"]): row["name"] for row in _ROWS}
NUMBERS = {name: number for number, name in NAMES.items()}
# The rest are items, which a player can hold but not place.
BLOCKS = frozenset(int(row["ordinal"]) for row in _ROWS if row["is_block"] == "1")

AIR = NUMBERS["AIR"]
GRASS = NUMBERS["GRASS_BLOCK"]
BEDROCK = NUMBERS["BEDROCK"]

# The sixteen wools by the name of their colour, IGLU's six first.
COLOURS = {
    colour: NUMBERS[f"{colour.upper().replace(' ', '_')}_WOOL"]
    for colour in (
        *("blue", "green", "red", "orange", "purple", "yellow", "white", "black"),
        *("brown", "pink", "cyan", "lime", "magenta", "gray", "light blue", "light gray"),
    )
}
_COLOUR_NAMES = {number: colour for colour, number in COLOURS.items()}


def label(material: int) -> str:
    """What people call a material: a wool by its colour, and the rest by name."""
    if material in _COLOUR_NAMES:
        return _COLOUR_NAMES[material]
    return NAMES.get(material, f"material {material}").lower().replace("_", " ")
