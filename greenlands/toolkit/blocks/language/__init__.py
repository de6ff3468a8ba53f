"""Plain building instructions: reading them, carrying them out and writing them."""
