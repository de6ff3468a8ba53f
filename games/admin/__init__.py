from games.admin import challenges, codes, data, games, home

__all__ = ["challenges", "codes", "data", "games", "home"]
