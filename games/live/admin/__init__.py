from games.live.admin import doom, links, lobby, viewing

__all__ = ["doom", "links", "lobby", "viewing"]
