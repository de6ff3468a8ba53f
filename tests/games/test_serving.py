import httpx

from games import lifecycle
from games.models import Game
from tests.support.building import PluginGame, send
from tests.support.server import wait_until


def test_serve_settles_games_without_a_broker(server, task, human_challenge):
    game = lifecycle.create(task)

    send(PluginGame(game, human_challenge).play())

    wait_until(lambda: Game.objects.get(pk=game.pk).settled)
    game.refresh_from_db()
    assert (game.target_reached, game.challenge_id) == (True, human_challenge.pk)
    assert httpx.get(f"{server.url}/admin/login/").status_code == 200
