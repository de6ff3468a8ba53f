"""A builder driven by any endpoint that speaks OpenAI's chat completions API."""

import os
import time
from typing import Any

import httpx
import msgspec

from greenlands.toolkit.agent import Agent, Observation
from greenlands.toolkit.blocks.language.area import area_of, standing_blocks
from greenlands.toolkit.blocks.scene import Scene
from greenlands.world.blocks import materials
from greenlands.world.blocks.actions import Place, Remove
from greenlands.world.commands import MAX_CHAT_LENGTH, Chat, Command
from greenlands.world.geometry import Cell

ATTEMPTS = 3
RETRY_SECONDS = 1.0
MAX_BLOCKS_SHOWN = 2_000
MAX_LINES_SHOWN = 40

PROMPT = """\
You are the builder in a world of blocks. Your partner can see a target that you cannot, and \
tells you what to build. A cell is [x, y, z]: +x is east, +y is up and +z is south. Blocks need \
no support. Answer with one JSON object and nothing else:
{"remove": [[x, y, z]], "place": [[x, y, z, "colour"]], "say": "a short reply"}
Removals are done first. If an instruction is unclear, change nothing and ask in "say"."""
APOLOGY = "Sorry, I could not work that out. Could you say it another way?"


class _Answer(msgspec.Struct, forbid_unknown_fields=True):
    remove: list[Cell] = []
    place: list[tuple[int, int, int, str]] = []
    say: str | None = None


class ChatBuilder(Agent):
    """`url` is the API's base, to which `/chat/completions` is added.

    `url` and `model` default to GREENLANDS_CHAT_URL and GREENLANDS_CHAT_MODEL. The endpoint's
    key, if it needs one, is GREENLANDS_CHAT_KEY.
    """

    def __init__(self, url: str = "", model: str = "", timeout: float = 30) -> None:
        url = url or os.environ.get("GREENLANDS_CHAT_URL", "")
        self._model = model or os.environ.get("GREENLANDS_CHAT_MODEL", "")
        if not url.startswith(("http://", "https://")) or not self._model:
            raise ValueError(
                "The chat builder needs the options url (http or https) and model, "
                "or GREENLANDS_CHAT_URL and GREENLANDS_CHAT_MODEL."
            )
        self._url = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        key = os.environ.get("GREENLANDS_CHAT_KEY", "").strip()
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._timeout = timeout

    def act(self, observation: Observation[Scene]) -> list[Command]:
        conversation = [
            {"role": "system", "content": PROMPT},
            {"role": "user", "content": _situation(observation)},
        ]
        for _ in range(2):
            reply = self._complete(conversation)
            try:
                return _commands(reply, observation.world)
            except ValueError as error:
                conversation += [
                    {"role": "assistant", "content": reply},
                    {"role": "user", "content": f"{error}. Answer again, with the JSON alone."},
                ]
        return [Chat(message=APOLOGY)]

    def _complete(self, conversation: list[dict[str, str]]) -> str:
        """An endpoint that stays down raises, and the game is recorded as the agent's failure."""
        for attempt in range(1, ATTEMPTS):
            try:
                return self._request(conversation)
            except httpx.HTTPStatusError as error:
                if error.response.is_client_error and error.response.status_code != 429:
                    raise
            except httpx.TransportError:
                pass
            time.sleep(attempt * RETRY_SECONDS)
        return self._request(conversation)

    def _request(self, conversation: list[dict[str, str]]) -> str:
        body = {"model": self._model, "messages": conversation}
        response = httpx.post(self._url, json=body, headers=self._headers, timeout=self._timeout)
        return response.raise_for_status().json()["choices"][0]["message"]["content"] or ""


def _situation(observation: Observation[Scene]) -> str:
    scene = observation.world
    names = {role.id: role.name for role in observation.roles} | {observation.role.id: "you"}
    standing = list(standing_blocks(scene).items())[:MAX_BLOCKS_SHOWN]
    facts: dict[str, Any] = {
        "task": observation.instructions,
        "y of a block on the ground": len(scene.ground),
        "colours": [materials.label(material) for material in scene.palette],
        "blocks": [[*cell, materials.label(material)] for cell, material in standing],
    }
    if area := area_of(scene):
        facts["building area"] = {"x": [area.xs[0], area.xs[-1]], "z": [area.zs[0], area.zs[-1]]}
    if scene.inventory is not None:
        facts["blocks left"] = {materials.label(kind): n for kind, n in scene.inventory.items()}
    facts["refused last turn"] = [[each.action, each.reason] for each in observation.refused]
    facts["chat"] = [
        {"from": names.get(line.role_id or ""), "text": line.message}
        for line in observation.chat[-MAX_LINES_SHOWN:]
    ]
    return msgspec.json.encode(facts).decode()


def _commands(reply: str, scene: Scene) -> list[Command]:
    """Raises ValueError with what the model should mend."""
    # Models wrap their JSON in a code fence or a sentence, and some think aloud first.
    reply = reply.rpartition("</think>")[2]
    answer = msgspec.json.decode(reply[reply.find("{") : reply.rfind("}") + 1], type=_Answer)
    offered = {materials.label(material): material for material in scene.palette}
    commands: list[Command] = [Remove(cell=cell) for cell in answer.remove]
    for x, y, z, colour in answer.place:
        if colour.lower() not in offered:
            raise ValueError(f"There is no colour '{colour}'")
        commands.append(Place(cell=(x, y, z), material=offered[colour.lower()]))
    if answer.say and answer.say.strip():
        commands.append(Chat(message=answer.say[:MAX_CHAT_LENGTH]))
    return commands
