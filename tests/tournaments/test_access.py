import io

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from agents import keys as agent_keys
from agents.models import AgentService
from tests.support import building
from tournaments import keys, teams
from tournaments.access import Actor, visible
from tournaments.models import ApiKey, Tournament


@pytest.fixture
def rival(db):
    return building.staff_member("rival")


def reached_by(secret):
    return list(visible(Tournament.objects.all(), Actor.of_key(keys.recognise(secret))))


def test_a_key_from_the_command_is_stored_as_a_hash_and_can_be_revoked(tournament):
    out = io.StringIO()
    call_command("create_api_key", "plugin", "--scope=plugin", stdout=out)
    [secret] = out.getvalue().splitlines()

    assert reached_by(secret) == [tournament]
    assert secret not in str(list(ApiKey.objects.values()))
    keys.revoke(ApiKey.objects.all())
    assert keys.recognise(secret) is None


def test_a_key_reaches_no_further_than_its_maker_does_now(tournament, researcher, team):
    secret = keys.issue(ApiKey(name="mine", scope="staff", user=researcher, team=team))
    assert reached_by(secret) == [tournament]

    team.members.clear()
    assert reached_by(secret) == []

    researcher.is_active = False
    researcher.save()
    assert keys.recognise(secret) is None


def test_an_agents_key_reaches_no_team(agent_service):
    _, secret = agent_keys.issue(agent_service)

    assert reached_by(secret) == []
    assert agent_keys.service_of(keys.recognise(secret)) == agent_service


def test_a_competitor_sees_its_service_but_not_the_tournament(agent_challenge, rival):
    building.agent_service(agent_challenge, "Baseline")
    own = building.agent_service(agent_challenge, "Entry", owning_team=rival.teams.get())
    actor = Actor.of_user(rival)

    assert list(visible(AgentService.objects.all(), actor)) == [own]
    assert list(visible(Tournament.objects.all(), actor)) == []


def test_a_team_with_tournaments_always_keeps_a_member(tournament, team, researcher, rival):
    with pytest.raises(ValidationError, match="last member"):
        teams.leave(team, researcher)

    teams.approve(teams.ask_to_join(team, rival))
    teams.leave(team, researcher)

    assert list(team.members.all()) == [rival]
    assert not team.join_requests.exists()
