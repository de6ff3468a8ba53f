"""The base of everything that travels as JSON."""

from typing import Annotated

import msgspec

# PostgreSQL refuses NUL in text and jsonb, so nothing bound for such a column may hold it.
Text = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$", max_length=100_000)]


class Wire(msgspec.Struct, rename="camel", kw_only=True):
    """A struct whose fields are camelCase in JSON."""


class FrozenWire(msgspec.Struct, rename="camel", kw_only=True, frozen=True):
    """The same, for values that cannot be changed."""


def storable(text: str) -> str:
    """Text that quotes outside input, without what a database or UTF-8 would refuse."""
    return text.replace("\x00", "\ufffd").encode(errors="replace").decode()
