from games.models import Game
from tests.support.documents import BLUE
from tests.support.players import code_on, pair
from tests.support.server import wait_until


def test_two_people_build_the_target_and_get_their_codes(server, human_challenge):
    architect, builder = pair(server, human_challenge)
    architect.do("chat", message="Two blue blocks.")
    architect.do("endTurn")
    builder.do("place", cell=[0, 1, 0], material=BLUE)
    builder.do("place", cell=[0, 2, 0], material=BLUE)
    builder.do("endTurn")
    architect.do("finish", success=True)
    builder.until("ended")
    wait_until(lambda: Game.objects.get().settled)
    assert Game.objects.get().target_reached
    assert code_on(builder.person.page())
