"""Tasks, their import and publishing, and the challenges that select them."""
