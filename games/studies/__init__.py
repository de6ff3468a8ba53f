"""Participants, consent, comparisons, ranking, pay and releases."""
