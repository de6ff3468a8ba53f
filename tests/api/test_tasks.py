import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tasks.models import Task
from tests.support import building, doom
from tests.support.api import errors, fetch, reply
from tests.support.documents import RED, block_changes, task_document

HAND_TYPED = """\ufeff{
  // A comment, as in the how-to.
  "name": "Typed",
  "turnLimits": {"builder": {"maxTimeOutSeconds": 30},},
  "initialGameState": {"playerStates": {"Architect": {"spawnLocation": {"x": 1, "y": 1, "z": 2}}}},
  "targetGameChanges": [{"worldChanges": {"blockChanges": {"[0,1,0,0,0]": {"type": 181},}}},],
}"""
RED_BLOCK = [{"worldChanges": {"blockChanges": block_changes({(0, 1, 0): RED})}}]


@pytest.fixture
def tasks(tournament):
    return f"tournaments/{tournament.pk}/tasks"


def names(response):
    return [task["name"] for task in reply(response)]


def test_hand_typed_json_is_stored_with_role_ids_and_whole_locations(staff, tournament, tasks):
    architect, builder = (str(role.pk) for role in tournament.roles.all())

    # curl sends this type unless it is told otherwise.
    form = "application/x-www-form-urlencoded"
    made = reply(staff.post(tasks, HAND_TYPED.encode(), content_type=form), 201)

    complete = reply(staff.get(f"{tasks}/{made['id']}/complete"))
    start, target = complete.pop("initialGameState"), complete.pop("targetGameChanges")
    assert made == complete == reply(staff.get(f"{tasks}/{made['id']}"))
    assert (made["state"], made["worldSizeX"], made["worldSizeZ"]) == ("Draft", 0, 0)
    assert made["turnLimits"] == {builder: {"maxTimeOutSeconds": 30}}
    spawn = {"x": 1, "y": 1, "z": 2, "pitch": 0, "yaw": 0}
    assert start["playerStates"] == {architect: {"spawnLocation": spawn}}
    assert reply(fetch(made["initialGameStateBlobUri"])) == start
    assert reply(fetch(made["targetGameChangesBlobUri"])) == target == RED_BLOCK
    assert reply(fetch(made["initialWorldCompleteBlocksBlobUri"])) == {}


def test_the_how_tos_example_is_taken_once_its_roles_are_mapped(staff, tasks, shared_data):
    example = (shared_data / "upstream" / "example-task.jsonc").read_bytes()

    unknown = reply(staff.post(f"{tasks}/upload?preview=true", example))["unknownRoles"]
    mapping = "&".join(f"mapRole={role}=Builder" for role in unknown)

    assert len(unknown) == 4
    assert "Architect" in str(errors(staff.post(tasks, example)))
    assert reply(staff.post(f"{tasks}?{mapping}", example), 201)["warnings"]


def test_a_put_of_the_summary_keeps_the_world_and_publishing_freezes_it(staff, tasks):
    made = reply(staff.post(tasks, task_document(state="Draft", gameLimits={})), 201)
    path = f"{tasks}/{made['id']}"

    staff.put(path, {"TargetGameChanges": RED_BLOCK, "gameLimits": None})
    summary = reply(staff.get(path))
    published = reply(staff.put(path, summary | {"name": "Final", "state": "Published"}))

    assert (published["name"], published["state"]) == ("Final", "Published")
    assert not {"gameLimits", "warnings"} & set(published)
    assert reply(fetch(made["targetGameChangesBlobUri"])) == RED_BLOCK
    assert list(errors(staff.put(path, {"state": "Draft"}))) == ["state"]
    assert reply(staff.get(path)) == published


def test_a_put_meant_for_another_task_is_refused(staff, tournament, tasks, task):
    draft = building.task(tournament, "Draft", state="Draft")

    assert list(errors(staff.put(f"{tasks}/{draft.pk}", {"id": str(task.pk)}))) == ["id"]


