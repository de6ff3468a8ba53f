from tasks import publishing
from tournaments import owed


@owed.handler(publishing.STORE_FILES)
def store_files(run: owed.Run) -> None:
    publishing.store_files(run.key)
