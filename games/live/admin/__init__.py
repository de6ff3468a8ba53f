from games.live.admin import links, lobby, viewing

__all__ = ["links", "lobby", "viewing"]
