import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from greenlands.toolkit import Chat
from greenlands.toolkit.blocks import Architect, ChatBuilder, chat_builder
from tests.support.documents import BLUE, TOWER
from tests.toolkit.playing import Script, built, play, zoned_task

TOWER_REPLY = '{"place": [[0, 1, 0, "blue"], [0, 2, 0, "Blue"]], "say": "Like this?"}'


class Completions(BaseHTTPRequestHandler):
    """Answers with the server's `replies` in order: a model's text, or an HTTP status."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        reply = self.server.replies.pop(0)
        self.send_response(reply if isinstance(reply, int) else 200)
        self.end_headers()
        message = {"role": "assistant", "content": reply}
        self.wfile.write(json.dumps({"choices": [{"index": 0, "message": message}]}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Completions) as server:
        server.requests = []
        monkeypatch.setenv("GREENLANDS_CHAT_URL", f"http://127.0.0.1:{server.server_port}/v1/")
        monkeypatch.setenv("GREENLANDS_CHAT_MODEL", "mock")
        monkeypatch.setenv("GREENLANDS_CHAT_KEY", "a-key")
        monkeypatch.setattr(chat_builder, "RETRY_SECONDS", 0)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_it_builds_what_the_model_answers(endpoint):
    endpoint.replies = [f"<think>{{hmm}}</think>Here it is:\n```json\n{TOWER_REPLY}\n```"]

    outcome = play(zoned_task(start={(3, 1, 3): BLUE}), Architect(), ChatBuilder())

    ((path, authorization, body),) = endpoint.requests
    told = json.loads(body["messages"][1]["content"])
    assert (path, authorization, body["model"]) == ("/v1/chat/completions", "Bearer a-key", "mock")
    assert told["blocks"] == [[3, 1, 3, "blue"]]
    assert told["chat"] == [{"from": "Architect", "text": outcome.chat[0].message}]
    assert (outcome.target_reached, outcome.chat[1].message) == (True, "Like this?")


@pytest.mark.parametrize("first", [429, 503, "Sure!", '{"place": [[0, 1, 0, "mauve"]]}', None])
def test_a_busy_endpoint_or_a_bad_answer_gets_another_try(endpoint, first):
    endpoint.replies = [first, TOWER_REPLY]
    task = zoned_task()

    assert built(task, play(task, Architect(), ChatBuilder())) == TOWER


def test_two_bad_answers_make_it_ask_the_partner(endpoint):
    endpoint.replies = ["Sure!", '{"place": "everything"}']

    outcome = play(zoned_task(), Script(Chat(message="Build.")), ChatBuilder())

    assert outcome.chat[1].message == chat_builder.APOLOGY


@pytest.mark.parametrize("statuses", [[401], [500, 500, 500]])
def test_an_endpoint_that_keeps_refusing_is_the_agents_failure(endpoint, statuses):
    endpoint.replies = list(statuses)

    with pytest.raises(httpx.HTTPStatusError):
        play(zoned_task(), Architect(), ChatBuilder())
    assert len(endpoint.requests) == len(statuses)


def test_it_has_no_default_endpoint(monkeypatch):
    monkeypatch.delenv("GREENLANDS_CHAT_URL", raising=False)

    with pytest.raises(ValueError, match="GREENLANDS_CHAT_URL"):
        ChatBuilder(model="any")
