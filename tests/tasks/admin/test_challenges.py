from tasks.models import AgentChallenge, HumanChallenge, Task
from tests.support import building
from tests.support.console import Researcher, said
from tournaments.console.pages import page_of, url_of


def test_a_challenge_takes_six_thousand_tasks(researcher, tournament):
    Task.objects.bulk_create(
        Task(tournament=tournament, name=f"Task {n}", state="Published", document={})
        for n in range(6000)
    )
    client = Researcher(researcher)
    offered = client.get(url_of(Task, "choices", tournament=tournament.pk)).json()["tasks"]

    task_ids = ",".join(task_id for task_id, _ in offered)
    client.submit(url_of(HumanChallenge, "add"), name="All", task_ids=task_ids, games_per_task=3)

    challenge = HumanChallenge.objects.get()
    assert (challenge.tasks.count(), challenge.games_per_task) == (6000, 3)


def test_a_challenge_refuses_drafts_strangers_tasks_and_nothing(researcher, tournament):
    draft = building.task(tournament, "Arch", state="Draft")
    theirs = building.task(building.tournament(building.staff_member("rival").teams.get()))
    client, add = Researcher(researcher), url_of(HumanChallenge, "add")

    for task_ids, reason in {
        draft.pk: "is a draft",
        theirs.pk: "not in this tournament",
        "": "Choose one or more tasks",
        "1,2": "not task ids",
    }.items():
        assert reason in client.submit(add, name="People", task_ids=task_ids).text
    assert not HumanChallenge.objects.exists()


def test_a_selection_in_the_task_list_becomes_a_challenge(researcher, tournament, task):
    client, draft = Researcher(researcher), building.task(tournament, "Arch", state="Draft")

    form = client.act(Task, "make_challenge", [task, draft])
    assert said(form) == ["Skipped 1. A draft cannot be played. Publish it first. Arch"]
    client.submit(form.wsgi_request.get_full_path(), name="People")

    assert list(HumanChallenge.objects.get().tasks.all()) == [task]


def test_an_agent_challenge_inherits_tasks_even_later_ones(researcher, task, human_challenge):
    client, builder = Researcher(researcher), task.tournament.roles.get(name="Builder")
    add = url_of(AgentChallenge, "add", sources=human_challenge.pk)

    client.submit(add, name="Agents", role=builder.pk)
    later = building.task(task.tournament, "Wall")
    added = client.submit(page_of(human_challenge, "more_tasks"), task_ids=f"{later.pk},{task.pk}")

    assert said(added) == ["Added 1 task.", "Skipped 1. It was already in the challenge. Tower"]
    challenge = AgentChallenge.objects.get()
    assert challenge.agent_role == builder
    assert list(challenge.playable_tasks()) == [task, later]


def test_an_agent_challenge_stays_within_one_tournament(researcher, team, human_challenge):
    other = building.human_challenge(building.task(building.tournament(team, "Other")))
    role = other.tournament.roles.first()

    refused = Researcher(researcher).submit(
        url_of(AgentChallenge, "add"), name="Agents", sources=human_challenge.pk, role=role.pk
    )

    assert "Choose only challenges of Other." in refused.text


def test_settings_change_and_a_challenge_ends_once(researcher, agent_challenge):
    client = Researcher(researcher)

    assert said(client.submit(page_of(agent_challenge), games_per_task=9)) == ["Saved."]
    assert said(client.act(AgentChallenge, "end", [agent_challenge])) == [
        "Ended 1 agent challenge."
    ]
    again = client.post(page_of(agent_challenge, "end"), follow=True)

    assert said(again) == ["Skipped 1. It had already ended. Agents"]
    assert AgentChallenge.objects.values_list("state", "games_per_task").get() == ("Ended", 9)
