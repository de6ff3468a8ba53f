from greenlands.celery import app
from tournaments import owed


@app.task(name="owed.run")
def run_job(kind: str, key: str) -> None:
    owed.run(kind, key)


@app.task(name="owed.sweep")
def sweep() -> None:
    owed.do_chores()
    for kind, key in owed.due().values_list("kind", "key")[:1000]:
        owed.send(kind, [key])
