from games.studies.admin import exclusions, flags, home, participants, pay, studies, votes

__all__ = ["exclusions", "flags", "home", "participants", "pay", "studies", "votes"]
