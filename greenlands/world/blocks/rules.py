"""Who may move, fly and build, and where."""

from greenlands.world.blocks import actions, materials
from greenlands.world.blocks.ground import MAX_HEIGHT
from greenlands.world.blocks.state import BlockState
from greenlands.world.commands import NOT_YOUR_TURN, Command, Refusal
from greenlands.world.events import Event
from greenlands.world.geometry import WORLD_BORDER, Cell, Location
from greenlands.world.roles import GameMode, Role


def decide(
    state: BlockState, role: Role, command: Command, *, on_turn: bool
) -> list[Event] | Refusal:
    match command:
        case actions.Move():
            return _move(state, role, command.location)
        case actions.Fly():
            if not role.actions.can_toggle_flight:
                return Refusal("notAllowed", "Your role may not fly.")
            return [actions.PlayerToggleFlightEvent(role_id=role.id, is_flying=command.is_flying)]
        case actions.Place():
            return _place(state, role, command, on_turn=on_turn)
        case actions.Remove():
            return _remove(state, role, command.cell, on_turn=on_turn)
    return Refusal("unknownCommand", "The block world has no such command.")


def may_place(role: Role) -> bool:
    return role.has_hands and role.actions.can_place_blocks


def may_remove(role: Role) -> bool:
    return role.has_hands and role.actions.can_remove_blocks


def can_build_at(state: BlockState, role: Role, cell: Cell) -> bool:
    x, y, z = cell
    if max(abs(x), abs(y), abs(z)) >= WORLD_BORDER:
        return False
    if state.task.build_zone is not None:
        return state.task.build_zone.holds(cell)
    region = state.player(role.id).region
    above_ground = len(state.terrain.layers) <= y <= MAX_HEIGHT
    return above_ground and (region is None or region.spans(x, z))


def spawn(state: BlockState, role: Role) -> Location:
    """The task's spawn point, or the middle of where the role may go if that lies outside it."""
    player = state.player(role.id)
    location, region = player.location, player.region
    if location is not None and (region is None or region.spans(location.x, location.z)):
        return location
    height = float(len(state.terrain.layers))
    if region is not None:
        x = region.origin.x + region.size.x / 2
        return Location(x=x, y=height, z=region.origin.z + region.size.z / 2, yaw=-180.0)
    zone = state.task.build_zone
    x, z = (
        (zone.origin.x + zone.size.x / 2, zone.origin.z + zone.size.z + 1) if zone else (0.5, 6.5)
    )
    # Side by side, south of the build and facing it.
    place = list(state.roles).index(role.id)
    return Location(x=x + 2 * place, y=height, z=z, yaw=-180.0)


def _move(state: BlockState, role: Role, location: Location) -> list[Event] | Refusal:
    region = state.player(role.id).region
    if region is not None and not region.spans(location.x, location.z):
        return Refusal("outsideRegion", "You cannot go further that way.")
    return [actions.PlayerMoveEvent(role_id=role.id, new_location=location)]


def _place(
    state: BlockState, role: Role, command: actions.Place, *, on_turn: bool
) -> list[Event] | Refusal:
    if not may_place(role):
        return Refusal("notAllowed", "Your role may not place blocks.")
    if refusal := _out_of_reach(state, role, command.cell, on_turn=on_turn):
        return refusal
    material = command.material
    if material == materials.AIR or material not in materials.BLOCKS:
        return Refusal("notABlock", f"Material {material} is not a block.")
    if state.at(command.cell) != materials.AIR:
        return Refusal("cellTaken", "There is already a block there.")
    if role.game_mode is GameMode.SURVIVAL and state.player(role.id).inventory[material] < 1:
        return Refusal("noneLeft", f"You have no {materials.label(material)} blocks left.")
    location = Location.of(command.cell)
    return [actions.BlockPlaceEvent(role_id=role.id, location=location, material=material)]


def _remove(state: BlockState, role: Role, cell: Cell, *, on_turn: bool) -> list[Event] | Refusal:
    if not may_remove(role):
        return Refusal("notAllowed", "Your role may not remove blocks.")
    if refusal := _out_of_reach(state, role, cell, on_turn=on_turn):
        return refusal
    if state.at(cell) == materials.AIR:
        return Refusal("cellEmpty", "There is no block there.")
    return [actions.BlockRemoveEvent(role_id=role.id, location=Location.of(cell))]


def _out_of_reach(state: BlockState, role: Role, cell: Cell, *, on_turn: bool) -> Refusal | None:
    if not on_turn:
        return NOT_YOUR_TURN
    if not can_build_at(state, role, cell):
        return Refusal("outsideZone", "That is outside the building area.")
    return None
