"""A browser without cookies, as far as a scripted person needs one."""

import asyncio
import json
import random
import time
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urljoin

import httpx

# As long as a server may be away.
PATIENCE_SECONDS = 300


class Stuck(Exception):
    """A scripted person can get no further."""


@dataclass
class Form:
    action: str
    # Hidden fields as they came, and a plausible answer for each of the others.
    values: dict[str, str] = field(default_factory=dict)


class Page(HTMLParser):
    def __init__(self, url: str, html: str) -> None:
        super().__init__()
        self.url = url
        self.step = ""
        self.forms: list[Form] = []
        self._texts: dict[str, str] = {}
        self._reading: str | None = None
        self.feed(html)

    @property
    def heading(self) -> str:
        return self._texts.get("h1", "").strip()

    @property
    def code(self) -> str:
        return self._texts.get("completion-code", "").strip()

    @property
    def client(self) -> dict[str, str] | None:
        """The socket and the ticket, on the page of a waiting room or a game."""
        return json.loads(self._texts["client"]) if "client" in self._texts else None

    def form(self, action: str) -> Form:
        for form in self.forms:
            if form.values.get("action") == action:
                return form
        raise Stuck(f"The page '{self.heading}' has no form to {action}.")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self.step = given.get("data-step", self.step)
        self._reading = "h1" if tag == "h1" else given.get("id")
        if tag == "form":
            self.forms.append(Form(urljoin(self.url, given.get("action", ""))))
        elif tag in ("input", "textarea") and "name" in given and self.forms:
            typed = "3" if given.get("type") == "number" else "A scripted answer."
            self.forms[-1].values.setdefault(given["name"], given.get("value") or typed)

    def handle_endtag(self, tag: str) -> None:
        self._reading = None

    def handle_data(self, data: str) -> None:
        if self._reading is not None:
            self._texts[self._reading] = self._texts.get(self._reading, "") + data


class Browser:
    """Tries again while the server is away, as a person would. Every form is safe to send twice."""

    def __init__(self, client: httpx.AsyncClient) -> None:
        self.client = client
        self.server_errors: list[str] = []

    async def open(self, url: str) -> Page:
        return await self._fetch("GET", url)

    async def send(self, form: Form, **values: str) -> Page:
        return await self._fetch("POST", form.action, data=form.values | values)

    async def _fetch(self, method: str, url: str, **options: Any) -> Page:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                reply = await self.client.request(method, url, follow_redirects=True, **options)
            except httpx.TransportError:
                pass
            else:
                if not reply.is_server_error:
                    return Page(str(reply.url), reply.text)
                if reply.status_code == httpx.codes.INTERNAL_SERVER_ERROR:
                    self.server_errors.append(f"{method} /{reply.url.path.split('/')[1]}/")
            await asyncio.sleep(random.uniform(0.5, 1.5))
        raise Stuck(f"The server gave no page for {PATIENCE_SECONDS} seconds.")
