"""The block world, as staff see it."""
