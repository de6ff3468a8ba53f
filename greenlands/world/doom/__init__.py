"""Doom as an engine: all of it that needs no ViZDoom."""
