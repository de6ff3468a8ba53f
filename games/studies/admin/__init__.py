"""Importing a module registers its pages."""

from games.studies.admin import exclusions, extras, flags, home, participants, pay, studies, votes
from games.studies.ranking import admin as ranking
from games.studies.releases import admin as releases

__all__ = [
    "exclusions",
    "extras",
    "flags",
    "home",
    "participants",
    "pay",
    "ranking",
    "releases",
    "studies",
    "votes",
]
