"""Two people in Chromium, one of whom has walked away."""

from playwright.sync_api import expect

from games.live.models import Visit
from tests.support.players import new_link
from tests.support.playing import COARSE, Participant


def test_both_are_told_and_the_one_who_waited_leaves_unblamed(
    unstarted_server, new_page, human_challenge
):
    server = unstarted_server.start(GREENLANDS_PERSON_SILENCE_SECONDS="1")
    architect, builder = people = [Participant(new_page(**COARSE)) for _ in range(2)]
    for person, role in zip(people, human_challenge.tournament.roles.all(), strict=True):
        person.start(server.url + new_link(human_challenge, role=role).get_absolute_url())

    expect(architect.page.get_by_text("Are you there?")).to_be_visible()
    expect(builder.page.get_by_text("it will not count against you")).to_be_visible()
    builder.page.get_by_role("button", name="Leave", exact=True).click()
    builder.page.get_by_role("button", name="Leave the game").click()

    expect(builder.page.get_by_text("because your partner left")).to_be_visible()
    assert Visit.objects.get(outcome="left").role.name == "Architect"
