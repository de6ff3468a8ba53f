"""Every request is read as UTF-8."""

import re

from starlette.types import ASGIApp, Receive, Scope, Send

_CHARSET = re.compile(rb";\s*charset\b[^;]*", re.IGNORECASE)


class IgnoreCharset:
    """Django decodes the query with whichever codec Content-Type names, and fails on one such as
    "hex" before any of its own middleware runs."""

    def __init__(self, application: ASGIApp) -> None:
        self.application = application

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = [
            (name, _CHARSET.sub(b"", value) if name == b"content-type" else value)
            for name, value in scope["headers"]
        ]
        await self.application({**scope, "headers": headers}, receive, send)
