import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from greenlands.world.blocks.actions import BlockPlaceEvent, BlockRemoveEvent, PlayerMoveEvent
from greenlands.world.events import PlayerChatEvent
from greenlands.world.geometry import Location
from greenlands.world.replay import in_archive_order, replay
from greenlands.world.roles import usual_roles
from greenlands.world.scores import score
from greenlands.world.taskfile import parse_task
from tests.support.documents import AIR, BLUE, IGLU_ZONE, RED, task_document

ROLES = usual_roles()


def place(x, y, z, material):
    return BlockPlaceEvent(role_id="builder", location=Location.of((x, y, z)), material=material)


def remove(x, y, z):
    return BlockRemoveEvent(role_id="builder", location=Location.of((x, y, z)))


def judged(events=(), switched_on=(), changes=None, **document):
    if changes is not None:
        document["targetGameChanges"] = [{"playerChanges": changes}]
    task = parse_task(task_document(**document), ROLES).definition
    return score(replay(task, ROLES, events), switched_on)


def test_every_f1_case_agrees_with_iglus_own_code(shared_data):
    cases = json.loads((shared_data / "f1-cases.json").read_text())
    assert len(cases) == 296
    for case in cases:
        start, target, built = (
            {(x, y, z): material for x, y, z, material in case[name]}
            for name in ("initial", "target", "built")
        )
        events = [remove(*cell) for cell in start] + [place(*c, m) for c, m in built.items()]
        target = dict.fromkeys(start, AIR) | target

        scores = judged(events, start=start, target=target, buildZone=IGLU_ZONE).scores

        for name in ("precision", "recall", "f1"):
            assert scores[name] == pytest.approx(case[name], abs=1e-6), case["id"]


def test_a_missing_block_and_an_extra_one_each_halve_the_score():
    one = {(0, 1, 0): BLUE}

    assert judged([place(0, 1, 0, BLUE)]).scores["blocks"] == 0.5
    assert judged([place(0, 1, 0, BLUE), place(1, 1, 0, BLUE)], target=one).scores["blocks"] == 0.5


def test_a_block_placed_and_removed_again_is_no_change():
    events = [place(0, 1, 0, BLUE), place(0, 2, 0, BLUE), place(4, 1, 4, RED), remove(4, 1, 4)]

    assert judged(events).target_reached is True


def test_digging_the_ground_is_a_change():
    events = [place(0, 1, 0, BLUE), place(0, 2, 0, BLUE), remove(7, 0, 7)]

    assert judged(events).scores["blocks"] == 2 / 3


def test_a_turned_and_shifted_build_has_full_f1_but_misses_the_target():
    target = {(0, 1, 0): BLUE, (1, 1, 0): RED}

    result = judged([place(20, 1, 20, BLUE), place(20, 1, 21, RED)], target=target)

    assert (result.scores["f1"], result.scores["blocks"], result.target_reached) == (1, 0, False)


@pytest.mark.parametrize(
    ("held", "wanted", "expected"), [(4, 10, 0.4), (6, 5, 0.8), (5, 2, 0), (0, 0, 1), (1, 0, 0)]
)
def test_too_few_and_too_many_items_both_cost(held, wanted, expected):
    result = judged(
        players={"builder": {"inventory": {"1": held}}},
        changes={"builder": {"inventoryChanges": {"1": wanted}}},
    )

    assert result.scores["inventory"] == expected


def test_inventory_is_the_mean_over_roles_and_items():
    result = judged(
        players={
            "architect": {"inventory": {"1": 1, "2": 10, "3": 1}},
            "builder": {"inventory": {"4": 1}},
        },
        changes={
            "architect": {"inventoryChanges": {"1": 1, "2": 2, "3": 3}},
            "builder": {"inventoryChanges": {"4": 4, "5": 5}},
        },
    )

    assert result.scores["inventory"] == pytest.approx(19 / 60)


def test_placing_uses_an_item_and_is_what_a_role_then_holds():
    wanted = {"currentItem": {"type": BLUE}, "inventoryChanges": {"178": 1}}

    result = judged(
        [place(0, 1, 0, BLUE), place(0, 2, 0, BLUE), remove(0, 2, 0)],
        players={"builder": {"inventory": {"178": 2}}},
        changes={"builder": wanted, "architect": {"currentItem": {"type": RED}}},
    )

    assert (result.scores["inventory"], result.scores["hold"]) == (1, 0.5)


@pytest.mark.parametrize(("x", "expected"), [(6, 1), (6.1, 0)])
def test_a_role_within_ten_blocks_is_in_its_place(x, expected):
    move = PlayerMoveEvent(role_id="builder", new_location=Location(x=x, y=9, z=0))

    result = judged([move], changes={"builder": {"location": {"x": 0, "y": 1, "z": 0}}})

    assert (result.scores["location"], result.target_reached) == (expected, bool(expected))


def test_only_another_role_answers_a_question():
    said = [("builder", "Where? "), ("architect", "Left."), ("builder", "Here?"), ("builder", "Hi")]
    events = [PlayerChatEvent(role_id=role, message=message) for role, message in said]

    assert judged(events).scores["answered"] == 0.5


def test_with_nothing_to_judge_scores_are_null():
    result = judged(switched_on=["blocks", "hold"], target={})

    assert result.target_reached is None
    assert (result.scores["blocks"], result.scores["overall"], result.scores["f1"]) == (
        None,
        None,
        0,
    )


cells = st.tuples(st.integers(0, 1), st.integers(0, 2), st.integers(0, 1))
edits = st.one_of(
    st.builds(lambda cell, material: place(*cell, material), cells, st.sampled_from([BLUE, RED])),
    st.builds(lambda cell: remove(*cell), cells),
)


@given(st.lists(edits, max_size=25), st.randoms())
def test_events_with_distinct_times_give_one_result_in_any_order_of_delivery(events, random):
    delivered = random.sample(list(enumerate(events)), len(events))

    assert in_archive_order(delivered) == events
    assert judged(in_archive_order(delivered)) == judged(events)
