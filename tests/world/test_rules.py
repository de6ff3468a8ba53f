import json
from collections import Counter
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from greenlands.world import rules
from greenlands.world.blocks.actions import Fly, Move, Place, Remove
from greenlands.world.clock import SECOND
from greenlands.world.commands import (
    MAX_CHAT_LENGTH,
    MAX_CHAT_LINES,
    Chat,
    EndTurn,
    Finish,
    Quit,
    Refusal,
    Start,
    Stop,
    Tick,
)
from greenlands.world.geometry import Location
from greenlands.world.recording import GameLabel, Recorder
from greenlands.world.replay import apply, host_events, replay
from greenlands.world.roles import Actions, GameMode, Role, usual_roles
from greenlands.world.state import initial_state
from greenlands.world.taskfile import parse_task
from tests.support.documents import BLUE, RED, task_document

START = 1_700_000_000 * SECOND
LABEL = GameLabel(game_id="game", task_id="task", tournament_id="tournament")


class Game:
    def __init__(self, roles=None, **document):
        self.roles = roles or usual_roles()
        self.task = parse_task(task_document(**document), self.roles).definition
        self.state = initial_state(self.task, self.roles)
        self.events = []
        self.now = START
        self.do(Start(players={role.id: "someone" for role in self.roles}))

    def do(self, command, after=0):
        """The refusal's code, or None."""
        self.now += after * SECOND
        decision = rules.decide(self.state, command, self.now)
        if isinstance(decision, Refusal):
            assert decision.reason
            return decision.code
        for event in decision:
            apply(self.state, event)
        self.events += decision
        return None


def test_turns_go_round_in_order_and_pass_over_spectators():
    judge = Role(id="judge", name="Judge", game_mode=GameMode.SPECTATOR)
    game = Game([judge, *usual_roles()])
    order = []

    for _ in range(3):
        order.append(game.state.active_role_id)
        assert game.do(EndTurn(role_id="judge")) == "notYourTurn"
        game.do(EndTurn(role_id=order[-1]))

    assert order == ["architect", "builder", "architect"]


def test_a_turn_ends_exactly_at_its_limit_and_late_commands_are_refused():
    game = Game(turnLimits={"architect": {"maxTimeOutSeconds": 10}})

    game.do(Tick(), after=9)
    assert game.state.active_role_id == "architect"
    assert game.do(Chat(role_id="architect", message="Late"), after=1) == "tooLate"
    game.do(Tick())

    assert (game.state.active_role_id, game.events[-1].reason) == ("builder", "ABORT_TIME_OUT")
    assert rules.next_deadline(game.state) is None


@pytest.mark.parametrize(
    ("commands", "completion_type", "ended_by"),
    [
        ([Finish(role_id="architect", success=True)], "PLAYER_COMMAND_SUCCESS", "architect"),
        ([Finish(role_id="architect", success=False)], "PLAYER_COMMAND_FAIL", "architect"),
        ([Quit(role_id="builder")], "ABORT_PLAYER_LEAVE", "builder"),
        ([EndTurn(role_id="architect"), EndTurn(role_id="builder")], "ABORT_MAX_TURN", None),
        ([Tick(), Tick(), Tick()], "ABORT_TIME_OUT", None),
        ([Stop(reason="By staff")], None, None),
    ],
)
def test_each_ending_is_final(commands, completion_type, ended_by):
    game = Game(gameLimits={"maxTurnLimit": 2, "maxTimeOutSeconds": 30})

    assert [game.do(command, after=10) for command in commands] == [None] * len(commands)

    assert (game.state.completion_type, game.state.ended_by) == (completion_type, ended_by)
    assert type(game.events[-1]).__name__ == "PlatformGameEndEvent"
    assert game.do(Quit(role_id="architect")) == "gameOver"


def test_anyone_may_finish_only_if_no_role_evaluates():
    roles = usual_roles()
    assert Game(roles).do(Finish(role_id="builder", success=True)) == "notAllowed"

    roles[0].actions.can_evaluate = False

    assert Game(roles).do(Finish(role_id="builder", success=True)) is None


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (Chat(role_id="architect", message="x" * MAX_CHAT_LENGTH), None),
        (Chat(role_id="architect", message="x" * (MAX_CHAT_LENGTH + 1)), "messageTooLong"),
        (Chat(role_id="architect", message=" \n"), "emptyMessage"),
        (Chat(role_id="builder", message="Hello"), "notYourTurn"),
        (Chat(role_id="stranger", message="Hello"), "noSeat"),
        (Place(role_id="architect", cell=(0, 1, 0), material=BLUE), "notAllowed"),
        (Move(role_id="builder", location=Location(x=1, y=1, z=1)), None),
        (Start(players={}), "alreadyStarted"),
    ],
)
def test_a_refusal_names_its_cause(command, code):
    assert Game().do(command) == code


def test_the_chat_has_an_end():
    game = Game()

    codes = [game.do(Chat(role_id="architect", message="Hi")) for _ in range(MAX_CHAT_LINES + 1)]

    assert Counter(codes) == {None: MAX_CHAT_LINES, "chatFull": 1}


ROLE_IDS = ["a", "b", "c"]
ZONE = {"origin": {"x": 0, "y": 1, "z": 0}, "size": {"x": 2, "y": 2, "z": 1}}
REGION = {"origin": {"x": -2, "y": 0, "z": -2}, "size": {"x": 4, "y": 9, "z": 4}}
STOCK = 1
TURN_SECONDS, GAME_SECONDS, MAX_TURNS = 20, 120, 6

