"""One file on loopback, served as the Hugging Face hub and an Ollama registry serve theirs, and their faults."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c0ffee" * 6 + "c0ff"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


class ScriptedHub(ThreadingHTTPServer):
    def __init__(self, data):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.data, self.stated, self.commit = data, sha256(data), COMMIT
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.faults = []  # One for each download: a status, "ignore range", or the share to send before hanging up.
        self.requests = []  # Method, path and headers.
        self.blobs = {self.stated: data, sha256(b"{}"): b"{}"}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def profile(self, **fields):
        return {"id": "tiny", "size_gib": 0.2, "repository": "maker/tiny", "file": "tiny.gguf", **fields}

    @property
    def ranges(self):
        return [headers["Range"] for _, path, headers in self.requests if path == "/store"]

    def handle_error(self, *_):
        """A client that gave up is no error."""


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path, self.headers))
        elsewhere = {"Location": f"http://localhost:{hub.server_port}/store"}
        if re.fullmatch(rf"/maker/tiny/resolve/(main|{hub.commit})/tiny\.gguf", self.path):
            about = {"X-Repo-Commit": hub.commit, "X-Linked-Etag": f'"{hub.stated}"', "X-Linked-Size": len(hub.data)}
            self.send(302, b"", elsewhere | about)
        elif self.path.startswith("/maker/renamed/"):
            self.send(307, b"", {"Location": self.path.replace("renamed", "tiny")})
        elif self.path == "/store":
            self.send_file(hub.data, hub.faults.pop(0) if hub.faults else 1.0)
        elif self.path == "/v2/library/tiny/manifests/latest":
            model, config = ({"digest": f"sha256:{name}", "size": len(data)} for name, data in hub.blobs.items())
            layers = [model | {"mediaType": "application/vnd.ollama.image.model"}]
            self.send(200, json.dumps({"schemaVersion": 2, "config": config, "layers": layers}).encode())
        elif blob := hub.blobs.get(self.path.rpartition(":")[2]):
            if self.path.startswith("/v2/") and self.command == "GET":
                self.send(307, b"", {"Location": f"http://localhost:{hub.server_port}/blob:{sha256(blob)}"})
            else:
                self.send_file(blob, 1.0)
        else:
            self.send(404, b"")

    def send_file(self, data, fault):
        if isinstance(fault, int):
            return self.send(fault, b"")
        wanted = fault != "ignore range" and re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        body = data[int(wanted[1]) : int(wanted[2] or len(data)) + 1] if wanted else data
        return self.send(206 if wanted else 200, body, share=1.0 if isinstance(fault, str) else fault)

    def send(self, status, body, headers=(), share=1.0):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: int(len(body) * share)])

    def log_message(self, *_):
        pass
