"""Doom for agents: states, baselines, offline play, and buffers regenerated from a recording."""
