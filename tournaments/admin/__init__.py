from tournaments.admin import jobs, users

__all__ = ["jobs", "users"]
