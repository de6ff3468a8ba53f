from agents.admin import connection, home, registration

__all__ = ["connection", "home", "registration"]
