"""The little of the Language Server Protocol that the oracles need."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse


class Server:
    """A language server for the current folder. Lines count from 1, columns from 0 in UTF-16 units."""

    def __init__(self, command: list[str], options: dict | None = None) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.requests = 0
        root = Path.cwd().as_uri()
        parameters = {
            "processId": None,
            "rootUri": root,
            "workspaceFolders": [{"uri": root, "name": "corpus"}],
            "capabilities": {"experimental": {"serverStatusNotification": True}},
            "initializationOptions": options or {},
        }
        self.version = self.request("initialize", parameters).get("serverInfo", {}).get("version")
        self.send(method="initialized", params={})

    def send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> dict:
        headers = dict(line.split(b":", 1) for line in iter(lambda: self.process.stdout.readline().strip(), b""))
        message = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
        if "method" in message and "id" in message:
            self.send(id=message["id"], result=None)
        return message

    def request(self, method: str, parameters: dict | None) -> Any:
        self.requests += 1
        self.send(id=self.requests, method=method, params=parameters)
        while True:
            message = self.receive()
            if "method" not in message and message["id"] == self.requests:
                if "error" in message:
                    raise RuntimeError(f"{method} {parameters}: {message['error']}")
                return message.get("result")

    def definitions(self, path: str, line: int, column: int) -> list[tuple[str | None, int, int]]:
        """Return the (path, line, column) of each definition; the path is None outside the corpus."""
        position = {"line": line - 1, "character": column}
        document = {"uri": Path(path).resolve().as_uri()}
        places = []
        for found in self.request("textDocument/definition", {"textDocument": document, "position": position}) or []:
            file, start = Path(unquote(urlparse(found["uri"]).path)), found["range"]["start"]
            relative = str(file.relative_to(Path.cwd())) if file.is_relative_to(Path.cwd()) else None
            places.append((relative, start["line"] + 1, start["character"]))
        return places

    def close(self) -> None:
        self.request("shutdown", None)
        self.send(method="exit")
        self.process.wait()


def utf16_column(line: bytes, offset: int) -> int:
    return len(line[:offset].decode().encode("utf-16-le")) // 2
