"""The HTTP API for agent services and their keys."""
