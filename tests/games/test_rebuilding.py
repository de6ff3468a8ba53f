import shutil

from django.core.management import call_command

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
