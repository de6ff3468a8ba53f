"""Give a tournament its roles."""

from collections.abc import Sequence
from uuid import UUID, uuid4

from greenlands.world import roles as core
from tournaments.models import Role, Tournament


def add_roles(tournament: Tournament, roles: Sequence[core.Role]) -> list[Role]:
    """Append roles, whose ids must be GUIDs, to the turn order."""
    first = tournament.roles.count()
    return [
        Role.objects.create(
            id=UUID(role.id),
            tournament=tournament,
            position=position,
            **Role.fields_from_core(role),
        )
        for position, role in enumerate(roles, start=first)
    ]


def add_usual_roles(tournament: Tournament) -> list[Role]:
    return add_roles(tournament, core.usual_roles(str(uuid4()), str(uuid4())))
