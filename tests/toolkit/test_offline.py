import gc
import itertools
import types

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from greenlands.toolkit import Chat, EndTurn, LookAgain, Refused, offline
from greenlands.toolkit.blocks import Fly, Location, Move, Place, RandomBuilder, Remove
from greenlands.toolkit.blocks.observer import BlockObserver
from greenlands.world import messages
from greenlands.world.clock import SECOND
from greenlands.world.commands import Start
from greenlands.world.events import CompletionType
from greenlands.world.roles import GameMode, usual_roles
from tests.support.documents import BLUE, GRASS, RED, TOWER
from tests.toolkit.playing import Script, built, play, zoned_task

FIRST = Place(cell=(0, 1, 0), material=BLUE)
SECOND_BLOCK = Place(cell=(0, 2, 0), material=BLUE)


def test_an_agent_is_asked_once_a_turn_and_told_what_is_new():
    architect = Script([Chat(message="One."), Chat(message="Two.")], Chat(message="Three."))
    builder = Script([FIRST, FIRST], SECOND_BLOCK)

    outcome = play(zoned_task(), architect, builder)

    first, second = builder.seen
    assert (first.turn, first.heard, first.refused) == (2, ("One.", "Two."), ())
    assert (second.turn, second.heard) == (4, ("Three.",))
    assert second.refused == (Refused(FIRST, "cellTaken", "There is already a block there."),)
    assert (first.world.blocks, second.world.blocks) == ({}, {(0, 1, 0): BLUE})
    assert (outcome.target_reached, outcome.scores["f1"], outcome.turns) == (True, 1, 5)


def test_look_again_keeps_the_turn_and_nothing_follows_end_turn():
    builder = Script([FIRST, LookAgain()], [EndTurn(), SECOND_BLOCK])
    task = zoned_task()

    outcome = play(task, Script(None), builder)

    assert [(seen.turn, len(seen.world.blocks)) for seen in builder.seen] == [(2, 0), (2, 1)]
    assert built(task, outcome) == {(0, 1, 0): BLUE}


def test_nothing_that_a_builder_is_handed_leads_to_the_target():
    secret = (4, 7, -3)
    architect, builder = Script(None), Script()

    play(zoned_task(target={secret: RED}, referenceInstruction="a secret"), architect, builder)

    def reachable(root):
        found = {id(root): root}
        for value in (queue := [root]):
            for other in gc.get_referents(value, *(value if isinstance(value, dict) else ())):
                if id(other) not in found and not isinstance(other, type | types.ModuleType):
                    found[id(other)] = other
                    queue.append(other)
        return [value for value in found.values() if value in (secret, "a secret")]

    assert reachable(architect.seen[0]) == [secret]
    assert reachable(builder.seen[0]) == []
    assert builder.seen[0].world.target is None


def test_an_agent_that_thinks_past_its_turn_loses_it():
    task = zoned_task(turnLimits={"builder": {"maxTimeOutSeconds": 5}})
    time = types.SimpleNamespace(now=0)

    class Slow(Script):
        def act(self, observation):
            time.now += 6 * SECOND
            return super().act(observation)

    game = offline.OfflineGame(task, usual_roles(), now=lambda: time.now)
    game.start(["architect", "builder"])
    builder = Slow([FIRST, SECOND_BLOCK])
    game.run({"architect": Script(None), "builder": builder})

    assert builder.seen[0].seconds_left == 5
    assert (built(task, game.outcome()), game.state.turn) == ({}, 3)


def test_games_that_would_never_end_are_stopped(monkeypatch):
    monkeypatch.setattr(offline, "MAX_QUESTIONS_A_TURN", 5)

    idle = play(zoned_task(), Script(*[None] * 9), RandomBuilder(), max_turns=6)
    stubborn = play(zoned_task(), Script(*itertools.repeat(LookAgain(), 9)), Script())

    assert (idle.completion_type, idle.stop_reason) == (
        None,
        "The game had not ended after 6 turns.",
    )
    assert stubborn.stop_reason == "An agent never ended its turn."


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("hello", "must give actions"),
        ([FIRST, 3], "must give actions"),
        (Place(cell=(0.5, 1, 0), material=BLUE), "not a valid action: Expected `int`"),
        (Place(cell=(0, 1, 0), material="blue"), "not a valid action: Expected `int`"),
        (Chat(message="x" * 40_000), "larger than 32,768 bytes"),
        (Start(players={}), "not a valid action"),
    ],
)
def test_a_reply_that_the_server_would_not_read_is_explained(reply, message):
    with pytest.raises(TypeError, match=message):
        play(zoned_task(), Script(None), Script(reply))


def test_numpy_values_and_generators_are_replies_too():
    reply = (Place(cell=np.array(cell), material=np.int64(kind)) for cell, kind in TOWER.items())

    outcome = play(zoned_task(), Script(None), Script(reply))

    assert (outcome.completion_type, outcome.target_reached) == (CompletionType.SUCCESS, True)


CELLS = st.tuples(st.integers(0, 1), st.integers(0, 2), st.just(0))
ACTIONS = st.one_of(
    st.builds(Place, cell=CELLS, material=st.sampled_from([BLUE, RED, GRASS])),
    st.builds(Remove, cell=CELLS),
    st.builds(Move, location=CELLS.map(Location.of)),
    st.builds(Fly, is_flying=st.booleans()),
    st.just(EndTurn()),
)


@given(st.lists(st.tuples(st.sampled_from(["architect", "builder"]), ACTIONS)), st.booleans())
def test_following_the_events_gives_the_scene_that_a_new_snapshot_would(actions, survival):
    roles = usual_roles()[::-1]
    roles[0].game_mode = GameMode.SURVIVAL if survival else GameMode.CREATIVE
    roles[0].capabilities.can_be_seen_by_other_players = survival
    zone = {"origin": {"x": 0, "y": 0, "z": 0}, "size": {"x": 2, "y": 3, "z": 1}}
    players = {"builder": {"inventory": {str(BLUE): 2}}}
    game = offline.OfflineGame(zoned_task(buildZone=zone, players=players), roles)
    game.start(["architect", "builder"])

    for role_id, action in actions:
        action.role_id = role_id
        game.submit(action)

    for role in roles:
        snapshot = messages.encode(messages.snapshot_for(game.state, role, "", 0))
        fresh = BlockObserver(messages.decode_from_server(snapshot))
        assert game.sessions[role.id].observation().world == fresh.observe()
