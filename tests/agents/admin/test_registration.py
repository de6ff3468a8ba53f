import re

from agents import keys as agent_keys
from agents.models import AgentService
from tests.support import building
from tests.support.console import Researcher
from tournaments import keys
from tournaments.console.pages import page_of, url_of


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


def test_a_competitor_reaches_its_own_service_and_cannot_change_its_standing(
    researcher, agent_service
):
    organiser, rival = Researcher(researcher), Researcher(building.staff_member("rival"))
    add = url_of(AgentService, "add")
    entry = {"name": "Ours", "challenge": agent_service.challenge_id, "type": "Competitor"}
    rival.submit(add, **entry, owning_team="Team of rival")
    assert rival.listed(AgentService) == []

    organiser.submit(add, **entry, owning_team="Team of rival")
    (ours,) = rival.listed(AgentService)
    organiser.submit(page_of(ours), instance_of="Family")
    assert rival.get(page_of(ours.challenge)).url == "/admin/"
    assert "has this name" in rival.submit(page_of(ours), name=agent_service.name).text
    rival.submit(page_of(ours), name="Better", type="Baseline", instance_of="x", owning_team="")

    (ours,) = rival.listed(AgentService)
    assert (ours.name, ours.type, ours.instance_of) == ("Better", "Competitor", "Family")
    assert "gl_" in rival.post(page_of(ours, "new_key")).text
