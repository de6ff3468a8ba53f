"""The HTTP API for games, events, codes and downloads."""
