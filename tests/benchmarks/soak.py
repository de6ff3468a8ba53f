"""A long rehearsal on the production stack, with crashes: `python -m tests.benchmarks.soak`.

PostgreSQL (with fsync), Redis, Azurite, a hub, two Celery workers, beat and `greenlands serve` run
on loopback. `greenlands rehearse` keeps scripted people going through a blind comparison study
against three agents. A third of the way in the web server is killed with SIGKILL and started again;
two thirds in, so is a worker. The games under way are counted each second.

Every event that a player was told of must be in the log, every participant must end with a code,
and every game must be settled, with an archive equal to its log. The exit status is 1 if not.
"""

import argparse
import os
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import django


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--games", type=int, default=100, help="to keep going at once")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    sys.exit(not run(options.seconds, options.games))


def run(seconds, games):
    # Models can be imported only once Django is set up.
    from games import settlement
    from games.models import Game
    from tests.support import building, rehearsing
    from tests.support.server import wait_until
    from tests.support.stack import Stack

    with Stack(durable=True) as stack, stack.attached(), ThreadPoolExecutor() as threads:
        workers = [stack.worker(), stack.worker()]
        stack.beat()
        server = stack.server()
        team = building.staff_member("researcher").teams.get()
        study = rehearsing.comparison_study(building.tournament(team), shape=scattered)
        over = threading.Event()
        victims = {"the server": server, "a worker": workers[0]}
        with rehearsing.connected_agents(server, study.challenge, games=games):
            watching = threads.submit(watch_and_crash, seconds, victims, over)
            try:
                report = rehearsing.rehearse(
                    server,
                    study.challenge,
                    # Some are always on a page, or in the lobby, and not in a game.
                    *("--concurrency", round(games * 1.5), "--participants", 100_000),
                    *("--seconds", seconds, "--pace", 3, "--dropouts", 0.1),
                    seconds=seconds + 600,
                )
            finally:
                over.set()
        under_way = watching.result()
        wait_until(
            lambda: (
                not Game.objects.exclude(status__in=Game.FINISHED).exists()
                and not Game.objects.unsettled().exists()
            ),
            "every game to be settled",
            seconds=300,
        )
        played = list(Game.objects.select_related("settlement", "task", "tournament"))
        sound = sum(not settlement.discrepancies(game) for game in played)
        people = study.participants.count()

    acknowledged = report["acknowledged_events"]
    checks = {
        "Acknowledged events in the log": (acknowledged - report["lost_events"], acknowledged),
        "Participants at a code": (report["with_code"], people),
        "Games whose log, archive and scores agree": (sound, len(played)),
    }
    usual = statistics.median(under_way)
    print(f"Games at once: median {usual:.0f}, most {max(under_way)} (target {games})")
    print(f"Outcomes: {report['outcomes']}; {report['void_comparisons']} void comparisons")
    for name, (good, total) in checks.items():
        print(f"{name}: {good:,} of {total:,} (target: all)")
    print(*report["problems"], sep="\n")
    held = all(good == total > 0 for good, total in checks.values())
    return held and usual >= games and not report["problems"]


def scattered(number, colour):
    """Blocks that take a sentence each, so that games are long, and of different lengths."""
    cells = [(x, 1, z) for x in range(-5, 6, 2) for z in range(-5, 6, 2)]
    return dict.fromkeys(cells[: 12 + 8 * number], colour)


def watch_and_crash(seconds, victims, over):
    """Kill each victim in turn, and give the number of games under way at each second."""
    from django.db import connection

    from games.models import Game

    began = time.monotonic()
    crashes = [
        (seconds * n / (len(victims) + 1), victim) for n, victim in enumerate(victims.items(), 1)
    ]
    under_way = []
    while (elapsed := time.monotonic() - began) < seconds and not over.wait(1):
        under_way.append(Game.objects.filter(status=Game.Status.PLAYING).count())
        if crashes and elapsed >= crashes[0][0]:
            _, (name, victim) = crashes.pop(0)
            print(f"{elapsed:.0f} s: SIGKILL to {name}, {under_way[-1]} games on")
            victim.kill()
            victim.start()
    connection.close()
    assert not crashes, "The rehearsal ended before every crash"
    return under_way


if __name__ == "__main__":
    main()
