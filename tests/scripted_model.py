"""A model server on loopback that answers as a test tells it to. It is for faults and for exact replies."""

import json
import re
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NO_FINDINGS = {"analysis": [], "risks": [], "phase_advice": [], "suggested_adrs": []}


def labels_in(prompt):
    """Return the label of each candidate, by its qualified name."""
    return {name: label for label, name in re.findall(r"(?m)^(E\d+) \S+?::([\w.]+)", prompt)}


def picking(*names, why="it is the place"):
    return lambda prompt: {"picks": [{"id": labels_in(prompt)[name], "why": why} for name in names]}


def calling(tool, **arguments):
    return {"action": "call", "tool": tool, "arguments": arguments}


def concluding(text, *places):
    return {"action": "answer", "text": text, "citations": [{"path": path, "line": line} for path, line in places]}


class ScriptedModel(ThreadingHTTPServer):
    """`tier1` to `tier3` take the prompt. They give a reply, its text, or a function that takes over the handler."""

    def __init__(self, style="ollama"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.style = style
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # Path, body and headers.
        self.routes = {}  # By path, a status and a body in place of the usual ones.
        self.tier1 = lambda _: {"picks": [{"id": "E1", "why": "first"}]}
        self.tier2 = lambda _: NO_FINDINGS
        self.tier3 = lambda _: {}
        self.steps = []  # The replies to `ask`, in order.
        self.is_waited_for, self.was_hung_up_on = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def chats(self):
        return [body for _, body, _ in self.requests if "messages" in body]

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that gave up is no error."""


def hanging(handler):
    handler.server.is_waited_for.set()
    if select.select([handler.connection], [], [], 120)[0]:
        handler.server.was_hung_up_on.set()


def dripping(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
    while not select.select([handler.connection], [], [], 0.02)[0]:
        handler.wfile.write(b" ")


def answering(status, body, **headers):
    return lambda handler: handler.send(status, body, headers)


def cut_off(text):
    return lambda handler: handler.send_chat(text, "length")


# Each with words of the reason that a packet should give.
FAULTS = {
    "hanging": (hanging, "timed out after"),
    "dripping": (dripping, "timed out after"),
    "busy": (answering(503, {"error": "server busy"}), "busy or loading (HTTP 503)"),
    "crash": (answering(500, {"error": "runner\n## died " * 99}), "HTTP 500"),
    "key": (answering(401, {}), "set brain.api_key"),
    "redirect": (answering(307, {}, Location="/elsewhere"), "HTTP 307"),
    "hangs up": (lambda handler: None, "the connection broke"),
    "web page": (answering(200, b"<html>"), "the server's reply"),
    "cut off": (cut_off('{"picks": [{"id": "E2", "why": "x"}]}'), "was cut off"),
    "invalid": ('{"picks": [{"id": "E2"', "is not valid JSON"),
    "other shape": ({"picks": "E2"}, "does not fit the schema"),
    "no pick": ({"picks": []}, "does not fit the schema"),
    "invented": ({"picks": [{"id": "E2", "why": "x"}, {"id": "os.system", "why": "x"}]}, "was not given"),
    "overflow": (answering(400, {"error": "the input length exceeds the context length"}), "context is too small"),
}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.do_POST()

    def do_DELETE(self):
        self.do_POST()

    def do_POST(self):
        body, model = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}"), self.server
        model.requests.append((self.path, body, self.headers))
        usual = {
            "ollama": {"/api/version": {"version": "0.24.0"}, "/api/show": {"modified_at": "today"}},
            "openai": {"/v1/models": {"data": [{"id": "served", "max_model_len": 8192}]}},
        }[model.style]
        if self.path in model.routes:
            route = model.routes[self.path]
            self.send(*(route(body) if callable(route) else route))
        elif self.path == {"ollama": "/api/chat", "openai": "/v1/chat/completions"}[model.style]:
            instructions, *_, prompt = (message["content"] for message in body["messages"])
            by_word = {'"picks"': model.tier1, '"rulings"': model.tier3, '"citations"': lambda _: model.steps.pop(0)}
            reply = next((tier for word, tier in by_word.items() if word in instructions), model.tier2)(prompt)
            reply(self) if callable(reply) else self.send_chat(reply if isinstance(reply, str) else json.dumps(reply))
        else:
            self.send(*((200, usual[self.path]) if self.path in usual else (404, {})))

    def send_chat(self, text, reason="stop"):
        message = {"message": {"content": text}}
        by_style = {
            "ollama": message | {"done": True, "done_reason": reason},
            "openai": {"choices": [message | {"finish_reason": reason}]},
        }
        self.send(200, by_style[self.server.style])

    def send(self, status, body, headers=()):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
