"""Speaks the protocol as any script may: starts a session, attaches to it, and ends it.

client.py SOCKET prints what it learns. client.py SOCKET --raw sends its standard input as it is,
and prints what comes back.
"""

import contextlib
import json
import os
import socket
import struct
import sys
from typing import Any


class Connection:
    """One request and its outcome."""

    def __init__(self, path: str, **request: Any) -> None:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(path)
        self.stream = connection.makefile("rwb")
        for line in ({"hello": "detach", "protocol": 1}, request):
            self.stream.write(json.dumps(line).encode() + b"\n")
        self.stream.flush()
        self.greeting = json.loads(self.stream.readline())
        self.items = []
        while "item" in (message := json.loads(self.stream.readline())):
            self.items.append(message["item"])
        self.outcome = message

    def send_frame(self, kind: bytes, payload: bytes) -> None:
        self.stream.write(struct.pack(">cI", kind, len(payload)) + payload)
        self.stream.flush()

    def read_until(self, wanted: bytes, text: bytes) -> bytes:
        seen = b""
        while text not in seen:
            kind, length = struct.unpack(">cI", self.stream.read(5))
            payload = self.stream.read(length)
            seen += payload if kind == wanted else b""
        return seen


def converse(path: str) -> None:
    start = Connection(
        path, op="start", name="py", cwd=os.getcwd(), arguments=["rev"], from_the_future=True
    )
    print("protocol", start.greeting["protocol"])
    print("started", start.outcome["ok"]["record"]["session_name"])
    print("listed", [item["record"]["name"] for item in Connection(path, op="list").items])
    attached = Connection(path, op="attach", name="py", size={"columns": 80, "rows": 24})
    attached.send_frame(b"?", b"a frame of a later release")
    attached.send_frame(b"k", b"stressed\r")
    attached.read_until(b"o", b"desserts")
    print("read", Connection(path, op="read", name="py").outcome["ok"]["text"].split())
    print("error", Connection(path, op="read", name="nobody").outcome["error"]["code"])
    Connection(path, op="stop", name="py")
    print("parted", json.loads(attached.read_until(b"e", b"}"))["reason"])


def send_raw(path: str) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        with contextlib.suppress(ConnectionError):
            connection.sendall(sys.stdin.buffer.read())
        with contextlib.suppress(ConnectionError):
            while reply := connection.recv(65536):
                sys.stdout.buffer.write(reply)


if __name__ == "__main__":
    (send_raw if "--raw" in sys.argv else converse)(sys.argv[1])
