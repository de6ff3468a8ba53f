import re

from agents import keys as agent_keys
from agents.models import AgentService
from tests.support import building
from tests.support.console import Researcher
from tournaments import keys
from tournaments.console.pages import page_of, url_of
from tournaments.models import Tournament


def test_a_service_gets_a_key_that_is_shown_once_and_can_be_revoked(researcher, agent_challenge):
    client = Researcher(researcher)
    client.submit(url_of(AgentService, "add"), name="MHB1")
    service = AgentService.objects.get()
    assert (service.challenge, service.created_by) == (agent_challenge, researcher)

    secret = re.search(r"gl_[\w-]{43}", client.post(page_of(service, "new_key")).text)[0]
    key = keys.recognise(secret)
    assert agent_keys.service_of(key) == service
    assert secret not in client.get(page_of(service)).text

    client.post(page_of(service, "revoke_key"), {"key": key.pk})
    assert keys.recognise(secret) is None
    client.post(page_of(service, "delete"), {"post": "yes"})
    assert not AgentService.objects.exists()


def test_another_team_competes_only_in_a_public_tournament(researcher, agent_service):
    user = building.staff_member("rival")
    rival, add = Researcher(user), url_of(AgentService, "add")
    entry = {"name": "Ours", "challenge": agent_service.challenge_id, "type": "Competitor"}
    entry["owning_team"] = user.teams.get().pk

    rival.submit(add, **entry)
    assert rival.listed(AgentService) == []

    Tournament.objects.update(state=Tournament.State.PUBLIC)
    for change, reason in [
        ({"type": "Baseline"}, "an agent is a competitor"),
        ({"owning_team": ""}, "Choose the team"),
        ({"instance_of": agent_service.name}, "has this name"),
    ]:
        assert reason in rival.submit(add, **entry | change).text
    rival.submit(add, **entry)

    (ours,) = rival.listed(AgentService)
    assert rival.get(page_of(ours.challenge)).url == "/admin/"
    Researcher(researcher).submit(page_of(ours), name="Theirs")
    assert [service.name for service in rival.listed(AgentService)] == ["Theirs"]
