"""The block world's own commands, and the events that they cause."""

from greenlands.world.commands import Command
from greenlands.world.events import Event
from greenlands.world.geometry import Cell, Location


class Move(Command, tag="move"):
    location: Location


class Fly(Command, tag="fly"):
    is_flying: bool


class Place(Command, tag="place"):
    cell: Cell
    material: int


class Remove(Command, tag="remove"):
    cell: Cell


class PlayerMoveEvent(Event):
    new_location: Location


class PlayerToggleFlightEvent(Event):
    is_flying: bool


class BlockPlaceEvent(Event):
    location: Location
    material: int


class BlockRemoveEvent(Event):
    location: Location