mostly = st.sampled_from([True, True, True, False])
any_roles = st.tuples(
    *(
        st.builds(
            Role,
            id=st.just(role_id),
            name=st.just(role_id),
            actions=st.builds(Actions, **dict.fromkeys(Actions.__struct_fields__, mostly)),
            game_mode=st.sampled_from([GameMode.SURVIVAL, *GameMode]),
        )
        for role_id in ROLE_IDS
    )
)
cells = st.sampled_from([(0, 1, 0), (1, 1, 0), (0, 2, 0), (2, 1, 0), (0, 0, 0)])
places = st.builds(Location, x=st.integers(-3, 3), y=st.just(1), z=st.integers(-3, 3))
any_command = st.one_of(
    st.builds(Place, cell=cells, material=st.sampled_from([BLUE, RED, 0])),
    st.builds(Place, cell=cells, material=st.just(BLUE)),
    st.builds(Remove, cell=cells),
    st.builds(Move, location=places),
    st.builds(Fly, is_flying=st.booleans()),
    st.builds(Chat, message=st.sampled_from(["", "Hello"])),
    st.builds(EndTurn),
)
steps = st.tuples(any_command, st.sampled_from(ROLE_IDS), st.sampled_from([0, 0, 0, 1, 15]))
last_step = st.tuples(
    st.builds(Finish, success=st.booleans()) | st.builds(Quit),
    st.sampled_from(ROLE_IDS),
    st.just(0),
)


class Referee:
    """The rules once more, judged from the stored events alone."""

    def __init__(self, roles):
        self.roles = {role.id: role for role in roles}
        self.order = [role.id for role in roles if role.game_mode != "Spectator"]
        self.turns = []
        self.turn_began = 0
        self.blocks = {}
        self.stock = {role.id: Counter({BLUE: STOCK}) for role in roles}
        self.over = False

    def check(self, event, second):
        assert not self.over
        kind, role = event["eventType"], self.roles.get(event["roleId"])
        if kind in ("PlayerChatEvent", "BlockPlaceEvent", "BlockRemoveEvent"):
            assert role.id == self.turns[-1]
            assert second < min(GAME_SECONDS, self.turn_began + TURN_SECONDS)
        match kind:
            case "PlatformPlayerTurnChangeEvent":
                assert event["nextActiveRoleId"] == self.order[len(self.turns) % len(self.order)]
                self.turns.append(event["nextActiveRoleId"])
                self.turn_began = second
                assert len(self.turns) <= MAX_TURNS
            case "PlayerChatEvent":
                assert role.actions.can_send_text_message
                assert event["message"]
            case "PlayerMoveEvent":
                assert max(abs(event["newLocation"][axis]) for axis in "xz") <= 2
            case "PlayerToggleFlightEvent":
                assert role.actions.can_toggle_flight
            case "BlockPlaceEvent" | "BlockRemoveEvent":
                self._check_building(role, event)
            case "PlatformTaskCompletedEvent":
                self._check_ending(role, event["completionType"], second)
            case "PlatformGameEndEvent":
                self.over = True

    def _check_building(self, role, event):
        cell = tuple(event["location"][axis] for axis in "xyz")
        assert cell in {(x, y, 0) for x in (0, 1) for y in (1, 2)}
        assert role.game_mode in ("Creative", "Survival")
        if material := event.get("material"):
            assert role.actions.can_place_blocks
            assert cell not in self.blocks
            self.blocks[cell] = material
            self.stock[role.id][material] -= 1
            assert role.game_mode == "Creative" or self.stock[role.id][material] >= 0
        else:
            assert event["eventType"] == "BlockRemoveEvent"
            assert role.actions.can_remove_blocks
            self.stock[role.id][self.blocks.pop(cell)] += 1

    def _check_ending(self, role, completion_type, second):
        if completion_type.startswith("PLAYER_COMMAND"):
            evaluators = [each for each in self.roles.values() if each.actions.can_evaluate]
            assert role in (evaluators or self.roles.values())
        assert (completion_type == "ABORT_TIME_OUT") == (second >= GAME_SECONDS)
        assert completion_type != "ABORT_MAX_TURN" or len(self.turns) == MAX_TURNS


@given(any_roles, st.lists(steps, min_size=30, max_size=60), last_step)
def test_no_sequence_of_commands_breaks_a_rule(roles, script, last):
    start = {"movementRegion": REGION, "inventory": {str(BLUE): STOCK}}
    game = Game(
        list(roles),
        buildZone=ZONE,
        players=dict.fromkeys(ROLE_IDS, start),
        gameLimits={"maxTurnLimit": MAX_TURNS, "maxTimeOutSeconds": GAME_SECONDS},
        turnLimits={role_id: {"maxTimeOutSeconds": TURN_SECONDS} for role_id in ROLE_IDS},
    )
    referee, recorder, bodies = Referee(roles), Recorder(LABEL, UUID(int=0)), []

    for command, role_id, seconds in [(Tick(), "", 0), *script, last]:
        command.role_id = role_id
        game.do(Tick(), after=seconds)
        game.do(command)
        for event in game.events[len(bodies) :]:
            bodies.append(recorder.record(event))
            referee.check(json.loads(bodies[-1]), (game.now - START) // SECOND)

    assert len({UUID(json.loads(body)["id"]) for body in bodies}) == len(bodies)
    replayed = replay(game.task, roles, host_events(bodies))
    assert replayed.world.view(None) == game.state.world.view(None)
    assert {cell: after for cell, (_, after) in replayed.world.changes.items()} == referee.blocks
    assert (replayed.turn, replayed.ended) == (len(referee.turns), referee.over)
