"""The `greenlands` command."""

import fcntl
import importlib.metadata
import os
import sys

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, execute_from_command_line
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

_NEED_NO_TABLES = {"check", "help", "makemigrations", "migrate", "showmigrations", "version"}


def main() -> None:
    _refuse_shared_environment()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "greenlands.settings")
    try:
        django.setup()
        if _needs_tables(sys.argv[1:]) and connection.vendor == "sqlite":
            _migrate_embedded_database()
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(f"greenlands: {error}")
    except OperationalError as error:
        sys.exit(f"greenlands: the database cannot be used: {error}")
    except OSError as error:
        sys.exit(f"greenlands: {error}")


def _refuse_shared_environment() -> None:
    try:
        importlib.metadata.version("openai-agents")
    except importlib.metadata.PackageNotFoundError:
        return
    sys.exit(
        "greenlands: the package openai-agents is installed here, and both provide a top-level "
        "`agents`, so one has overwritten the other. Give the server a virtual environment of "
        "its own. Agents need only greenlands-toolkit, which installs beside anything."
    )


def _needs_tables(arguments: list[str]) -> bool:
    if not arguments or {"-h", "--help", "--version"} & set(arguments):
        return False
    return arguments[0] not in _NEED_NO_TABLES


def _migrate_embedded_database() -> None:
    # Two commands started together must not both create the tables.
    with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
