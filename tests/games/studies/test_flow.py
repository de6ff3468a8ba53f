import pytest

from games.models import Game
from games.studies import consent
from games.studies.models import Question
from tasks import challenges
from tests.support import building, studies
from tests.support.studies import Outcome, Visitor


def test_a_participant_can_leave_at_every_step_and_come_back_to_it(agent_study, tournament):
    agent_study.practice_task = building.task(tournament, "Practice")
    agent_study.rounds = 2
    agent_study.save()
    agent_study.questions.create(text="How was it?")
    headings = []

    def come_back():
        visitor = Visitor(agent_study)
        headings.append(visitor.page.heading if visitor.step != "playing" else "playing")
        return visitor

    come_back().press("agree")
    come_back().press("continue")
    for _ in range(3):
        come_back().press("play")
        studies.host(come_back().visit)
    come_back().press("answer")
    visitor = come_back()

    assert headings == [
        *("Consent", "Instructions", "Practice game", "playing"),
        *("Game 1 of 2", "playing", "Game 2 of 2", "playing", "Questionnaire", "Thank you"),
    ]
    assert 'href="https://app.prolific.com/submissions/complete?cc=COMPLETED"' in visitor.text
    assert visitor.earned == [("Base", "2.00"), ("Score", "1.00"), ("Score", "1.00")]
    assert sorted(Game.objects.values_list("purpose", flat=True)) == ["Practice", "Real", "Real"]
    assert Game.objects.counted().count() == 2


def test_each_way_of_ending_has_its_own_code_and_pay(agent_study):
    endings = [
        Visitor(agent_study, "one").press("decline"),
        Visitor(agent_study, "two").press("incompatible"),
        Visitor(agent_study, "three").get_ready().press("stop"),
        Visitor(agent_study, "four").get_ready().find_nobody(waited=300),
        Visitor(agent_study, "five").get_ready().find_nobody(Outcome.CHALLENGE_ENDED),
    ]

    assert [(each.page.code, each.earned) for each in endings] == [
        ("NO_CONSENT", []),
        ("INCOMPATIBLE", []),
        ("STOPPED", []),
        ("NO_PARTNER", [("Base", "2.00"), ("Waiting", "0.50")]),
        ("NO_PARTNER", [("Base", "2.00")]),
    ]


def test_no_step_can_be_skipped_and_no_ending_changed(agent_study):
    visitor = Visitor(agent_study)
    for action in ("continue", "play", "answer", "stop", "nonsense"):
        assert visitor.post({"action": action}).step == "consent"

    visitor.get_ready().play()
    for action in ("decline", "incompatible", "stop", "play"):
        assert visitor.post({"action": action}).page.code == "COMPLETED"


def test_the_partner_who_stayed_gets_a_code_and_pay_and_the_game_says_who_left(pair_study):
    stayed, left = (Visitor(pair_study, who).get_ready().press("play") for who in ("one", "two"))

    game = studies.host(stayed.visit, left.visit, built={}, ending="builder quits")

    assert stayed.open().page.code == "COMPLETED"
    assert stayed.earned == [("Base", "2.00"), ("Dropout", "0.25")]
    assert game.settlement.ended_by == str(left.visit.seat.role_id)
    assert (left.open().page.heading, left.earned) == ("Game 1 of 1", [])


def test_someone_who_never_comes_back_is_still_paid_for_their_game(agent_study):
    visitor = Visitor(agent_study).get_ready().press("play")

    studies.host(visitor.visit)

    assert visitor.earned == [("Base", "2.00"), ("Score", "1.00")]


def test_leaving_three_games_ends_the_study_unpaid(agent_study):
    visitor = Visitor(agent_study).get_ready()

    steps = [visitor.play(ending="architect quits").step for _ in range(3)]

    assert (steps, visitor.page.code, visitor.earned) == (["ready", "ready", "done"], "STOPPED", [])


