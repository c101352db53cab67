"""A loopback web server that records what it is sent, and answers as a test tells it to."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network


@dataclass
class Request:
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Answer:
    """`body` is bytes, or data for JSON. With `trickle`, the headers come a byte at a time and never end."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)
    trickle: bool = False


class WebServer(ThreadingHTTPServer):
    """Gives the answers in `next` first, then `answer`, which may be a function of the request."""

    def __init__(self, host):
        super().__init__((host, 0), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.requests, self.next, self.answer = [], [], Answer()
        self.closing = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        self.server.requests.append(request)
        answer = self.server.next.pop(0) if self.server.next else self.server.answer
        with suppress(OSError):
            self.reply(answer(request) if callable(answer) else answer)

    do_HEAD = do_POST = do_GET

    def reply(self, answer):
        self.send_response(answer.status)
        while answer.trickle and not self.server.closing.wait(0.05):
            self.flush_headers()
            self.wfile.write(b"x")
        body = answer.body
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
            self.send_header("Content-Type", "application/json")
        for name, value in {"Content-Length": len(body), **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *args):
        pass


@contextmanager
def web_server(host="127.0.0.1", tls=None):
    with WebServer(host) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@contextmanager
def allowed_server(settings):
    """One that the operator lets businesses call."""
    settings.PRIVATE_NETWORKS = [ip_network("127.0.0.1")]
    with web_server() as server:
        yield server
