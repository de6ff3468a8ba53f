"""An oTree live page that stores each message and passes it to the partner."""

import json

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, Page, models


class C(BaseConstants):
    NAME_IN_URL = "pairs"
    PLAYERS_PER_GROUP = 2
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


class Message(ExtraModel):
    player = models.Link(Player)
    body = models.LongStringField()


class Play(Page):
    @staticmethod
    def live_method(player, data):
        Message.create(player=player, body=json.dumps(data))
        return {3 - player.id_in_group: data}


page_sequence = [Play]
