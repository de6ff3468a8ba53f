"""The block world's actions, scene and baseline agents."""

from greenlands.toolkit.blocks.architect import Architect
from greenlands.toolkit.blocks.builder import RuleBuilder
from greenlands.toolkit.blocks.chat_builder import ChatBuilder
from greenlands.toolkit.blocks.either_role import EitherRole
from greenlands.toolkit.blocks.random_builder import RandomBuilder
from greenlands.toolkit.blocks.scene import Goal, Scene
from greenlands.world.blocks.actions import Fly, Move, Place, Remove
from greenlands.world.blocks.materials import AIR, COLOURS
from greenlands.world.geometry import Location

__all__ = [
    "AIR",
    "COLOURS",
    "Architect",
    "ChatBuilder",
    "EitherRole",
    "Fly",
    "Goal",
    "Location",
    "Move",
    "Place",
    "RandomBuilder",
    "Remove",
    "RuleBuilder",
    "Scene",
]
