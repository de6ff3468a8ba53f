"""Doom agents that run in a process with no Django."""

from greenlands.toolkit import Agent


class Idler(Agent):
    def act(self, observation):
        return None
