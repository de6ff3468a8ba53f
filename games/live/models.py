import secrets

from django.db import models

from agents.models import AgentService
from tasks.models import Challenge, Task
from tournaments.models import Record, Role


def new_token() -> str:
    return secrets.token_urlsafe(16)


class JoinLink(Record):
    """A way into a challenge. Whatever it does not fix, the lobby chooses."""

    team_paths = ("challenge__tournament__team",)

    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    challenge = models.ForeignKey(Challenge, models.CASCADE, related_name="join_links")
    task = models.ForeignKey(Task, models.CASCADE, null=True, blank=True, related_name="+")
    role = models.ForeignKey(Role, models.CASCADE, null=True, blank=True, related_name="+")
    agent_service = models.ForeignKey(
        AgentService, models.CASCADE, null=True, blank=True, related_name="+"
    )
    single_use = models.BooleanField(default=True)
    expires = models.DateTimeField(null=True, blank=True)
    revoked = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return f"Link {self.token[:6]}…"

    def get_absolute_url(self) -> str:
        return f"/join/{self.token}"
