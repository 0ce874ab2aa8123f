"""A model that says what a test tells it to."""

import json
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from checks.conflict.llm.prompt import RECEIPT
from tests.standin_llm.shapes import SHAPES


@dataclass
class Request:
    headers: str
    model: str
    instructions: str
    text: str
    schema: dict

    @property
    def passages(self):
        return json.loads(self.text.split("\n")[0])["passages"]

    @property
    def rule(self):
        return json.loads(self.text.split("\n")[1])["rule"]["text"]

    def find(self, words):
        return [p["id"] for p in self.passages if words in " ".join(p["sentences"])]


@dataclass
class Stop:
    """A well-formed answer that ends as "cut" or "refused"."""

    how: str


@dataclass
class Raw:
    status: int
    body: str = '{"error": {"message": "their own words"}, "message": "their own words"}'


class Trickle:
    """Never silent and never finished."""


def answer(*conflicts, **fields):
    empty = {"addresses_judge": False, "duplicates": [], "nearest": [], "rewording": ""}
    return {"receipt": RECEIPT, "conflicts": list(conflicts)} | empty | fields


def conflict(passage, quote, **fields):
    return {"passage": passage, "quote": quote, "reason": "They differ.", "sure": True} | fields


class Model:
    """`reply` takes a request and gives an answer, a text, a Stop, a Raw or a Trickle."""

    KEY = "dummy-key"

    def __init__(self, provider):
        self.provider, self.shape = provider, SHAPES[provider]
        self.requests = []
        self.reply = lambda request: answer()
        self.closed = Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def variables(self):
        return {
            "RULEKEEPER_JUDGE": self.provider,
            "RULEKEEPER_JUDGE_MODEL": "small-1",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
            **self.shape.variables(f"http://127.0.0.1:{self._server.server_port}", self.KEY),
        }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(str(self.headers), *model.shape.read(self.path, body))
        model.requests.append(request)
        match model.reply(request):
            case None:
                pass  # hang up
            case Trickle():
                self._start(200, 10**6)
                with suppress(OSError):
                    while not model.closed.wait(0.01):
                        self.wfile.write(b" ")
            case Raw(status, text):
                self._send(status, text)
            case Stop(how):
                self._send(200, json.dumps(model.shape.write(json.dumps(answer()), how)))
            case reply:
                text = reply if isinstance(reply, str) else json.dumps(reply)
                self._send(200, json.dumps(model.shape.write(text, "done")))

    def _send(self, status, text):
        self._start(status, len(text.encode()))
        self.wfile.write(text.encode())

    def _start(self, status, length):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(length))
        self.end_headers()

    def log_message(self, *arguments):
        pass
