"""A whole comparison study, rehearsed: `python -m tests.benchmarks.rehearsal`.

`greenlands serve` runs on an empty data folder. Three agents of known skill connect, each in a
process of its own, and `greenlands rehearse` sends scripted people through a blind comparison and
a questionnaire. A fifth of them drop out in one way or another. Once half have finished, the
middle agent's process is killed. Raters vote for the game that scored more.

Each participant's ledger is checked against pay worked out afresh from the lobby's records. The
exit status is 1 if any target is missed.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import django


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=200)
    parser.add_argument("--concurrency", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("DATABASE_URL", "REDIS_URL", "AZURE_STORAGE_CONNECTION_STRING"):
            os.environ.pop(name, None)
        os.environ["DJANGO_SETTINGS_MODULE"] = "greenlands.settings"
        os.environ["GREENLANDS_DATA_DIR"] = folder
        django.setup()
        sys.exit(not run(Path(folder), options.participants, options.concurrency))


def run(folder, participants, concurrency):
    # Models can be imported only once Django has its data folder.
    from games.studies.models import Vote
    from games.studies.ranking.leaderboard import standings
    from games.studies.rehearsal import audit
    from tests.support import building, rehearsing
    from tests.support.server import Server
    from tests.support.stack import embedded_environment

    server = Server(embedded_environment(folder), folder / "server.log")
    try:
        server.start()
        team = building.staff_member("researcher").teams.get()
        study = rehearsing.comparison_study(building.tournament(team))
        began = time.monotonic()
        with rehearsing.connected_agents(server, study.challenge) as agents:
            report = rehearsing.rehearse(
                server,
                study.challenge,
                *("--participants", participants, "--concurrency", concurrency),
                when=lambda: rehearsing.finished(study) >= participants / 2,
                then=agents["Middling"].kill,
                seconds=1200,
            )
    finally:
        server.stop()

    votes = Vote.objects.all()
    ranking = standings(study.challenge, rehearsal=True)
    in_place = [a.name == b for a, b in zip(ranking.agents, rehearsing.SKILLS, strict=True)]
    acknowledged = report["acknowledged_events"]
    wrongly_paid = rehearsing.wrongly_paid(study)
    checks = {
        "Participants at a code": (report["with_code"], participants),
        "Usable votes": (sum(map(audit.is_usable, votes)), len(votes)),
        "Ledgers that add up": (participants - len(wrongly_paid), participants),
        "Acknowledged events in the log": (acknowledged - report["lost_events"], acknowledged),
        "Agents in their true place": (sum(in_place), len(in_place)),
    }
    print(f"{report['games']} games in {time.monotonic() - began:.0f} s; {report['outcomes']}")
    print(f"{report['void_comparisons']} void comparisons; pay would be {report['pay']}")
    for agent in ranking.rated:
        interval = f"{agent.low:.0f} to {agent.high:.0f}"
        print(f"  {agent.rank}. {agent.name}: {agent.rating:.0f} ({interval}), {agent.games} votes")
    for name, (good, total) in checks.items():
        print(f"{name}: {good:,} of {total:,}, ratio {good / max(total, 1):.3f} (target 1)")
    for person, paid, due in wrongly_paid:
        plays = list(person.plays.values_list("result", "waited_seconds", "visit__waited_seconds"))
        print(f"{person} was paid {paid} and is due {due}: {plays}")
    print(*report["problems"], sep="\n")
    return not report["problems"] and all(good == total > 0 for good, total in checks.values())


if __name__ == "__main__":
    main()
