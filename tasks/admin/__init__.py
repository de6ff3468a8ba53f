from tasks.admin import agent_challenges, home, human_challenges, job_links, tasks

__all__ = ["agent_challenges", "home", "human_challenges", "job_links", "tasks"]
