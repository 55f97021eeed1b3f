"""Print the calls in the Python files under some folders, as pyright resolves them.

    python_calls.py FOLDER...

Imports are looked up in the current folder, in src/, and in the environment of the `python` on PATH.
"""

from __future__ import annotations

import ast
import json
import subprocess
import sys
from functools import cache
from pathlib import Path

from lsp import Server, utf16_column

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
ACCESSORS = ("property", "setter", "deleter")
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@cache
def parse(path: str) -> ast.Module:
    return ast.parse(Path(path).read_bytes())


@cache
def lines(path: str) -> list[bytes]:
    return Path(path).read_bytes().splitlines()


def ask(server: Server, path: str, name: ast.Name | ast.Attribute) -> list[tuple[str | None, int, int]]:
    column = utf16_column(lines(path)[name.end_lineno - 1], name.end_col_offset) - 1
    return server.definitions(path, name.end_lineno, column)


@cache
def definitions(path: str) -> dict[tuple[int, int], Definition]:
    """Return a file's functions and classes, by the line and column of their names."""
    found = {}
    for node in ast.walk(parse(path)):
        if isinstance(node, Definition) and not any(ast.unparse(d).endswith(ACCESSORS) for d in node.decorator_list):
            keyword = {ast.FunctionDef: "def ", ast.AsyncFunctionDef: "async def ", ast.ClassDef: "class "}[type(node)]
            found[node.lineno, node.col_offset + len(keyword)] = node
    return found


def constructors(server: Server, path: str, node: ast.ClassDef) -> list[tuple[str, int]]:
    """Return the class's own `__init__` and `__new__`, or else those of the first base that has any."""
    if own := [(path, n.lineno) for n in node.body if isinstance(n, FUNCTIONS) and n.name in ("__init__", "__new__")]:
        return own
    for base in node.bases:
        name = base.value if isinstance(base, ast.Subscript) else base
        for there, line, column in ask(server, path, name) if isinstance(name, ast.Name | ast.Attribute) else []:
            parent = there and definitions(there).get((line, column))
            is_base = isinstance(parent, ast.ClassDef) and parent is not node
            if is_base and (inherited := constructors(server, there, parent)):
                return inherited
    return []


def resolve(server: Server, path: str, name: ast.Name | ast.Attribute) -> dict:
    places = ask(server, path, name)
    ours = [place for place in places if place[0]]
    if not ours:
        return {"target": "external" if places else "unknown"}
    found = []
    for there, line, column in ours:
        if node := definitions(there).get((line, column)):
            found += [(there, line), *(constructors(server, there, node) if isinstance(node, ast.ClassDef) else [])]
    if not found:
        return {"target": "local", "declared": [{"path": there, "line": line} for there, line, _ in ours]}
    return {"target": [{"path": there, "line": line} for there, line in dict.fromkeys(found)]}


def main() -> None:
    files = sorted(str(file) for folder in sys.argv[1:] for file in Path(folder).rglob("*.py"))
    settings = {"include": sys.argv[1:], "extraPaths": ["src"], "pythonPlatform": "Linux"}
    Path("pyrightconfig.json").write_text(json.dumps(settings))
    server = Server(["pyright-langserver", "--stdio"])
    server.send(method="workspace/didChangeConfiguration", params={"settings": {}})
    print(json.dumps({"oracle": subprocess.check_output(["pyright", "--version"], text=True).strip(), "files": files}))
    for path in files:
        nodes = list(ast.walk(parse(path)))
        decorators = {decorator for node in nodes for decorator in getattr(node, "decorator_list", [])}
        for call in nodes:
            if (
                isinstance(call, ast.Call)
                and call not in decorators
                and isinstance(call.func, ast.Name | ast.Attribute)
            ):
                name = call.func.id if isinstance(call.func, ast.Name) else call.func.attr
                site = {"path": path, "line": call.func.end_lineno, "name": name}
                print(json.dumps(site | resolve(server, path, call.func)))
    server.close()


if __name__ == "__main__":
    main()
