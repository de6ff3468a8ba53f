import itertools
import time
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from games.hub.local.server import LocalHub


class Command(BaseCommand):
    help = "Run an Event Hub on loopback, in memory, for trying things without Azure."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=5672, help="0 picks a free one")
        parser.add_argument("--partitions", type=int, default=4)
        parser.add_argument(
            "--drop-every", type=int, metavar="SECONDS", help="drop every connection this often"
        )
        parser.add_argument(
            "--repeat", type=int, default=0, metavar="N", help="deliver every Nth event twice"
        )

    def handle(self, *args: Any, port: int, partitions: int, **options: Any) -> None:
        if partitions < 1:
            raise CommandError("A hub has one partition or more.")
        hub = LocalHub(settings.EVENTHUB_NAME, partitions, port)
        hub.repeat_every = options["repeat"]
        with hub, suppress(KeyboardInterrupt):
            self.stdout.write(f"export EVENTHUB_CONNECTION_STRING='{hub.connection_string}'")
            self.stdout.flush()
            for second in itertools.count(1):
                time.sleep(1)
                if options["drop_every"] and second % options["drop_every"] == 0:
                    hub.drop_connections()
