"""How many simultaneous games the host holds, beside oTree and a storing relay.

Each player sends 5 actions a second on a fixed schedule: moves, and one block a second from the
builder, whose turn it is. A server holds a number of games if the 95th percentile, from when an
action was due until the partner has it, is under 100 ms, and every action is then in its database.
The number grows by half until a trial fails, and the gap is then halved to within a tenth.

The servers run one after another on this machine, as does the load. Each stores to SQLite with
`synchronous=FULL`, unless a database URL is given. Greenlands is `greenlands serve` as it comes,
and its players go through the lobby. oTree is installed in an environment of its own.

For memory, a new server plays rounds of games to their end and settles them. Its resident size
after the last round is compared with that after its first five games, and after the first round.
"""

import argparse
import os
import resource
import subprocess
import tempfile
import venv
from pathlib import Path

import django
import uvloop
from django.core.management import call_command
from platformdirs import user_cache_path

OTREE = ["otree==6.0.15", "psycopg2-binary"]
SERVERS = ["greenlands", "relay", "otree", "memory"]


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=SERVERS, default=SERVERS)
    parser.add_argument("--seconds", type=float, default=5, help="the length of a trial")
    parser.add_argument("--first", type=int, default=400, help="games in the first trial")
    parser.add_argument("--most", type=int, default=5000, help="games in the largest trial")
    parser.add_argument("--database-url", help="an empty PostgreSQL database for Greenlands")
    parser.add_argument("--otree-database-url", help="an empty PostgreSQL database for oTree")
    parser.add_argument(
        "--otree-environment", type=Path, default=user_cache_path("greenlands") / "otree"
    )
    return parser.parse_args()


def install_otree(environment):
    if not (environment / "bin" / "otree").exists():
        venv.create(environment, with_pip=True)
        subprocess.run([environment / "bin" / "pip", "install", "--quiet", *OTREE], check=True)


def set_up_django(folder, database_url):
    for name in [name for name in os.environ if name.startswith(("GREENLANDS_", "EVENTHUB_"))]:
        del os.environ[name]
    os.environ.update(
        DJANGO_SETTINGS_MODULE="greenlands.settings",
        DJANGO_ALLOW_ASYNC_UNSAFE="true",
        GREENLANDS_DATA_DIR=str(folder),
        DATABASE_URL=database_url or "",
        REDIS_URL="",
        AZURE_STORAGE_CONNECTION_STRING="",
    )
    django.setup()
    call_command("migrate", verbosity=0)


async def measure(folder, arguments):
    # These import models, which load only once Django is set up.
    from tests.benchmarks.live_play import search, servers

    if "memory" in arguments.only:
        count = min(200, arguments.most)
        with servers.Greenlands(folder) as server:
            level, peak, afters = await search.memory_levels(server, count, rounds=5)
        rounds = ", ".join(f"{after:.0f}" for after in afters)
        print(f"Memory: {level:.0f} MB at rest, {peak:.0f} with {count} games, then {rounds}")
        print(f"Memory after the last round / at rest: {afters[-1] / level:.2f}")
        print(f"Memory after the last round / after the first: {afters[-1] / afters[0]:.2f}")

    otree = servers.OTree(folder, arguments.otree_environment, arguments.otree_database_url)
    contestants = {
        "greenlands": (servers.Greenlands(folder), arguments.first),
        "relay": (servers.Relay(folder), arguments.first),
        "otree": (otree, 6),
    }
    games = {}
    for name, (server, first) in contestants.items():
        if name in arguments.only:
            with server:
                games[name] = await search.most_games(
                    server, first, arguments.seconds, arguments.most
                )
            print(f"{server.name} holds {games[name]} games")
    for baseline, target in (("otree", 25), ("relay", 0.4)):
        if "greenlands" in games and games.get(baseline):
            ratio = games["greenlands"] / games[baseline]
            print(f"Greenlands / {contestants[baseline][0].name}: {ratio:.2f} (target: {target})")


def main():
    arguments = parse_arguments()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 20_000), most_files))
    if "otree" in arguments.only:
        install_otree(arguments.otree_environment)
    with tempfile.TemporaryDirectory(prefix="greenlands-live-") as folder:
        set_up_django(Path(folder), arguments.database_url)
        uvloop.run(measure(Path(folder), arguments))


if __name__ == "__main__":
    main()
