"""What must hold for any engine. A new one adds its entry to `EXAMPLES`, and nothing else."""

import asyncio
import json
from dataclasses import dataclass
from uuid import uuid4

import msgspec
import pytest
from django.core.management import call_command
from django.urls import reverse

from games import lookup, settlement
from games.live.engines import live_engines
from games.live.viewer.presenters import PRESENTERS
from games.models import Game
from greenlands.toolkit import kits, offline
from greenlands.toolkit.release import Release
from greenlands.toolkit.room import play_seat
from greenlands.world import commands, messages, rules
from greenlands.world.blocks.actions import Remove
from greenlands.world.clock import SECOND
from greenlands.world.doom.actions import Act
from greenlands.world.engines import ENGINES
from greenlands.world.findings import InvalidTask
from greenlands.world.replay import host_events, replay
from greenlands.world.scores import score
from greenlands.world.state import initial_state
from greenlands.world.taskfile import dump_task, load_task, parse_task, task_files
from tasks import publishing
from tests.support import building, documents, doom, players
from tests.support.paths import ROOT
from tests.support.server import wait_until
from tournaments.models import Tournament
from tournaments.roles import add_roles


@dataclass
class Example:
    document: dict
    # By role, the baselines that win the task.
    winners: dict[str, str]
    command: commands.Command


EXAMPLES = {
    "blocks": Example(
        documents.task_document(),
        {"Architect": "architect", "Builder": "builder"},
        Remove(cell=(0, 0, 0)),
    ),
    "doom": Example(
        doom.document(settings={"labelsBuffer": True, "ticRate": 350}),
        {"Player": "doom-aim"},
        Act(action=[0, 0, 0]),
    ),
}


@pytest.fixture(params=ENGINES)
def engine(request):
    return ENGINES[request.param]


@pytest.fixture
def installed(engine):
    if reason := live_engines()[engine.name].unavailable():
        pytest.skip(reason)


@pytest.fixture
def roles(engine):
    return engine.usual_roles(str(uuid4()), str(uuid4()))


@pytest.fixture
def definition(engine, roles):
    limited = EXAMPLES[engine.name].document | {"gameLimits": {"maxTimeOutSeconds": 600}}
    return parse_task(limited, roles).definition


@pytest.fixture
def task(team, roles, definition):
    tournament = Tournament.objects.create(team=team, name="Any engine")
    add_roles(tournament, roles)
    return publishing.create(tournament, definition)


@pytest.fixture
def started(engine, roles, definition):
    start = commands.Start(players={role.id: "someone" for role in engine.cast(definition, roles)})
    return replay(definition, roles, rules.decide(initial_state(definition, roles), start, 0))


def test_it_has_every_part(engine):
    modules = ROOT / "games/live/static/live/engines" / engine.name

    assert engine.name in live_engines().keys() & PRESENTERS.keys()
    assert kits.kit_for(engine.name).stand_in is not None
    assert {"needs", "play", "replay", "task"} <= {path.stem for path in modules.glob("*.js")}


def test_a_stored_task_imports_again_unchanged(roles, definition):
    stored = json.loads(json.dumps(dump_task(definition)))

    assert load_task(stored) == parse_task(stored, roles).definition == definition
    assert task_files(load_task(stored)) == task_files(definition) != {}


def test_a_faulty_task_is_refused_by_field(roles, definition):
    with pytest.raises(InvalidTask) as raised:
        parse_task(dump_task(definition) | {"name": " "}, roles)

    assert [problem.field for problem in raised.value.findings.problems] == ["name"]


def test_every_seat_and_staff_get_a_snapshot(engine, roles, started):
    for role in (*roles, None):
        sent = messages.encode(messages.snapshot_for(started, role, "game", 0))
        assert messages.decode_from_server(sent).engine == engine.name


def test_another_engines_commands_are_refused(engine, started):
    foreign = [example.command for name, example in EXAMPLES.items() if name != engine.name]
    for role_id in started.present:
        for command in foreign:
            sent = msgspec.structs.replace(command, role_id=role_id)
            assert isinstance(rules.decide(started, sent, 1), commands.Refusal)


@pytest.mark.parametrize(
    ("command", "seconds", "completion_type"),
    [
        (commands.Quit(), 1, "ABORT_PLAYER_LEAVE"),
        (commands.Tick(), 600, "ABORT_TIME_OUT"),
        (commands.Stop(reason="By staff."), 1, None),
    ],
)
def test_the_shared_endings_end_it(roles, started, command, seconds, completion_type):
    sent = msgspec.structs.replace(command, role_id=started.present[0])

    state = replay(started.task, roles, rules.decide(started, sent, seconds * SECOND))

    assert (state.ended, state.completion_type) == (True, completion_type)
    assert score(state).target_reached is False


def test_its_baselines_win_and_the_events_replay_to_the_same_result(
    engine, installed, roles, definition
):
    winners = EXAMPLES[engine.name].winners
    agents = {role: kits.baselines()[name]() for role, name in winners.items()}

    outcome = offline.play(definition, agents, roles)

    replayed = replay(definition, roles, host_events(map(msgspec.json.encode, outcome.events)))
    assert (outcome.completion_type, outcome.target_reached) == ("PLAYER_COMMAND_SUCCESS", True)
    assert score(replayed).scores == outcome.scores
    assert outcome.scores[engine.main_score] > 0


def test_staff_get_a_thumbnail_and_a_preview(client, researcher, task):
    client.force_login(researcher)

    assert client.get(reverse("viewer:thumbnail", args=[task.pk])).content[1:4] == b"PNG"
    assert client.get(reverse("viewer:scene", args=[task.pk])).json()["engine"] == task.engine


def test_a_game_goes_from_join_links_to_codes_an_archive_and_a_release(
    engine, installed, server, roles, task, tmp_path
):
    challenge = building.human_challenge(task)
    cast = engine.cast(task.definition, roles)
    people = [players.arrive(server, players.new_link(challenge)) for _ in cast]

    async def play():
        seats = await asyncio.gather(*(asyncio.to_thread(each.until, "seated") for each in people))
        stand_in = kits.kit_for(engine.name).stand_in
        await asyncio.gather(*(play_seat(seat["url"], seat["ticket"], stand_in) for seat in seats))

    asyncio.run(play())

    game = wait_until(Game.objects.filter(settlement__isnull=False).first)
    seats = [lookup.find_seat(players.code_on(person.page())) for person in people]
    assert {str(seat.role_id) for seat in seats} == {role.id for role in cast}
    assert len(json.loads(lookup.game_with_task(seats[0]))["gameEvents"]) == game.event_count
    assert settlement.discrepancies(game) == []

    call_command("export_dataset", f"--challenge={challenge.pk}", tmp_path / "release")
    release = Release(tmp_path / "release")
    (released,) = release.games()
    assert list(release.problems()) == []
    assert released.task == task.definition
    assert released.replay().world.outcome() == game.settlement.outcome
