"""One client's connection to the local hub."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from games.hub.local import amqp, frames
from games.hub.local.amqp import Code, Described, uint
from games.hub.local.frames import HEADER, MAX_FRAME_BYTES, Frame, Kind, Part
from games.hub.local.store import Partition, Store

_PROTOCOL_HEADER = b"AMQP"
_SASL_PROTOCOL = 3
_MAX_MESSAGE_BYTES = 1024 * 1024
_PAYLOAD_BYTES = MAX_FRAME_BYTES - 512
_PLENTY = uint(2**30)
_MANAGEMENT = ("$cbs", "$management")
_ENTITY = re.compile(
    r"\w+://[^/]+/(?P<hub>[^/]+)(/ConsumerGroups/[^/]+)?(/Partitions/(?P<partition>[^/]+))?"
)
_SOURCE_FILTERS = 7


@dataclass
class Link:
    channel: int
    handle: int
    address: str
    we_send: bool
    partition_name: str | None = None
    # For sending: the next event, and how many messages have gone and may go.
    position: int = 0
    sent: int = 0
    allowed: int = 0
    # For receiving: the frames so far of a message that takes several.
    pieces: list[Frame] = field(default_factory=list)


class Connection:
    def __init__(
        self, store: Store, writer: asyncio.StreamWriter, changed: Callable[[], None]
    ) -> None:
        self.store = store
        self.writer = writer
        self.changed = changed
        self.links: dict[tuple[int, int], Link] = {}
        self.deliveries: Counter[int] = Counter()

    async def converse(self, reader: asyncio.StreamReader) -> None:
        """Answer frames until the client goes."""
        while True:
            header = await reader.readexactly(HEADER.size)
            if header.startswith(_PROTOCOL_HEADER):
                self._greet(header)
                continue
            size, offset_in_words, _, channel = HEADER.unpack(header)
            if not HEADER.size <= size <= _MAX_MESSAGE_BYTES:
                raise ValueError("This is not an AMQP frame.")
            body = await reader.readexactly(size - HEADER.size)
            # An empty frame only keeps the connection alive.
            if body := body[offset_in_words * 4 - HEADER.size :]:
                self._take(frames.parse(channel, body))

    def deliver(self, repeat_every: int) -> None:
        """Send each receiver the events that it has credit for."""
        for link in self.links.values():
            if link.we_send and link.partition_name is not None:
                partition = self.store.partitions[link.partition_name]
                self._write(b"".join(self._events(link, partition, repeat_every)))

    def _events(self, link: Link, partition: Partition, repeat_every: int) -> list[bytes]:
        transfers = []
        link.position = max(link.position, partition.oldest)
        while link.sent < link.allowed and link.position < len(partition.messages):
            transfers.append(self._transfer(link, partition.messages[link.position]))
            is_repeated = repeat_every > 0 and link.sent % (repeat_every + 1) == repeat_every
            if not is_repeated:
                link.position += 1
        return transfers

    def _greet(self, header: bytes) -> None:
        self._write(header)
        if header[4] == _SASL_PROTOCOL:
            mechanisms = amqp.array(Code.SYMBOL, ["MSSBCBS", "ANONYMOUS"])
            self._send(Kind.SASL_MECHANISMS, 0, mechanisms=mechanisms)

    def _take(self, frame: Frame) -> None:
        link = self.links.get((frame.channel, frame.fields.get("handle", -1)))
        match frame.kind:
            case Kind.SASL_INIT:
                self._send(Kind.SASL_OUTCOME, 0, code=amqp.number(Code.UBYTE, 0))
            case Kind.OPEN:
                self._send(
                    Kind.OPEN,
                    0,
                    container_id="local hub",
                    max_frame_size=uint(MAX_FRAME_BYTES),
                    channel_max=amqp.number(Code.USHORT, 255),
                )
            case Kind.BEGIN:
                self._send(
                    Kind.BEGIN,
                    frame.channel,
                    remote_channel=amqp.number(Code.USHORT, frame.channel),
                    handle_max=uint(255),
                    **self._windows(frame.channel),
                )
            case Kind.ATTACH:
                self._attach(frame)
            case Kind.FLOW if link is not None and link.we_send:
                link.allowed = (frame.fields["delivery_count"] or 0) + frame.fields["link_credit"]
                self.changed()
            case Kind.TRANSFER if link is not None:
                self._receive(link, frame)
            case Kind.DETACH if link is not None:
                self._detach(link)
            case Kind.END | Kind.CLOSE:
                self._send(frame.kind, frame.channel)

    def _attach(self, frame: Frame) -> None:
        fields = frame.fields
        source, target = fields["source"].value, fields["target"].value
        we_send = bool(fields["is_receiver"])
        link = Link(frame.channel, fields["handle"], (source if we_send else target)[0], we_send)
        self.links[link.channel, link.handle] = link
        self._send(
            Kind.ATTACH,
            link.channel,
            name=fields["name"],
            handle=uint(link.handle),
            is_receiver=not we_send,
            source=Described(Part.SOURCE, source[:1]),
            target=Described(Part.TARGET, target[:1]),
            initial_delivery_count=uint(0),
            max_message_size=amqp.number(Code.ULONG, _MAX_MESSAGE_BYTES),
        )
        if link.address not in _MANAGEMENT and not self._find_partition(link):
            condition = amqp.symbol("amqp:not-found")
            self._detach(link, Described(Part.ERROR, [condition, f"No {link.address}.", None]))
        elif not we_send:
            self._send(
                Kind.FLOW,
                link.channel,
                next_incoming_id=uint(0),
                handle=uint(link.handle),
                delivery_count=uint(0),
                link_credit=_PLENTY,
                **self._windows(link.channel),
            )
        elif link.partition_name is not None:
            (selector,) = source[_SOURCE_FILTERS].values()
            link.position = self.store.partitions[link.partition_name].position(selector.value)

    def _find_partition(self, link: Link) -> bool:
        entity = _ENTITY.fullmatch(link.address)
        if entity is None or entity["hub"] != self.store.name:
            return False
        link.partition_name = entity["partition"]
        return link.partition_name is None or link.partition_name in self.store.partitions

    def _detach(self, link: Link, error: Described | None = None) -> None:
        del self.links[link.channel, link.handle]
        self._send(Kind.DETACH, link.channel, handle=uint(link.handle), closed=True, error=error)

    def _receive(self, link: Link, frame: Frame) -> None:
        link.pieces.append(frame)
        if frame.fields["more"]:
            return
        first = link.pieces[0].fields
        message = b"".join(piece.payload for piece in link.pieces)
        link.pieces.clear()
        is_event = link.address not in _MANAGEMENT
        # As on a real hub, a sender hears that its events were accepted only once they are held.
        if is_event:
            self.store.add(message, first["message_format"], link.partition_name)
        self._send(
            Kind.DISPOSITION,
            link.channel,
            is_receiver=True,
            first=uint(first["delivery_id"]),
            settled=True,
            state=Described(Part.ACCEPTED, []),
        )
        if is_event:
            self.changed()
        else:
            self._reply(link, message)

    def _reply(self, link: Link, message: bytes) -> None:
        request = {part: value for part, value, _ in amqp.sections(message)}
        status, body = self.store.answer(
            request[Part.APPLICATION_PROPERTIES], request.get(Part.VALUE)
        )
        # The request's message id, its first property, comes back as the correlation id.
        properties = [None] * 13
        properties[5] = request[Part.PROPERTIES][0]
        outcome = {"status-code": amqp.number(Code.INT, status), "status-description": str(status)}
        reply = [
            Described(Part.PROPERTIES, properties),
            Described(Part.APPLICATION_PROPERTIES, outcome),
            Described(Part.VALUE, body),
        ]
        for back in self.links.values():
            if back.we_send and (back.channel, back.address) == (link.channel, link.address):
                self._write(self._transfer(back, b"".join(map(amqp.encode, reply))))

    def _transfer(self, link: Link, message: bytes) -> bytes:
        delivery = self.deliveries[link.channel]
        self.deliveries[link.channel] += 1
        link.sent += 1
        return b"".join(
            frames.build(
                Kind.TRANSFER,
                link.channel,
                message[start : start + _PAYLOAD_BYTES],
                handle=uint(link.handle),
                delivery_id=uint(delivery),
                delivery_tag=delivery.to_bytes(4),
                message_format=uint(0),
                settled=True,
                more=start + _PAYLOAD_BYTES < len(message),
            )
            for start in range(0, len(message), _PAYLOAD_BYTES)
        )

    def _windows(self, channel: int) -> dict[str, Any]:
        return {
            "next_outgoing_id": uint(self.deliveries[channel]),
            "incoming_window": _PLENTY,
            "outgoing_window": _PLENTY,
        }

    def _send(self, kind: Kind, channel: int, **fields: Any) -> None:
        self._write(frames.build(kind, channel, **fields))

    def _write(self, data: bytes) -> None:
        if data and not self.writer.is_closing():
            self.writer.write(data)
