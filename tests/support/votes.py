"""Raters and their votes, made without the study's pages."""

from games.models import Seat
from games.studies.models import Comparison, Identity, Participant, Study, Vote
from tests.support import building


def rater(challenge, recruiter_id, submission_id=""):
    study, _ = Study.objects.get_or_create(challenge=challenge, name="Comparisons")
    participant = Participant.objects.create(study=study)
    Identity.objects.create(
        participant=participant, study=study, recruiter_id=recruiter_id, submission_id=submission_id
    )
    return participant


def vote(participant, task, first, second, winner="first", reason="", **second_play):
    """The rater plays a game with each of two services, then votes."""
    games = [
        building.played_game(task, first.challenge, first),
        building.played_game(task, second.challenge, second, **second_play),
    ]
    Seat.objects.filter(game__in=games, agent_service=None).update(player=participant.pseudonym)
    comparison = Comparison.objects.create(
        participant=participant,
        task=task,
        first_agent=first.agent_name,
        second_agent=second.agent_name,
        state=Comparison.State.VOTED,
    )
    return Vote.objects.create(
        comparison=comparison,
        participant=participant,
        first_game=games[0],
        second_game=games[1],
        winner=winner,
        reason=reason,
    )
