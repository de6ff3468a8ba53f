from playwright.sync_api import expect

from greenlands.world.blocks.task import to_cells
from greenlands.world.geometry import Location, Region
from tasks.models import Task
from tests.support import building
from tests.support.browser import sign_in
from tests.support.documents import AIR, BLUE, GREEN, RED
from tests.support.playing import COARSE, Editor, Pane, serious_findings

STONE = 1
STONE_GROUND = "CleanroomGenerator:.1|minecraft:stone"


def test_a_researcher_builds_a_task_by_hand_and_publishes_it(
    server, new_page, researcher, tournament
):
    draft = building.task(tournament, state="Draft", targetGameChanges=[])
    builder = str(tournament.roles.get(name="Builder").pk)
    page = new_page(color_scheme="dark", **COARSE)
    sign_in(page, server, researcher)
    page.goto(f"{server.url}/viewer/tasks/{draft.pk}/editor")
    editor = Editor(page)

    page.get_by_label("Name", exact=True).fill("Bridge")
    page.get_by_label("Instructions for every player").fill("Mind the <gap>.")
    editor.section("Build zone").get_by_role("checkbox").check()
    editor.press("Start")
    editor.place((1, 1, 1), RED)
    page.get_by_label("Add a block to the palette").fill("Stone")
    page.keyboard.press("Enter")
    editor.place((2, 1, 1), STONE)
    editor.press("Target")
    editor.place((0, 1, 0), BLUE)
    editor.press("Add step")
    editor.remove((1, 1, 1))
    editor.place((-2, 3, 0), GREEN)
    editor.place((-2, 3, 1), GREEN)
    for key in ("Control+z", "Control+z", "Control+y"):
        page.keyboard.press(key)
    finished = {(2, 1, 1): STONE, (0, 1, 0): BLUE, (-2, 3, 0): GREEN}
    assert editor.blocks() == finished

    editor.press("On surface")
    section = editor.section("Builder")
    section.get_by_role("checkbox", name="Spawn point").check()
    section.get_by_role("button", name="Pick in the world").click()
    editor.point_at(-3.5, 1, 3.5)
    editor.click()
    section.get_by_role("checkbox", name="Movement region").check()
    section.get_by_role("button", name="Pick two corners").click()
    for corner in ((4.5, 1, -3.5), (-4.5, 1, 4.5)):
        editor.point_at(*corner)
        editor.click()
    section.get_by_role("checkbox", name="Inventory").check()
    section.get_by_label("Add an item").fill("green")
    page.keyboard.press("Enter")
    section.get_by_role("spinbutton", name="green").fill("3")
    goals = editor.section("Goals for players").get_by_role("group", name="Builder")
    goals.get_by_role("checkbox", name="Ends holding").check()
    editor.section("Time and turns").get_by_label("Turns in all").fill("6")
    assert serious_findings(page) == []

    editor.section("Ground").get_by_label("Generator").fill(STONE_GROUND)
    expect(editor.status).to_have_text("Unsaved changes")
    with page.expect_event("dialog") as leaving:
        page.evaluate("setTimeout(() => location.reload())")
    assert leaving.value.type == "beforeunload"
    leaving.value.dismiss()
    editor.save()
    editor.wait_for((9, 0, 9), STONE)
    page.reload()
    editor = Editor(page)
    assert editor.blocks() == finished
    editor.publish()

    task = Task.objects.get()
    made, start = task.definition, task.definition.initial_game_state
    assert (task.name, task.state, made.instructions) == ("Bridge", "Published", "Mind the <gap>.")
    assert start.world_state.generator_name == STONE_GROUND
    assert to_cells(start.world_state.block_changes) == {(1, 1, 1): RED, (2, 1, 1): STONE}
    assert [to_cells(step.world_changes.block_changes) for step in made.target_game_changes] == [
        {(0, 1, 0): BLUE},
        finished | {(1, 1, 1): AIR},
    ]
    assert made.build_zone == Region(origin=Location.of((-5, 1, -5)), size=Location.of((11, 9, 11)))
    assert (made.game_limits.max_turn_limit, made.turn_limits) == (6, None)
    assert list(start.player_states) == [builder]
    player = start.player_states[builder]
    assert player.spawn_location == Location(x=-3.5, y=1, z=3.5, yaw=-180)
    assert player.inventory == {GREEN: 3}
    assert made.target_game_changes[-1].player_changes[builder].current_item.type == BLUE
    assert player.movement_region == Region(
        origin=Location.of((-5, 1, -4)), size=Location.of((10, 100, 9))
    )

    view = Pane(page, "task")
    page.wait_for_selector("#task-view[data-state=ready]")
    assert view.blocks() == finished
    view.press("Step 1")
    assert view.blocks() == {(1, 1, 1): RED, (2, 1, 1): STONE, (0, 1, 0): BLUE}
    view.press("Start")
    assert view.blocks() == {(1, 1, 1): RED, (2, 1, 1): STONE}
