import pytest

from greenlands.world.blocks.actions import BlockPlaceEvent
from greenlands.world.geometry import Location
from greenlands.world.roles import usual_roles
from greenlands.world.state import initial_state
from greenlands.world.taskfile import parse_task
from tests.support.documents import BLUE, IGLU_ZONE, task_document

ROLES = usual_roles()
REGION = {"origin": {"x": 1, "y": 0, "z": 2}, "size": {"x": 15, "y": 100, "z": 14}}
FAR_AND_FACING_WEST = {"x": 100.5, "y": 1, "z": 50.5, "yaw": 90}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, (-5, -5, 11, 11)),
        ({"buildZone": IGLU_ZONE, "start": {(40, 1, 40): BLUE}}, (-5, -5, 11, 11)),
        ({"players": {"Builder": {"movementRegion": REGION}}}, (1, 2, 15, 14)),
        ({"start": {(20, 1, 0): BLUE, (30, 1, 0): BLUE}}, (18, -5, 15, 11)),
        ({"players": {"Builder": {"spawnLocation": FAR_AND_FACING_WEST}}}, (89, 45, 11, 11)),
    ],
)
def test_every_seat_is_shown_the_same_area_whatever_the_target_and_the_build(fields, expected):
    document = task_document(target={(70, 1, -70): BLUE}, **fields)
    world = initial_state(parse_task(document, ROLES).definition, ROLES).world
    world.apply(BlockPlaceEvent(location=Location.of((-60, 1, 60)), material=BLUE))

    (area,) = {world.view(role).area for role in (*ROLES, None)}

    assert (area.origin.x, area.origin.z, area.size.x, area.size.z) == expected
