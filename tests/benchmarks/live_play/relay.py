"""The storing relay: the least that a server can do and still store every message.

It forwards each message to the partner and writes all of them to SQLite in group commits. Blocks,
which are one message in ten, are held until they are committed.
"""

import asyncio
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute

sockets = {}
rows = []
held = []
due = asyncio.Event()


async def relay(socket):
    game, seat = socket.path_params["game"], socket.path_params["seat"]
    await socket.accept()
    sockets[game, seat] = socket
    async for text in socket.iter_text():
        rows.append((game, text))
        if '"cell"' in text:
            held.append((sockets[game, 1 - seat], text))
        else:
            await sockets[game, 1 - seat].send_text(text)
        due.set()


async def commit_in_groups(path):
    database = sqlite3.connect(path, check_same_thread=False)
    database.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE message (game, body)"
    )

    def commit(batch):
        with database:
            database.executemany("INSERT INTO message VALUES (?, ?)", batch)

    with ThreadPoolExecutor(1) as thread:
        while True:
            await due.wait()
            due.clear()
            batch, waiting = rows[:], held[:]
            rows.clear()
            held.clear()
            await asyncio.get_running_loop().run_in_executor(thread, commit, batch)
            for partner, text in waiting:
                await partner.send_text(text)


@asynccontextmanager
async def lifespan(app):
    task = asyncio.create_task(commit_in_groups(sys.argv[2]))
    yield
    task.cancel()


if __name__ == "__main__":
    routes = [WebSocketRoute("/{game:int}/{seat:int}", relay)]
    application = Starlette(routes=routes, lifespan=lifespan)
    uvicorn.run(application, port=int(sys.argv[1]), log_level="warning", backlog=2048)
