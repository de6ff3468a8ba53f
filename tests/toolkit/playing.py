"""Small offline games for the toolkit's tests."""

from greenlands.toolkit import Agent, Finish, offline
from greenlands.world.replay import replay
from greenlands.world.roles import usual_roles
from greenlands.world.taskfile import parse_task
from tests.support.documents import IGLU_ZONE, task_document


class Script(Agent):
    """Gives its replies in order, keeps what it saw, and then ends the game if it may."""

    def __init__(self, *replies):
        self.replies = list(replies)
        self.seen = []

    def act(self, observation):
        self.seen.append(observation)
        if self.replies:
            return self.replies.pop(0)
        return Finish(success=True) if observation.may_finish else None


def zoned_task(**fields):
    return parse_task(task_document(**{"buildZone": IGLU_ZONE} | fields), usual_roles()).definition


def play(task, architect, builder, roles=None, **options):
    return offline.play(task, {"Architect": architect, "Builder": builder}, roles, **options)


def built(task, outcome):
    """The new material of each cell that the game changed."""
    changes = replay(task, usual_roles(), outcome.events).world.changes
    return {cell: after for cell, (_, after) in changes.items()}
