from games.hub.admin import pipeline, rejects  # noqa: F401  Importing registers their pages.