def test_leaving_the_only_task_is_not_taken_for_having_no_partner(agent_study):
    visitor = Visitor(agent_study).get_ready().play(ending="architect quits")

    visitor.find_nobody(Outcome.NO_TASK)

    assert (visitor.page.code, visitor.earned) == ("STOPPED", [])


def test_an_agent_that_keeps_failing_ends_the_study_with_full_pay(agent_study):
    visitor = Visitor(agent_study).get_ready()

    for _ in range(3):
        visitor.play(built={}, ending="builder quits")

    assert visitor.page.code == "NO_PARTNER"
    assert visitor.earned == [("Base", "2.00"), *[("Dropout", "0.25")] * 3]


def test_ending_the_challenge_lets_those_who_have_played_finish(agent_study):
    agent_study.rounds = 3
    agent_study.save()
    visitor = Visitor(agent_study).get_ready().play()

    challenges.end(agent_study.challenge)

    assert visitor.press("play").page.code == "COMPLETED"


def test_a_new_consent_text_is_put_to_everyone_between_games(agent_study):
    agent_study.rounds = 2
    agent_study.save()
    reading = Visitor(agent_study, "reading")
    playing = Visitor(agent_study, "playing").get_ready().press("play")

    consent.publish(agent_study, "We also publish it.\r\n")
    consent.publish(agent_study, "We also publish it.")

    assert reading.press("agree").step == "consent"
    assert not reading.participant.consents.exists()
    assert playing.open().step == "playing"
    studies.host(playing.visit)
    assert "has changed" in playing.open().text
    assert playing.press("agree").page.heading == "Game 2 of 2"
    assert list(playing.participant.consents.values_list("form__version", flat=True)) == [1, 2]


def test_the_questionnaire_checks_answers_and_keeps_the_question_as_it_was_put(agent_study):
    kinds = Question.Kind
    names = [
        f"question_{agent_study.questions.create(text=text, kind=kind, **more).pk}"
        for text, kind, more in [
            ("<b>Age</b>", kinds.NUMBER, {}),
            ("Fun", kinds.AGREEMENT, {}),
            ("Hand", kinds.CHOICE, {"choices": "Left\r\nRight\r\n"}),
            ("Used", kinds.SEVERAL, {"choices": "Mouse\nKeys\nTouch"}),
            ("More", kinds.TEXT, {"required": False}),
        ]
    ]
    good = dict(zip(names, ["31", "4", "Right", ["Mouse", "Keys"], ""], strict=True))
    visitor = Visitor(agent_study).get_ready().play()

    visitor.press("answer", **good | {names[0]: "old", names[4]: "Kept for the next try"})
    assert (visitor.step, visitor.participant.answers.count()) == ("questionnaire", 0)
    assert "Kept for the next try" in visitor.text
    assert "&lt;b&gt;Age&lt;/b&gt;" in visitor.text

    visitor.press("answer", **good)
    agent_study.questions.update(text="Reworded")
    assert list(visitor.participant.answers.values_list("asked", "value")) == [
        *(("<b>Age</b>", "31"), ("Fun", "4"), ("Hand", "Right")),
        *(("Used", "Mouse\nKeys"), ("More", "")),
    ]


def test_a_rehearsals_games_are_marked_and_not_counted(agent_study, task):
    visitor = Visitor(agent_study, rehearsal=True).get_ready().play()

    assert visitor.game.purpose == Game.Purpose.REHEARSAL
    assert building.collected(agent_study.challenge) == {str(task.pk): (0, 0)}


@pytest.mark.parametrize(
    ("address", "expected"),
    [("https://example.org/{code}/done", 'href="https://example.org/A%26B/done"'), ("", "Paste")],
)
def test_the_way_back_carries_the_code_or_asks_for_it_to_be_pasted(pair_study, address, expected):
    pair_study.return_url, pair_study.no_consent_code = address, "A&B"
    pair_study.save()

    visitor = Visitor(pair_study).press("decline")

    assert visitor.page.code == "A&B"
    assert expected in visitor.text
