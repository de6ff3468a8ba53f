"""The block world's part of the toolkit."""

from greenlands.toolkit.blocks.observer import BlockObserver
from greenlands.toolkit.kits import Kit

KIT = Kit(observer=BlockObserver)
