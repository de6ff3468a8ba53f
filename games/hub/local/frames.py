"""AMQP 1.0's frames, with their fields by name."""

import struct
from enum import IntEnum
from typing import Any, NamedTuple

from games.hub.local import amqp

HEADER = struct.Struct(">IBBH")
MAX_FRAME_BYTES = 65536


class Kind(IntEnum):
    OPEN = 0x10
    BEGIN = 0x11
    ATTACH = 0x12
    FLOW = 0x13
    TRANSFER = 0x14
    DISPOSITION = 0x15
    DETACH = 0x16
    END = 0x17
    CLOSE = 0x18
    SASL_MECHANISMS = 0x40
    SASL_INIT = 0x41
    SASL_OUTCOME = 0x44


class Part(IntEnum):
    """Descriptors of what frames and messages hold."""

    ERROR = 0x1D
    ACCEPTED = 0x24
    SOURCE = 0x28
    TARGET = 0x29
    ANNOTATIONS = 0x72
    PROPERTIES = 0x73
    APPLICATION_PROPERTIES = 0x74
    DATA = 0x75
    VALUE = 0x77


_FIELDS = {
    Kind.OPEN: """container_id hostname max_frame_size channel_max idle_time_out outgoing_locales
        incoming_locales offered desired properties""",
    Kind.BEGIN: """remote_channel next_outgoing_id incoming_window outgoing_window handle_max
        offered desired properties""",
    Kind.ATTACH: """name handle is_receiver send_settle_mode receive_settle_mode source target
        unsettled incomplete initial_delivery_count max_message_size offered desired properties""",
    Kind.FLOW: """next_incoming_id incoming_window next_outgoing_id outgoing_window handle
        delivery_count link_credit available drain echo properties""",
    Kind.TRANSFER: """handle delivery_id delivery_tag message_format settled more
        receive_settle_mode state resume aborted batchable""",
    Kind.DISPOSITION: "is_receiver first last settled state batchable",
    Kind.DETACH: "handle closed error",
    Kind.END: "error",
    Kind.CLOSE: "error",
    Kind.SASL_MECHANISMS: "mechanisms",
    Kind.SASL_INIT: "mechanism initial_response hostname",
    Kind.SASL_OUTCOME: "code additional_data",
}
_NAMES = {kind: names.split() for kind, names in _FIELDS.items()}


class Frame(NamedTuple):
    kind: Kind
    channel: int
    fields: dict[str, Any]
    payload: bytes


def parse(channel: int, body: bytes) -> Frame:
    reader = amqp.Reader(body)
    descriptor, values = reader.value()
    names = _NAMES[descriptor]
    fields = dict.fromkeys(names) | dict(zip(names, values, strict=False))
    return Frame(Kind(descriptor), channel, fields, reader.rest())


def build(kind: Kind, channel: int, payload: bytes = b"", **fields: Any) -> bytes:
    # AMQP lets trailing nulls be left out, but the SDK reads every field by its position.
    values = [fields.get(name) for name in _NAMES[kind]]
    body = amqp.encode(amqp.Described(kind, values)) + payload
    is_sasl = kind >= Kind.SASL_MECHANISMS
    return HEADER.pack(HEADER.size + len(body), HEADER.size // 4, is_sasl, channel) + body
