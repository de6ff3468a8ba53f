"""The HTTP API for tasks and challenges."""
