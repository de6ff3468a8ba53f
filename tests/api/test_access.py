"""Keys that are wrong, revoked or narrowed. tests/access/ tries every route as every caller."""

from django.db import transaction

from agents import keys as agent_keys
from tests.access.api_rules import RULES, SERVICE, TOURNAMENT, body_for
from tests.support import building
from tests.support.api import Caller, errors, reply
from tournaments import keys
from tournaments.models import ApiKey


def answers(caller, world):
    """Each call is undone, so that every one meets the same objects."""
    found = {}
    for route in RULES:
        method, path = route.split()
        with transaction.atomic():
            response = caller.call(method, world.url(path), body_for(route, world))
            found[route] = response.status_code, response.getvalue()
            transaction.set_rollback(True)
    return found


def test_a_wrong_key_and_a_revoked_key_are_401(staff, world):
    keys.revoke(ApiKey.objects.all())

    for caller in (Caller("gl_wrong"), staff):
        found = answers(caller, world)
        assert [route for route, (status, _) in found.items() if status != 401] == ["GET health"]


def test_being_signed_in_to_the_admin_is_not_a_key(researcher):
    caller = Caller()
    caller.client.force_login(researcher)

    assert errors(caller.get("teams"), 401) == {"request": ["Send a key in the x-api-key header."]}


def test_another_teams_plugin_key_gets_empty_404s(world):
    caller = Caller.with_key("plugin", team=building.staff_member("other").teams.get())

    found = answers(caller, world)

    plugins = [route for route in RULES if "plugin" in RULES[route][1] and "{" in route]
    assert {route: found[route] for route in plugins} == dict.fromkeys(plugins, (404, b""))


def test_an_agents_key_reaches_only_its_own_service(world):
    sibling = Caller(agent_keys.issue(building.agent_service(world.agent))[1])

    assert sibling.get(world.url(SERVICE)).status_code == 404
    assert sibling.get(world.url(f"{SERVICE}/connectioninfo")).status_code == 404


def test_a_key_limited_to_one_team_does_not_reach_its_users_other_teams(researcher, world):
    other = world.rival.teams.get()
    other.members.add(researcher)
    limited = Caller.with_key(user=researcher, team=other)

    assert reply(limited.get("teams/me")) == [str(other.pk)]
    assert limited.get(world.url(TOURNAMENT)).status_code == 404
    assert limited.post("teams", {"name": "Third"}).status_code == 403
