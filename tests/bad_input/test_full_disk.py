"""The embedded database and the blobs, on a disk that fills up or cannot be written."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import httpx
import psutil
import pytest
from django.db import connection

from games import lifecycle
from tests.support import building
from tests.support.api import Caller
from tests.support.console import Researcher
from tests.support.disks import LimitedFiles, small_disk
from tests.support.players import PATIENCE_SECONDS, arrive, new_link
from tests.support.server import greenlands, wait_until

pytestmark = pytest.mark.embedded

CSRF = "a" * 32


@pytest.fixture
def disk(tmp_path, unstarted_server):
    if connection.vendor != "sqlite" or not psutil.LINUX:
        pytest.skip("Only the embedded database, on Linux, is on a disk that a test can fill")
    folder = tmp_path / "disk"
    folder.mkdir()
    made = small_disk(folder)
    unstarted_server.prefix = made.prefix
    unstarted_server.environment |= {
        "GREENLANDS_DATA_DIR": str(folder),
        "DATABASE_URL": "",
        "TMPDIR": str(folder),
    }
    yield made
    unstarted_server.stop()
    made.close()


def move_in(disk, tmp_path):
    """Put the test's database on the disk."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(tmp_path / "copy.sqlite3")])
    shutil.copy(tmp_path / "copy.sqlite3", disk.from_outside / "greenlands.sqlite3")


def stored(disk, tmp_path, *queries):
    """What is on the disk once the server is dead."""
    for file in disk.from_outside.glob("greenlands.sqlite3*"):
        shutil.copy(file, tmp_path)
    with closing(sqlite3.connect(tmp_path / "greenlands.sqlite3")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [[value for (value,) in database.execute(query)] for query in queries]


def make_key(server, name, **options):
    command = [*server.prefix, *greenlands("create_api_key", name, "--scope=staff")]
    return subprocess.run(
        command, env=server.environment, capture_output=True, text=True, **options
    )


def test_a_full_disk_is_named_and_nothing_is_acknowledged_that_was_not_stored(
    disk, unstarted_server, tmp_path, researcher, human_challenge, task
):
    game = lifecycle.create(task)
    events = building.PluginGame(game).play()
    links = [new_link(human_challenge, role=role) for role in task.tournament.roles.all()]
    late = new_link(human_challenge)
    cookies = {"sessionid": Researcher(researcher).cookies["sessionid"].value, "csrftoken": CSRF}
    headers = {"x-api-key": Caller.with_key(user=researcher).secret, "X-CSRFToken": CSRF}
    move_in(disk, tmp_path)
    server = unstarted_server.start()
    web = httpx.Client(
        base_url=server.url, headers=headers, cookies=cookies, timeout=PATIENCE_SECONDS
    )
    people = [arrive(server, link) for link in links]
    people[0].until("rollCall")
    builder, architect = (person.sit() for person in reversed(people))
    architect.started(), builder.started()
    assert web.post("/api/v1/events", json=events[:3]).json()["accepted"] == 3

    def paused():
        architect.send("fly", isFlying=True)
        architect.send("ping")
        architect.until("ping")
        return "notStored" in "".join(architect.heard)

    with disk.full(server) as also_full:
        architect.send("chat", message="Kept for later " * 100, ref=1000)
        wait_until(paused, "the game to pause")
        replies = [
            web.post("/api/v1/events", json=events),
            web.post("/api/v1/events", content=json.dumps(events) + " " * 5_000_000),
            web.post("/admin/tournaments/team/add/", data={"name": "Lost"}),
            web.post("/admin/tasks/task/upload/", files={"files": ("a.json", b" " * 5_000_000)}),
            web.post(late.get_absolute_url()),
        ]
        command = make_key(server, "Lost", **also_full)
        assert "Kept for later" not in "".join(architect.heard + builder.heard)

    assert [(reply.status_code, "full" in reply.text) for reply in replies] == [(503, True)] * 5
    assert (command.returncode, command.stdout) == (1, "")
    assert "disk" in command.stderr
    assert "Traceback" not in command.stderr

    architect.until("events", ref=1000)
    receipt = web.post("/api/v1/events", json=events).json()
    assert receipt == {"accepted": len(events) - 3, "duplicates": 3, "rejected": []}
    assert web.post("/admin/tournaments/team/add/", data={"name": "Kept"}).status_code == 302
    web.close()
    server.kill()
    assert stored(
        disk,
        tmp_path,
        f"SELECT count(*) FROM games_event WHERE game_id = '{game.pk.hex}'",
        "SELECT count(*) FROM games_event WHERE body LIKE '%Kept for later%'",
        "SELECT name FROM tournaments_team ORDER BY name",
        "SELECT name FROM tournaments_apikey",
        "SELECT count(*) FROM live_visit",
    ) == [[len(events)], [1], ["Kept", "Team of researcher"], ["Test"], [2]]


def test_a_data_folder_that_cannot_be_written_is_named(disk, unstarted_server, tmp_path):
    if isinstance(disk, LimitedFiles):
        pytest.skip("Nothing can be mounted here")
    move_in(disk, tmp_path)
    disk.make_read_only()
    serving = [*disk.prefix, *greenlands("serve", "--port", unstarted_server.port)]
    options = {"env": unstarted_server.environment, "capture_output": True, "text": True}

    for result in (make_key(unstarted_server, "Lost"), subprocess.run(serving, **options)):
        assert (result.returncode, result.stdout) == (1, "")
        assert f"The data folder {disk.folder} cannot be written" in result.stderr
        assert "Traceback" not in result.stderr
