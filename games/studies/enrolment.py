"""From a click on a study's link to one participant, however often it is clicked."""

import re

from django.db import transaction

from games.live import offers
from games.studies.models import Identity, Participant, Study
from games.studies.models.participants import MAX_RECRUITER_ID_LENGTH, new_pseudonym
from tournaments.errors import refusal
from tournaments.models import Tournament

# Nothing that fits can be taken for a formula or a second column in a bonus file.
_ID = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_.@+-]{{0,{MAX_RECRUITER_ID_LENGTH - 1}}}")
_PLACEHOLDER = re.compile(r"[{}%$\[\]<>]")


def check_id(text: str) -> str:
    """A recruiter's id for a person, without the spaces that pasting adds."""
    recruiter_id = text.strip()
    if not recruiter_id:
        raise refusal("id", "The link that brought you here does not say who you are.")
    if _PLACEHOLDER.search(recruiter_id):
        raise refusal("id", "The link has a placeholder where your ID should be, as in a preview.")
    if not _ID.fullmatch(recruiter_id):
        raise refusal("id", "That does not look like an ID. It has letters and digits, no spaces.")
    return recruiter_id


def takes_newcomers(study: Study, *, rehearsal: bool) -> bool:
    ready = study.challenge.is_active and study.consent_forms.exists()
    return ready and (study.is_open or rehearsal)


def enrol(
    study: Study, recruiter_id: str, submission_id: str = "", *, rehearsal: bool = False
) -> Participant:
    """The person's record in the study, made on their first visit."""
    recruiter_id = check_id(recruiter_id)
    if rehearsal:
        # Trying the study under a real id must not use up that person's place.
        recruiter_id = f"rehearsal:{recruiter_id}"[:MAX_RECRUITER_ID_LENGTH]
    tournament_id = study.challenge.tournament_id
    known = Identity.objects.select_related("participant").filter(
        study__challenge__tournament=tournament_id, recruiter_id__iexact=recruiter_id
    )
    with transaction.atomic():
        # Two first visits at once, even to two studies, must not make two pseudonyms.
        Tournament.objects.select_for_update(no_key=True).get(pk=tournament_id)
        if identity := known.filter(study=study).first():
            return identity.participant
        if not takes_newcomers(study, rehearsal=rehearsal):
            raise refusal("study", "It is not taking new participants.")
        elsewhere = known.first()
        if elsewhere and not _has_games_for(study, elsewhere.participant):
            raise refusal("study", "You have already played every task that it has.")
        participant = Participant.objects.create(
            study=study,
            pseudonym=elsewhere.participant.pseudonym if elsewhere else new_pseudonym(),
            is_rehearsal=rehearsal,
        )
        Identity.objects.create(
            participant=participant,
            study=study,
            recruiter_id=recruiter_id,
            submission_id=submission_id if _ID.fullmatch(submission_id) else "",
        )
    return participant


def _has_games_for(study: Study, person: Participant) -> bool:
    """A comparison may repeat a task. The lobby by itself does not."""
    return study.compares or offers.has_task_for(study.challenge, person.pseudonym)
