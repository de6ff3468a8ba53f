"""The live game host."""
