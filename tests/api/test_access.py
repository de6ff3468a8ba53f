"""Every route, as every kind of caller. A route with no row here fails the first test."""

from django.db import transaction

from agents import keys as agent_keys
from games.api.urls import urlpatterns
from tests.support import building
from tests.support.api import Caller, errors, operations, reply
from tests.support.documents import task_document
from tournaments import keys
from tournaments.api.endpoint import Endpoint
from tournaments.models import ApiKey

TEAM = "teams/{teamId}"
REQUEST = f"{TEAM}/joinrequests/{{requestId}}"
TOURNAMENT = "tournaments/{tournamentId}"
TASK = f"{TOURNAMENT}/tasks/{{taskId}}"
GAME = f"{TASK}/games/{{gameId}}"
SERVICE = "agents/{agentId}"

# What the owner is answered, and who else gets that answer: "plugin" and "agent" keys, the
# "competitor" whose service it is, and any "staff", who see only their own. The owner's 400s
# are refusals to delete or edit what is in use.
RULES = {
    "GET health": (200, "nobody plugin agent staff"),
    "GET teams": (200, "staff"),
    "POST teams": (201, "staff"),
    "GET teams/me": (200, "staff"),
    f"GET {TEAM}": (200, ""),
    f"PUT {TEAM}": (200, ""),
    f"DELETE {TEAM}": (400, ""),
    f"PUT {TEAM}/leave": (400, ""),
    f"GET {TEAM}/joinrequests": (200, ""),
    f"POST {TEAM}/joinrequests": (400, ""),
    f"GET {REQUEST}": (200, ""),
    f"PUT {REQUEST}/approve": (200, ""),
    f"PUT {REQUEST}/reject": (204, ""),
    "GET users/currentuser/ownershipids": (200, "staff"),
    "GET users/{userId}/ownershipids": (200, ""),
    "GET tournaments": (200, "staff"),
    "POST tournaments": (201, ""),
    f"GET {TOURNAMENT}": (200, "plugin"),
    f"PUT {TOURNAMENT}": (200, ""),
    f"DELETE {TOURNAMENT}": (400, ""),
    f"POST {TOURNAMENT}/bloblink": (200, ""),
    f"GET {TOURNAMENT}/tasks": (200, ""),
    f"POST {TOURNAMENT}/tasks": (201, ""),
    f"POST {TOURNAMENT}/tasks/upload": (201, ""),
    f"GET {TASK}": (200, "plugin"),
    f"PUT {TASK}": (400, ""),
    f"DELETE {TASK}": (400, ""),
    f"GET {TASK}/complete": (200, ""),
    f"GET {TASK}/games": (200, ""),
    f"POST {TASK}/games": (201, "plugin"),
    f"GET {GAME}": (200, ""),
    f"POST {GAME}": (200, "plugin"),
    f"DELETE {GAME}": (204, ""),
    f"POST {GAME}/events": (200, ""),
    f"POST {GAME}/save": (200, "plugin"),
    f"POST {GAME}/evalute": (200, ""),
    f"POST {GAME}/evaluate": (200, ""),
    "GET agents": (200, "staff"),
    "POST agents": (201, ""),
    f"GET {SERVICE}": (200, "plugin agent competitor"),
    f"PUT {SERVICE}": (200, "competitor"),
    f"DELETE {SERVICE}": (400, "competitor"),
    f"GET {SERVICE}/connectioninfo": (200, "agent competitor"),
    f"GET {SERVICE}/keys": (200, "competitor"),
    f"POST {SERVICE}/keys": (201, "competitor"),
    f"GET {SERVICE}/keys/{{keyId}}": (200, "competitor"),
    f"DELETE {SERVICE}/keys/{{keyId}}": (204, "competitor"),
    "POST events": (200, "plugin staff"),
    "POST completion-codes/lookup": (200, ""),
    "POST completion-codes/check": (200, "staff"),
}
for kind in ("human", "agent"):
    challenge = f"{TOURNAMENT}/challenges/{kind}/{{challengeId}}"
    RULES |= {
        f"GET challenges/{kind}": (200, "staff"),
        f"GET {TOURNAMENT}/challenges/{kind}": (200, ""),
        f"POST {TOURNAMENT}/challenges/{kind}": (201, ""),
        f"GET {challenge}": (200, "plugin" if kind == "agent" else ""),
        f"DELETE {challenge}": (400, ""),
        f"PUT {challenge}/end": (204, ""),
        f"PUT {challenge}/updatedatacollectioninfo": (200, ""),
        f"GET {challenge}/download": (200, ""),
        f"POST {challenge}/joincodes": (201, ""),
    }

