from tournaments.models.keys import ApiKey
from tournaments.models.record import Record
from tournaments.models.teams import JoinRequest, Team
from tournaments.models.tournaments import Role, Tournament
from tournaments.models.work import Heartbeat, Job, Lease

__all__ = [
    "ApiKey",
    "Heartbeat",
    "Job",
    "JoinRequest",
    "Lease",
    "Record",
    "Role",
    "Team",
    "Tournament",
]
