from games import lifecycle
from games.live.models import JoinLink
from games.models import Game
from tasks import challenges
from tests.support import building
from tests.support.console import Researcher, said, table
from tournaments.console.pages import page_of


def test_join_codes_come_in_bulk_as_csv(researcher, task, agent_service):
    challenge = agent_service.challenge

    made = Researcher(researcher).submit(page_of(challenge, "join_codes"), count=30)

    rows = table(made.context["download"])
    argument = f"{task.tournament_id}:{challenge.pk}:{task.pk}:{agent_service.pk}"
    assert {row["minecraft_command"] for row in rows} == {
        f"/greenlands:join-task-with-agent {argument}"
    }
    assert {row["url"] for row in rows} == {
        f"http://testserver/join/{link.token}" for link in JoinLink.objects.all()
    }
    assert len(rows) == 30


def test_a_shared_link_is_found_by_pasting_it_and_revoked(researcher, task, human_challenge):
    client = Researcher(researcher)
    form = page_of(human_challenge, "join_codes")
    made = client.submit(form, count=2, single_use=False, task=task.pk, expires_in_seconds=3600)

    (link,) = client.listed(JoinLink, q=table(made.context["download"])[0]["url"])
    assert (link.single_use, link.task, link.has_expired) == (False, task, False)
    assert said(client.act(JoinLink, "revoke", [link])) == ["Revoked 1 join link."]
    assert said(client.act(JoinLink, "revoke", JoinLink.objects.all())) == [
        "Revoked 1 join link.",
        f"Skipped 1. It was already revoked. {link}",
    ]
    assert [row["leads_to"] for row in table(client.act(JoinLink, "download_csv", [link]))] == [
        "Tower"
    ]


def test_an_ended_challenge_gives_no_codes(researcher, human_challenge):
    challenges.end(human_challenge)

    refused = Researcher(researcher).submit(page_of(human_challenge, "join_codes"))

    assert "This challenge has ended." in refused.text
    assert not JoinLink.objects.exists()


def test_a_minecraft_game_that_hangs_can_be_closed(researcher, task):
    game = lifecycle.create(task)
    building.send(building.PluginGame(game).play(ending=None))
    client = Researcher(researcher)

    assert said(client.post(page_of(game, "stop"), follow=True)) == ["The game is closed."]
    assert Game.objects.get().status == Game.Status.ABANDONED
    assert said(client.post(page_of(game, "stop"), follow=True)) == ["The game had already ended."]
