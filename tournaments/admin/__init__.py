from tournaments.admin import jobs, keys, teams, tournaments, users

__all__ = ["jobs", "keys", "teams", "tournaments", "users"]
