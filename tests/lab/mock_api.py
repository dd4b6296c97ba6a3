"""What the two mock APIs share: the request log, JSON replies and server-sent events."""
import json
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


class MockApi(BaseHTTPRequestHandler):
    def answer(self, request: Json) -> None:
        raise NotImplementedError

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def note(self, **fields: Any) -> None:
        line = json.dumps(dict(time=time.time(), path=self.path, **fields), ensure_ascii=False)
        with open(sys.argv[2], "ab", buffering=0) as log:
            log.write(line.encode(errors="replace") + b"\n")

    def reply(self, code: int, body: Json) -> None:
        data = json.dumps(body).encode()
        self.send_response(code)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def begin_events(self) -> None:
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("connection", "close")
        self.end_headers()

    def event(self, kind: str, **fields: Any) -> None:
        data = json.dumps(dict(type=kind, **fields))
        self.wfile.write(f"event: {kind}\ndata: {data}\n\n".encode())

    def do_GET(self) -> None:
        self.note(method=self.command)
        self.reply(404, {})

    do_HEAD = do_GET

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        try:
            self.answer(request)
        except ConnectionError:
            pass  # The agent has given the request up.


def serve(api: type[MockApi]) -> None:
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), api).serve_forever()
