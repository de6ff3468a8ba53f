"""Doom's pages in the admin."""

from games.live.admin.doom import replays, rewards, tasks

__all__ = ["replays", "rewards", "tasks"]