# Where another team's staff get neither the owner's answer nor a 404.
OUTSIDERS = {f"POST {TEAM}/joinrequests": 201, "POST tournaments": 400, "POST agents": 400}


def body_for(route, world):
    code = world.game.seats.first().completion_code.encode()
    special = {
        "POST events": [],
        "POST completion-codes/check": code.encode(),
        f"POST {TOURNAMENT}/tasks": task_document("New"),
        f"POST {TOURNAMENT}/tasks/upload": [task_document("New")],
    }
    usual = {
        "name": "New",
        "teamId": str(world.team.pk),
        "taskIds": [str(world.task.pk)],
        "humanChallengeIds": [str(world.human.pk)],
        "tournamentRoleIdSupported": str(world.agent.agent_role_id),
        "agentChallengeId": str(world.agent.pk),
        "count": 1,
        "code": code,
        **({"roles": [{"name": "Player"}]} if route == "POST tournaments" else {}),
    }
    return special.get(route, usual)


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


def statuses(caller, world):
    return {route: status for route, (status, _) in answers(caller, world).items()}


def expected(allowed, otherwise):
    return {
        route: status if allowed & set(others.split()) else otherwise(route)
        for route, (status, others) in RULES.items()
    }


def views(patterns):
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from views(pattern.url_patterns)
        else:
            yield pattern.callback.view_class


def test_every_route_has_a_rule_and_only_the_known_ones_need_no_key():
    routes = {f"{method} {path.removeprefix('/api/v1/')}" for method, path in operations()}
    keyless = {view.__name__ for view in views(urlpatterns) if not issubclass(view, Endpoint)}

    assert routes == set(RULES)
    assert keyless == {"Health", "Schema", "Docs", "Blob"}


def test_the_owner_reaches_everything(staff, world):
    assert statuses(staff, world) == {route: status for route, (status, _) in RULES.items()}


def test_no_key_a_wrong_key_and_a_revoked_key_are_401(staff, world):
    keys.revoke(ApiKey.objects.all())

    for caller in (Caller(), Caller("gl_wrong"), staff):
        assert statuses(caller, world) == expected({"nobody"}, lambda route: 401)


def test_being_signed_in_to_the_admin_is_not_a_key(researcher):
    caller = Caller()
    caller.client.force_login(researcher)

    assert errors(caller.get("teams"), 401) == {"request": ["Send a key in the x-api-key header."]}


def test_a_plugin_key_does_only_what_the_plugin_does(plugin, world):
    assert statuses(plugin, world) == expected({"plugin"}, lambda route: 403)


def test_another_teams_plugin_key_gets_empty_404s(world):
    caller = Caller.with_key("plugin", team=building.staff_member("other").teams.get())

    found = answers(caller, world)

    plugins = [route for route in RULES if "plugin" in RULES[route][1] and "{" in route]
    assert {route: found[route] for route in plugins} == dict.fromkeys(plugins, (404, b""))


def test_an_agents_key_reaches_only_its_own_service(world):
    sibling = Caller(agent_keys.issue(building.agent_service(world.agent))[1])

    assert statuses(Caller(world.agent_secret), world) == expected({"agent"}, lambda route: 403)
    assert sibling.get(world.url(SERVICE)).status_code == 404
    assert sibling.get(world.url(f"{SERVICE}/connectioninfo")).status_code == 404


def test_another_team_neither_reaches_nor_sees_anything(world):
    found = answers(Caller.with_key(user=building.staff_member("other")), world)

    assert {route: status for route, (status, _) in found.items()} == expected(
        {"staff"}, lambda route: OUTSIDERS.get(route, 404)
    )
    everything = b"".join(content for _, content in found.values()).decode()
    for hidden in (world.task.tournament_id, world.task.pk, world.agent.pk, world.service.pk):
        assert str(hidden) not in everything


def test_a_competitor_reaches_its_service_but_no_task_or_game(world):
    assert statuses(Caller.with_key(user=world.rival), world) == expected(
        {"staff", "competitor"}, lambda route: OUTSIDERS.get(route, 404)
    )


def test_a_key_limited_to_one_team_does_not_reach_its_users_other_teams(researcher, world):
    other = world.rival.teams.get()
    other.members.add(researcher)
    limited = Caller.with_key(user=researcher, team=other)

    assert reply(limited.get("teams/me")) == [str(other.pk)]
    assert limited.get(world.url(TOURNAMENT)).status_code == 404
    assert limited.post("teams", {"name": "Third"}).status_code == 403