def test_a_bad_task_has_each_problem_named(staff, tasks):
    found = errors(staff.post(tasks, {"expectedCompletionDurationSeconds": 86_401}))

    assert set(found) == {"name", "expectedCompletionDurationSeconds"}
    assert "line 2" in errors(staff.post(tasks, b'{\n"name" "x"}'))["body"][0]


def test_only_an_unused_task_can_be_deleted(staff, tournament, tasks, task, human_challenge):
    spare = building.task(tournament, "Spare")

    assert list(errors(staff.delete(f"{tasks}/{task.pk}"))) == ["id"]
    assert staff.delete(f"{tasks}/{spare.pk}").status_code == 204
    assert names(staff.get(tasks)) == ["Tower"]


def test_tasks_are_filtered_by_ids_and_by_agent_challenge(staff, tasks, task, agent_challenge):
    first, second = (building.task(task.tournament, name) for name in "AB")

    assert names(staff.get(f"{tasks}?taskIds={first.pk}&TASKIDS={second.pk}")) == ["A", "B"]
    assert names(staff.get(f"{tasks}?agentchallengeid={agent_challenge.pk}")) == ["Tower"]
    assert names(staff.get(f"{tasks}?agentChallengeId={task.pk}")) == []


def test_another_engines_task_takes_the_same_routes(staff, tasks):
    made = reply(staff.post(tasks, doom.document(state="Draft")), 201)
    path = f"{tasks}/{made['id']}"

    published = reply(staff.put(path, {"state": "Published", "seed": 7}))

    published.pop("warnings", None)
    assert [published[key] for key in ("engine", "scenario", "seed")] == ["doom", "basic", 7]
    assert published["targetGameChangesBlobUri"] is None
    assert reply(staff.get(tasks)) == [published] == [reply(staff.get(f"{path}/complete"))]


def test_a_preview_names_each_problem_by_file_and_field_and_adds_nothing(staff, tasks):
    stranger = task_document("Odd", players={"Mason": {}})
    files = [
        SimpleUploadedFile("good.json", HAND_TYPED.encode()),
        SimpleUploadedFile("list.json", json.dumps([task_document(), stranger]).encode()),
    ]

    report = reply(staff.client.post(f"/api/v1/{tasks}/upload?preview=1", {"files": files}))

    assert [
        (entry["source"], entry["verdict"], [problem["field"] for problem in entry["problems"]])
        for entry in report["entries"]
    ] == [
        ("good.json", "add", []),
        ("list.json[0]", "add", []),
        ("list.json[1]", "refuse", ["initialGameState.playerStates.Mason"]),
    ]
    assert (report["unknownRoles"], report["taskIds"]) == (["Mason"], [])
    assert not Task.objects.exists()


def test_an_upload_with_a_refused_task_adds_none_unless_told_to(staff, tasks):
    documents = [task_document(), task_document("Odd", players={"Mason": {}})]

    refused = errors(staff.post(f"{tasks}/upload", documents))

    assert list(refused) == ["body[1]: initialGameState.playerStates.Mason"]
    assert names(staff.get(tasks)) == []
    assert staff.post(f"{tasks}/upload?skipRefused=true", documents).status_code == 201
    assert names(staff.get(tasks)) == ["Tower"]


def test_a_zip_is_mapped_published_and_added_once(staff, tasks):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        document = task_document(state="Draft", players={"Mason": {}})
        archive.writestr("tasks/odd.json", json.dumps(document))
    path = f"{tasks}/upload?publish=true&mapRole=Mason=Builder"

    first = reply(staff.post(path, packed.getvalue(), content_type="application/zip"), 201)
    second = reply(staff.post(path, packed.getvalue(), content_type="application/zip"))

    assert first["taskIds"] == [str(Task.objects.published().get().pk)]
    assert (second["taskIds"], second["entries"][0]["verdict"]) == ([], "known")
