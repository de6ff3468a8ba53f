"""The database, blob storage, broker and hub. Each can be switched on without the others."""

import os
from typing import Any

import dj_database_url

from greenlands.settings.folder import DATA_DIR

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "greenlands.sqlite3",
}
if _database_url := os.environ.get("DATABASE_URL"):
    _database = dict(dj_database_url.parse(_database_url))
if _database["ENGINE"] == "django.db.backends.sqlite3":
    _database["OPTIONS"] = {
        # A deferred transaction that starts to write fails at once if another got there first.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
DATABASES = {"default": _database}

BLOB_CONTAINERS = ("gamedata", "taskdata", "challengedata")
STORAGES: dict[str, dict[str, Any]] = {
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    **{
        container: {
            "BACKEND": "tournaments.storage.FolderStorage",
            "OPTIONS": {"location": DATA_DIR / "blobs" / container},
        }
        for container in BLOB_CONTAINERS
    },
}

REDIS_URL = os.environ.get("REDIS_URL", "")
CELERY_BROKER_URL = REDIS_URL
CELERY_TASK_IGNORE_RESULT = True

SWEEP_SECONDS = float(os.environ.get("GREENLANDS_SWEEP_SECONDS", "5"))
# How long a job that shows no progress keeps others from taking it over.
JOB_LEASE_SECONDS = float(os.environ.get("GREENLANDS_JOB_LEASE_SECONDS", "120"))
ABANDON_AFTER_SECONDS = float(os.environ.get("GREENLANDS_ABANDON_AFTER_SECONDS", "3600"))

CELERY_BEAT_SCHEDULE = {"sweep": {"task": "owed.sweep", "schedule": SWEEP_SECONDS}}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
}
