"""Agents for the block world."""
