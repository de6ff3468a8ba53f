"""Raters and their votes, made without the study's pages."""

from games.models import Seat
from games.studies.models import Comparison, Study, Vote
from tests.support import building, studies


def rater(challenge, recruiter_id, submission_id=""):
    study = Study.objects.filter(challenge=challenge).first() or studies.study(challenge)
    return studies.participant(study, recruiter_id, submission_id=submission_id)


def vote(participant, task, first, second, winner="first", reason="", **second_play):
    """The rater plays a game with each of two services, then votes."""
    games = [
        building.played_game(task, first.challenge, first),
        building.played_game(task, second.challenge, second, **second_play),
    ]
    Seat.objects.filter(game__in=games, agent_service=None).update(player=participant.pseudonym)
    return vote_on(participant, *games, winner, reason)


def vote_on(participant, first_game, second_game, winner="first", reason="It listened."):
    comparison = Comparison.objects.create(
        participant=participant,
        task=first_game.task,
        first_agent=first_game.agent_service.agent_name,
        second_agent=second_game.agent_service.agent_name,
        state=Comparison.State.VOTED,
    )
    return Vote.objects.create(
        comparison=comparison,
        participant=participant,
        first_game=first_game,
        second_game=second_game,
        winner=winner,
        reason=reason,
    )
