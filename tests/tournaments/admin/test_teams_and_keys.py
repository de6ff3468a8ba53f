import re

from django.contrib.auth.models import User

from tests.support import building
from tests.support.console import Researcher, said
from tournaments import keys
from tournaments.access import Actor
from tournaments.console.pages import page_of, url_of
from tournaments.models import ApiKey, JoinRequest, Team, Tournament


def test_whoever_makes_a_team_is_in_it(db):
    user = User.objects.create_user("new", is_staff=True)

    Researcher(user).submit(url_of(Team, "add"), name="Lab")

    assert [team.name for team in user.teams.all()] == ["Lab"]


def test_a_colleague_asks_to_join_and_sees_the_work_once_approved(researcher, team, tournament):
    colleague, owner = Researcher(building.staff_member("colleague")), Researcher(researcher)

    asked = colleague.submit(url_of(Team, "join"), team="team of RESEARCHER")
    assert said(asked) == ["You have asked to join Team of researcher."]
    assert colleague.listed(Tournament) == []
    asking = JoinRequest.objects.get()
    assert colleague.post(page_of(asking, "answer"), {"approve": ""}).status_code == 404
    assert "1 person has asked to join your team." in owner.get("/admin/").text

    owner.post(page_of(asking, "answer"), {"approve": ""})

    assert colleague.listed(Tournament) == [tournament]
    assert not JoinRequest.objects.exists()


def test_a_rejected_request_is_gone_and_grants_nothing(researcher, team):
    stranger = building.staff_member("stranger")
    Researcher(stranger).submit(url_of(Team, "join"), team=str(team.pk))

    Researcher(researcher).act(JoinRequest, "reject", JoinRequest.objects.all())

    assert not JoinRequest.objects.exists()
    assert list(team.members.all()) == [researcher]


def test_the_last_member_cannot_leave_a_team_with_tournaments(researcher, team, tournament):
    left = Researcher(researcher).post(
        page_of(team, "remove"), {"member": researcher.pk}, follow=True
    )

    assert said(left) == ["The last member cannot leave a team that has tournaments."]
    assert list(team.members.all()) == [researcher]


def test_a_key_is_shown_once_acts_as_its_maker_and_can_be_revoked(researcher, team):
    client = Researcher(researcher)

    shown = client.submit(url_of(ApiKey, "new"), name="Script")
    secret = re.search(r"gl_[\w-]{43}", shown.text)[0]
    key = keys.recognise(secret)

    assert "no-store" in shown["Cache-Control"]
    assert Actor.of_key(key) == Actor(frozenset([team.pk]), researcher, key)
    for url in (page_of(key), page_of(key, "history"), url_of(ApiKey, "changelist")):
        assert secret not in client.get(url).text
    assert said(client.act(ApiKey, "revoke", [key])) == ["Revoked 1 API key."]
    assert keys.recognise(secret) is None
    assert said(client.act(ApiKey, "revoke", [key])) == [
        f"Skipped 1. It was already revoked. {key}"
    ]


def test_a_key_cannot_be_made_for_another_team_or_for_an_agent(researcher):
    other = building.staff_member("rival").teams.get()
    client = Researcher(researcher)

    client.submit(url_of(ApiKey, "new"), name="Script", team=other.pk)
    client.submit(url_of(ApiKey, "new"), name="Script", scope="agent")

    assert not ApiKey.objects.exists()
