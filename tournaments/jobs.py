from greenlands.celery import app
from tournaments import heartbeats, owed

# A worker then goes back to the queue, where the hub may be waiting.
_TURN_SECONDS = 1


@app.task(name=owed.WORK)
def work() -> None:
    if owed.due()[1:2].exists():
        # Another worker can share it.
        owed.nudge()
    owed.run_due(_TURN_SECONDS)
    if owed.due().exists():
        owed.nudge()


@app.task(name="owed.sweep")
def sweep() -> None:
    heartbeats.note_worker()
    owed.do_chores()
    if owed.due().exists():
        owed.nudge()


@owed.chore
def forget_old_heartbeats() -> None:
    heartbeats.forget_old()
