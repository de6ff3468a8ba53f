from tasks.admin import agent_challenges, home, human_challenges, jobs, tasks

__all__ = ["agent_challenges", "home", "human_challenges", "jobs", "tasks"]
