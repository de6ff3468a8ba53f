from games.admin import challenges, codes, data, games, home, jobs

__all__ = ["challenges", "codes", "data", "games", "home", "jobs"]
