"""Doom for agents: states, baselines, offline play, and buffers regenerated from a recording."""

from greenlands.toolkit.doom.baselines import Adviser, Aimer, RandomPlayer
from greenlands.toolkit.doom.regeneration import Regeneration, regenerate
from greenlands.toolkit.doom.states import State
from greenlands.world.doom.actions import Act

__all__ = ["Act", "Adviser", "Aimer", "RandomPlayer", "Regeneration", "State", "regenerate"]
