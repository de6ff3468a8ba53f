from games.live.admin import doom, join_codes, links, lobby, viewing

__all__ = ["doom", "join_codes", "links", "lobby", "viewing"]
