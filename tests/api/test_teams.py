from datetime import datetime, timedelta

from tests.support import building
from tests.support.api import Caller, errors, reply

NOBODY = "00000000-0000-0000-0000-000000000000"


def user_id(caller):
    return reply(caller.get("users/currentuser/ownershipids"))["userId"]


def test_a_team_is_made_renamed_and_deleted(staff):
    response = staff.post("teams", {"name": "Builders"})
    made = reply(response, 201)

    assert (made["name"], made["memberIds"]) == ("Builders", [user_id(staff)])
    assert datetime.fromisoformat(made["created"]).utcoffset() == timedelta(0)
    assert reply(staff.get(response["Location"])) == made
    assert reply(staff.put(response["Location"], {"Name": "Masons"}))["name"] == "Masons"
    assert reply(staff.delete(response["Location"]), 204) is None
    assert errors(staff.get(response["Location"]), 404) == {"request": ["There is no such team."]}


def test_a_team_with_a_tournament_cannot_be_deleted(staff, tournament):
    assert errors(staff.delete(f"teams/{tournament.team_id}")) == {
        "id": ["It cannot be deleted while it has tournaments."]
    }


def test_a_user_asks_is_approved_and_leaves(staff, team):
    newcomer = Caller.with_key(user=building.staff_member("newcomer"))

    response = newcomer.post(f"teams/{team.pk}/joinrequests")
    asked = reply(response, 201)

    assert (asked["teamId"], asked["userId"]) == (str(team.pk), user_id(newcomer))
    assert reply(newcomer.get(response["Location"])) == asked
    assert newcomer.put(f"{response['Location']}/approve").status_code == 404
    assert reply(staff.get(f"teams/{team.pk}/joinrequests")) == [asked]
    approved = reply(staff.put(f"{response['Location']}/approve"))
    assert approved["memberIds"] == [user_id(staff), user_id(newcomer)]
    assert str(team.pk) in reply(newcomer.get("teams/me"))
    assert reply(newcomer.put(f"teams/{team.pk}/leave"))["memberIds"] == [user_id(staff)]


def test_a_rejected_request_is_gone_and_lets_nobody_in(staff, team):
    newcomer = Caller.with_key(user=building.staff_member("newcomer"))
    location = newcomer.post(f"teams/{team.pk}/joinrequests")["Location"]

    assert staff.put(f"{location}/reject").status_code == 204
    assert reply(staff.get(f"teams/{team.pk}/joinrequests")) == []
    assert newcomer.get(f"teams/{team.pk}").status_code == 404


def test_ownership_is_found_in_either_spelling(staff, tournament):
    own = user_id(staff)
    owned = {
        "userId": own,
        "teamIds": [str(tournament.team_id)],
        "tournamentIds": [str(tournament.pk)],
    }

    for user in ("currentuser", "currentUser", own):
        for ownership in ("ownershipids", "ownershipIds"):
            assert reply(staff.get(f"users/{user}/{ownership}")) == owned
    assert reply(Caller.with_key().get(f"users/{own}/ownershipids")) == owned


def test_a_key_from_the_command_line_acts_as_nobody(team):
    caller = Caller.with_key()

    made = reply(caller.post("teams", {"name": "Apart"}), 201)

    assert (made["memberIds"], user_id(caller)) == ([], NOBODY)
    assert reply(caller.get("teams/me")) == [made["id"], str(team.pk)]
    assert list(errors(caller.post(f"teams/{team.pk}/joinrequests"))) == ["userId"]
