import io
import shutil

import pytest
from django.core.management import CommandError, call_command

from tests.support import building


def test_lost_blobs_are_written_again_byte_for_byte(task, human_challenge, blob_folder):
    def contents():
        return {path: path.read_bytes() for path in blob_folder.rglob("*") if path.is_file()}

    building.played_game(task, human_challenge)
    before = contents()
    shutil.rmtree(blob_folder)

    call_command("rebuild_blobs")

    assert len(before) == 4
    assert contents() == before


def test_verifying_names_the_game_that_lost_an_event(task):
    _, damaged = building.played_game(task), building.played_game(task)
    out, errors = io.StringIO(), io.StringIO()
    call_command("verify_games", stdout=out)
    assert out.getvalue() == "All 2 settled games agree with their logs and archives.\n"

    damaged.events.filter(number=1).delete()

    with pytest.raises(CommandError, match="1 of 2"):
        call_command("verify_games", stderr=errors)
    assert errors.getvalue() == f"Game {damaged.pk}: The log holds 9 of its 10 events.\n"
