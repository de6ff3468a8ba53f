"""What a seat does when a command or its answer goes astray."""

import msgspec
import pytest

from greenlands.toolkit import Chat, EndTurn, Quit
from greenlands.toolkit.blocks import Fly, Location, Move, Place, Remove
from greenlands.toolkit.offline import OfflineGame
from greenlands.toolkit.session import Session
from greenlands.world import messages
from greenlands.world.roles import usual_roles
from tests.support.documents import BLUE
from tests.toolkit.playing import zoned_task

PLAN = [
    Chat(message="Again."),
    Chat(message="Again."),
    Place(cell=(0, 1, 0), material=BLUE),
    Remove(cell=(0, 1, 0)),
    Place(cell=(0, 1, 0), material=BLUE),
    Move(location=Location(x=1, y=1, z=1)),
    Fly(is_flying=True),
]


@pytest.fixture
def game():
    """A game in which it is the builder's turn."""
    game = OfflineGame(zoned_task(), usual_roles())
    game.start(["architect", "builder"])
    game.submit(Chat(role_id="architect", message="Begin."))
    game.submit(EndTurn(role_id="architect"))
    game.events.clear()
    return game


def snapshot(game):
    made = messages.snapshot_for(game.state, game.state.roles["builder"], "game", 0)
    return messages.decode_from_server(messages.encode(made))


def planning(game, plan):
    session = game.sessions["builder"]
    session.answer(session.question(), plan)
    return session


def as_builder(command):
    return msgspec.structs.replace(command, role_id="builder")


@pytest.mark.parametrize("arrived", [True, False], ids=["answer lost", "command lost"])
@pytest.mark.parametrize("place", range(len(PLAN) + 1))
def test_wherever_the_socket_drops_each_action_happens_once(game, place, arrived):
    session = planning(game, PLAN)
    for _ in range(place):
        game.submit(as_builder(session.next_command()))

    under_way = session.next_command()
    del game.sessions["builder"]
    if arrived:
        game.submit(as_builder(under_way))
    session.cut_off()
    session.receive(snapshot(game))
    game.sessions["builder"] = session
    game.send_commands("builder")

    assert [type(event).__name__ for event in game.events] == [
        *["PlayerChatEvent"] * 2,
        *("BlockPlaceEvent", "BlockRemoveEvent", "BlockPlaceEvent"),
        *("PlayerMoveEvent", "PlayerToggleFlightEvent", "PlatformPlayerTurnChangeEvent"),
    ]
    assert session.question() is None
    assert session.observation().refused == ()


def test_a_snapshot_on_the_same_socket_does_not_resend_what_is_under_way(game):
    session = planning(game, PLAN)
    session.next_command()

    session.receive(snapshot(game))

    assert session.next_command() is None


@pytest.mark.parametrize("code", ["tooFast", "notStored"])
def test_a_command_that_the_room_could_not_take_yet_is_sent_again(game, code):
    session = planning(game, PLAN[2:])

    session.receive(messages.Refused(code=code, reason="Later.", ref=session.next_command().ref))

    assert session.held_back
    assert session.next_command().cell == (0, 1, 0)
    assert session.observation().refused == ()


def test_an_answer_that_comes_a_turn_late_is_dropped_and_the_agent_asked_afresh(game):
    session = game.sessions["builder"]
    stale = session.question()
    game.submit(EndTurn(role_id="builder"))
    game.submit(EndTurn(role_id="architect"))

    assert session.question() is None
    session.answer(stale, PLAN)

    assert session.next_command() is None
    assert session.question().turn == stale.turn + 2


def test_a_new_process_hears_only_what_was_said_after_its_own_last_line(game):
    game.submit(Chat(role_id="builder", message="Done."))
    game.submit(EndTurn(role_id="builder"))
    game.submit(Chat(role_id="architect", message="Next."))
    game.submit(EndTurn(role_id="architect"))
    session = Session()

    session.receive(snapshot(game))

    assert session.question().heard == ("Next.",)


def test_an_agent_that_crashes_before_the_start_quits_once_the_game_has_begun():
    game = OfflineGame(zoned_task(), usual_roles())
    session = Session()
    session.leave()

    session.receive(snapshot(game))
    assert session.next_command() is None
    game.start(["architect", "builder"])
    session.receive(snapshot(game))

    assert isinstance(session.next_command(), Quit)
