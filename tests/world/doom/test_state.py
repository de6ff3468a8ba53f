import math

import pytest

from greenlands.world import rules
from greenlands.world.commands import Start
from greenlands.world.doom import actions
from greenlands.world.doom.actions import Act, Ending, Proceed
from greenlands.world.doom.engine import DoomEngine
from greenlands.world.replay import replay
from greenlands.world.scores import score
from greenlands.world.state import initial_state
from tests.support import doom

STEPS = [
    actions.DoomEpisodeStartEvent(seed=7, engine_version="1.3.3", tic=14, variables=[50]),
    actions.DoomStepEvent(action=[1, 0, 0], tics=4, reward=-4, variables=[50]),
    actions.DoomStepEvent(action=[0, 0, 1], tics=1, reward=100, variables=[49]),
]


def decision(command):
    task = doom.definition(settings={"mode": "SPECTATOR"})
    start = Start(players={"player": "a", "adviser": "b"})
    opening = rules.decide(initial_state(task, doom.ROLES), start, 0)
    return rules.decide(replay(task, doom.ROLES, opening), command, 0)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"action": [1, 0]}, "An action has 3 values, not 2: MOVE_LEFT, MOVE_RIGHT, ATTACK."),
        ({"action": [0] * 4}, "An action has 3 values, not 4: MOVE_LEFT, MOVE_RIGHT, ATTACK."),
        ({"action": [0, math.nan, 0]}, "Every value of an action must be a finite number."),
        ({"action": [0, 0, -math.inf]}, "Every value of an action must be a finite number."),
        ({"action": [1e30, 0, 0]}, "A button's value lies within ±10,000."),
        ({"action": [0, 0, 0], "tics": 0}, "An action lasts 1 to 350 tics."),
    ],
)
def test_a_bad_action_is_refused(fields, reason):
    assert decision(Act(role_id="player", **fields)).reason == reason


def test_only_the_player_acts_and_only_a_watcher_proceeds():
    assert decision(Act(role_id="player", action=[0, 0, 1])) == []
    assert decision(Proceed(role_id="adviser")) == []
    assert decision(Act(role_id="adviser", action=[0, 0, 1])).code == "notAllowed"
    assert decision(Proceed(role_id="player")).code == "notAllowed"


@pytest.mark.parametrize(
    ("mode", "cast"),
    [
        ("PLAYER", ["Player"]),
        ("ASYNC_PLAYER", ["Player"]),
        ("SPECTATOR", ["Adviser", "Player"]),
        ("ASYNC_SPECTATOR", ["Adviser", "Player"]),
    ],
)
def test_watchers_are_seated_in_the_spectator_modes_alone(mode, cast):
    task = doom.definition(settings={"mode": mode})

    assert [role.name for role in DoomEngine().cast(task, doom.ROLES[::-1])] == cast


@pytest.mark.parametrize(
    ("success", "ending", "completion_type"),
    [
        ({"goal": "kills"}, Ending.FINISHED, "PLAYER_COMMAND_SUCCESS"),
        ({"goal": "kills", "atLeast": 2}, Ending.TIME_OUT, "ABORT_TIME_OUT"),
        ({"goal": "reward", "atLeast": 96}, Ending.DIED, "PLAYER_COMMAND_SUCCESS"),
        ({"goal": "reward", "atLeast": 97}, Ending.DIED, "PLAYER_COMMAND_FAIL"),
        (
            {"goal": "variable", "variable": "ammo2", "atLeast": 49},
            Ending.DIED,
            "PLAYER_COMMAND_SUCCESS",
        ),
        (
            {"goal": "variable", "variable": "ammo2", "atLeast": 50},
            Ending.DIED,
            "PLAYER_COMMAND_FAIL",
        ),
        ({"goal": "survive"}, Ending.TIME_OUT, "PLAYER_COMMAND_SUCCESS"),
        ({"goal": "survive"}, Ending.DIED, "PLAYER_COMMAND_FAIL"),
        ({"goal": "finish"}, Ending.FINISHED, "PLAYER_COMMAND_SUCCESS"),
        ({"goal": "finish"}, Ending.TIME_OUT, "ABORT_TIME_OUT"),
    ],
)
def test_the_task_says_what_counts_as_success(success, ending, completion_type):
    end = actions.DoomEpisodeEndEvent(ending=ending, kills=1, pose=[0, 0, 0, 0])
    state = replay(doom.definition(success=success), doom.ROLES, [*STEPS, end])

    result = score(state)
    assert state.world.completion_type() == completion_type
    assert result.target_reached is (completion_type == "PLAYER_COMMAND_SUCCESS")
    assert (result.scores["reward"], result.scores["kills"]) == (96, 1)


def test_an_episode_cut_short_has_no_reward_but_keeps_what_happened():
    state = replay(doom.definition(), doom.ROLES, STEPS)

    assert (score(state).scores["reward"], score(state).target_reached) == (None, False)
    assert state.world.outcome() == {
        "seed": 7,
        "engineVersion": "1.3.3",
        "steps": 2,
        "tics": 5,
        "totalReward": 96,
        "variables": {"AMMO2": 49},
        "ending": None,
    }
