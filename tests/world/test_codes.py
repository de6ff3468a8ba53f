import base64
import gzip
import json
from urllib.parse import quote
from uuid import UUID

import pytest

from greenlands.world.codes import ChallengeType, CompletionCode, Group, MalformedCode, join_command

IDS = [UUID(f"{digit * 8}-1234-4abc-9def-{digit * 6}a1b2c3") for digit in "123456"]
CODE = CompletionCode(
    tournament_id=IDS[0],
    challenge_type=ChallengeType.AGENT,
    challenge_id=IDS[1],
    task_id=IDS[2],
    game_id=IDS[3],
    role_id=IDS[4],
    agent_service_id=IDS[5],
)
TEXT = CODE.encode()


def packed(plain):
    return base64.b64encode(gzip.compress(plain, mtime=0)).decode()


def test_the_codes_that_the_plugin_issued_decode(shared_data):
    issued = json.loads((shared_data / "upstream/completion-codes.json").read_text())

    assert len(issued) == 40
    assert [CompletionCode.decode(row["code"]).plain for row in issued] == [
        row["decoded"] for row in issued
    ]


@pytest.mark.parametrize(
    "pasted",
    [
        f"  {TEXT[:60]}\r\n{TEXT[60:]} \n",
        f'"{TEXT}"',
        f"My code is: {TEXT}",
        f"{TEXT} thank you",
        TEXT.rstrip("="),
        quote(TEXT, safe=""),
        f"{TEXT[:40]}\u200b\u00ad{TEXT[40:]}",
    ],
    ids=["wrapped", "quoted", "introduced", "thanked", "unpadded", "from a link", "invisible"],
)
def test_a_code_is_read_as_people_paste_it(pasted):
    assert CompletionCode.decode(pasted) == CODE


@pytest.mark.parametrize(
    ("pasted", "hint"),
    [
        ("A2X9TQ4B7KLM3Z", "worker id"),
        ("5f3e9c1ab7d04e0008c2a9f1", "worker id"),
        (join_command(*IDS[:4], 1700000000000), "join command"),
        (join_command(*IDS[:4]).split()[1], "join command"),
        (TEXT[: len(TEXT) // 2], "only the start"),
        (TEXT[len(TEXT) // 2 :], "only the end"),
        (TEXT[:50] + TEXT[51:], "damaged"),
        (TEXT.lower(), "letter case"),
        ("https://example.org/join/abc", "a link"),
        (" ", "No code"),
        ("done", "not a completion code"),
        (packed(b"a:b:c:d"), "not to the parts"),
        (packed(b"0" * 1_000_000), "not to the parts"),
        ("H4sI" + "A" * 5000, "far too long"),
    ],
    ids=lambda value: value[:20],
)
def test_anything_else_gets_its_own_hint(pasted, hint):
    with pytest.raises(MalformedCode, match=hint):
        CompletionCode.decode(pasted)


@pytest.mark.parametrize(
    "plain", ["{}:hc:{}:{}:{}:{}".format(*IDS), "{0}:{2}:{3}:{4}".format(*IDS)]
)
def test_codes_without_an_agent_or_a_challenge_are_shorter(plain):
    code = CompletionCode.decode(packed(plain.encode()))

    assert (code.plain, code.game_id, code.agent_service_id) == (plain, IDS[3], None)


def test_only_a_three_part_group_names_a_challenge():
    assert Group.parse(f"{IDS[0]}:hc:{IDS[1]}") == Group(IDS[0], ChallengeType.HUMAN, IDS[1])
    for other in (None, f"{IDS[0]}:{IDS[1]}", f"{IDS[0]}:hc:../{IDS[1]}", 3):
        assert Group.parse(other) is None
