"""Doom on our own host."""

from games.live.engines.doom.engine import LiveDoom

ENGINE = LiveDoom()
