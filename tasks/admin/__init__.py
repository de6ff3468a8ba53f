from tasks.admin import challenges, jobs, tasks

__all__ = ["challenges", "jobs", "tasks"]
