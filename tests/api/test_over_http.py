"""A running server, called as the plugin, upstream's scripts and the manual call it."""

import json
import re

import httpx

from games.models import Game
from tests.support.api import Caller
from tests.support.building import PluginGame
from tests.support.documents import TOWER, block_changes
from tests.support.paths import ROOT


def test_the_plugin_plays_a_game_and_a_script_reads_it_without_a_key(
    server, staff, plugin, task, agent_service
):
    challenge = agent_service.challenge
    here = f"tournaments/{task.tournament_id}"
    headers = {"x-api-key": plugin.secret, "accept": "application/json"}
    with httpx.Client(base_url=f"{server.url}/api/v1", headers=headers, timeout=60) as api:
        for path in (here, f"{here}/tasks/{task.pk}", f"{here}/challenges/agent/{challenge.pk}"):
            assert api.get(path).json()["id"] == path[-36:]
        assert api.get(f"agents/{agent_service.pk}").json()["agentChallengeId"] == str(challenge.pk)
        missing = api.get(f"{here}/tasks/mistyped")
        assert (missing.status_code, missing.content) == (404, b"")

        created = api.post(f"{here}/tasks/{task.pk}/games")
        assert (created.status_code, created.json()["completionType"]) == (201, None)
        game = Game.objects.get(pk=created.json()["id"])
        events = PluginGame(game, challenge, agent_service).play()
        events[1]["playerId"] = "\x00\x7f\ufffd"
        # An iterator is sent in chunks, with no length, as Java's clients may send a body.
        receipt = api.post("events", content=iter([json.dumps(events).encode()]))
        assert receipt.json() == {"accepted": 10, "duplicates": 0, "rejected": []}

        path = f"{here}/tasks/{task.pk}/games/{game.pk}"
        updated = api.post(path, json={"completionType": "PLAYER_COMMAND_SUCCESS"})
        assert (updated.status_code, updated.json()["status"]) == (200, "Ended")
        saved = api.post(f"{path}/save").json()

        api.headers["x-api-key"] = staff.secret
        base_url = api.post(f"{here}/bloblink").json()["baseUrl"]
        shown = api.get(path).json()
        download = api.get(f"{here}/challenges/agent/{challenge.pk}/download")

    def read(url):
        return httpx.get(url, timeout=60).raise_for_status().json()

    archive = {"id": str(game.pk), "events": events}
    name = f"{here}/groupId/{challenge.group}/tasks/{task.pk}/games/{game.pk}.json"
    files = f"{base_url}/taskdata/{task.pk}"
    assert (shown["settled"], shown["targetReached"]) == (True, True)
    assert read(saved) == read(f"{base_url}/gamedata/{name}") == archive
    assert read(f"{files}/initialGameState.json")["instructions"] == "Build it together."
    assert read(f"{files}/initialWorldCompleteBlocks.json") == {}
    assert read(f"{files}/targetGameChanges.json") == [
        {"worldChanges": {"blockChanges": block_changes(TOWER)}}
    ]
    assert download.headers["transfer-encoding"] == "chunked"
    assert download.json()["tournaments"][0]["tasks"][0]["games"] == [archive]


def test_the_manuals_examples_run(server):
    manual = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    names = {"url": server.url, "key": Caller.with_key().secret}

    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)

    names["api"].close()
    assert (len(names["codes"]), len(names["target"])) == (50, 1)
