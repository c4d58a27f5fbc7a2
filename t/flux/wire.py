"""Flux's frames, written apart from the program's own. test_live.py tries them on a real broker."""
import json
import struct
from dataclasses import dataclass

MAGIC = struct.pack("=I", 0xFFEE0012)
REQUEST, RESPONSE = 1, 2
TOPIC, PAYLOAD, NO_RESPONSE, ROUTED = 1, 2, 4, 8
OWNER, GUEST = 1, 2
ANY = 0xFFFFFFFF
HEADER = struct.Struct(">BBBBIIII")


@dataclass
class Message:
    kind: int
    topic: str
    payload: object = None  # a dict, or the text of an error
    tag: int = 0
    errnum: int = 0
    routes: tuple = ()
    roles: int = OWNER
    flags: int = 0

    def response(self, payload=None, errnum=0):
        return Message(RESPONSE, self.topic, payload, self.tag, errnum, self.routes)


def frame_of(parts):
    body = b"".join((bytes([len(part)]) if len(part) < 255 else struct.pack(">BI", 255, len(part)))
                    + part for part in parts)
    return MAGIC + struct.pack(">I", len(body)) + body


def encode(message):
    parts = [*message.routes, b"", message.topic.encode()]
    flags = message.flags | ROUTED | TOPIC
    if message.payload is not None:
        text = message.payload if isinstance(message.payload, str) else json.dumps(message.payload)
        parts.append(text.encode() + b"\0")
        flags |= PAYLOAD
    node = ANY if message.kind == REQUEST else message.errnum
    return frame_of([*parts, HEADER.pack(0x8E, 1, message.kind, flags, ANY, message.roles, node,
                                         message.tag)])


def read(stream):
    assert stream.read(4) == MAGIC, "the other side has hung up, or sent no frame"
    body = stream.read(int.from_bytes(stream.read(4), "big"))
    parts = []
    while body:
        start, size = (5, int.from_bytes(body[1:5], "big")) if body[0] == 255 else (1, body[0])
        parts.append(body[start:start + size])
        body = body[start + size:]
    magic, version, kind, flags, _, roles, node, tag = HEADER.unpack(parts.pop())
    assert (magic, version) == (0x8E, 1) and flags & ROUTED and flags & TOPIC
    errnum = node if kind == RESPONSE else 0
    payload = None
    if flags & PAYLOAD:
        text = parts.pop()
        assert text.endswith(b"\0")
        payload = text[:-1].decode() if errnum else json.loads(text[:-1])
    topic = parts.pop().decode()
    assert parts.pop() == b""
    return Message(kind, topic, payload, tag, errnum, tuple(parts), roles, flags)
