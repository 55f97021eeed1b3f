"""Find where a project's code is started: its mains, installed scripts, commands, jobs and listeners."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress

from synapses_graph.context.overview.product_files import Place, ProductFiles
from synapses_graph.model import CALLABLE_KINDS, Symbol, symbol_key
from synapses_graph.wiring.rows import EntryPointRow, ProvidesRow

ENTRY_KINDS = ("application", "script", "main", "command", "scheduled job", "worker", "listener")

_COMMAND_NAMESPACES = ("management command", "click command", "Artisan command", "Symfony's console")
# Each row has a kind, and patterns for the framework that calls a function and for that function's id.
_CALLED_BY = (
    ("scheduled job", r"scheduler|Quartz", ""),
    ("worker", r"Celery|RQ|Dramatiq|Huey|task (?:queue|backend)|queue's worker|Active Job|Sidekiq|asynq", ""),
    ("worker", r"listener container|MassTransit|Hangfire|Azure Functions|Messenger|message bus", ""),
    ("worker", r"the \.NET host", r"\.(?:Execute|Start)Async$"),
    ("worker", r"Laravel", r"(?:/Jobs/.*|Job)\.handle$"),
    ("listener", r"Laravel", r"/Listeners/.*\.handle$"),
    ("listener", r"signal|\bevents?\b|Action Mailbox", r"(?<!getSubscribedEvents)$"),
)
_RUN_METHODS = frozenset(
    {"perform", "handle", "process", "__invoke", "execute", "executeasync", "startasync", "consume"}
)
_MAIN_PATHS = {
    "main": r"\.(?:go|kt|java|scala|c|cc|cpp|swift)$|(?:^|/)(?:main|bin/[^/]+)\.rs$",
    "Main": r"\.cs$",
}
_MAIN_FILES = ("__main__.py", "Program.cs")
_CONSOLE_SCRIPTS = re.compile(r"console_scripts\W*?(?:\[([^\]]*)|\n((?:[ \t]+.*\n)+))")
_SCRIPT = re.compile(r"([\w.-]+) *= *[\w.]+:\w")


def find_entry_points(product: ProductFiles) -> list[Place]:
    return [*_mains(product), *_commands(product), *_called_by_frameworks(product), *_installed_scripts(product)]


def _mains(product: ProductFiles) -> Iterator[Place]:
    found = set()
    for name, paths in _MAIN_PATHS.items():
        for symbol in product.graph.symbols_named(name):
            is_main = symbol.kind in CALLABLE_KINDS and not symbol.is_test and symbol.file_id in product.by_id
            # A method of this name starts a program only if it is static, and an extension never does.
            is_static = symbol.qualified_name == name or "static" in symbol.signature
            if is_main and is_static and re.search(paths, symbol.path) and f".{name}(" not in symbol.signature:
                found.add(symbol.path)
                yield Place(symbol.path, symbol.name_line, "main", "")
    files = (file for file in product.code if file.name in _MAIN_FILES and file.path not in found)
    yield from (Place(file.path, 1, "main", "") for file in files)


def _commands(product: ProductFiles) -> Iterator[Place]:
    seen = set()
    for file, row in product.rows:
        if type(row) is ProvidesRow and row.namespace in _COMMAND_NAMESPACES:
            handler = product.graph.symbol(row.symbol or symbol_key(file.file_id, row.owner))
            if (file, handler) not in seen:  # A command's further names are aliases.
                seen.add((file, handler))
                yield Place(file.path, handler.name_line if handler.path == file.path else row.line, "command", row.key)


def _called_by_frameworks(product: ProductFiles) -> Iterator[Place]:
    for file, row in product.rows:
        if type(row) is EntryPointRow:
            for kind, callers, ids in _CALLED_BY:
                if re.search(callers, row.caller):
                    symbol = product.graph.symbol(row.symbol or symbol_key(file.file_id, row.owner))
                    if re.search(ids, symbol.id):
                        yield Place(symbol.path, symbol.name_line, kind, _short_name(symbol))
                        break


def _short_name(symbol: Symbol) -> str:
    owner, _, name = symbol.qualified_name.rpartition(".")
    return owner if owner and name.lower() in _RUN_METHODS else symbol.qualified_name


def _installed_scripts(product: ProductFiles) -> Iterator[Place]:
    for file in product.by_id.values():
        if file.name in ("pyproject.toml", "package.json", "setup.py", "setup.cfg"):
            text = product.graph.text(file.file_id)
            # A manifest may be half written, or have any shape.
            with suppress(ValueError, AttributeError, TypeError, RecursionError):
                for name in _script_names(file.name, text):
                    found = re.search(rf"""(?m)(?:^|[\s"']){re.escape(name)}["']? *[=:]""", text)
                    line = text.count("\n", 0, found.end()) + 1 if found else 1
                    yield Place(file.path, line, "script", name)


def _script_names(manifest: str, text: str) -> list[str]:
    if manifest == "pyproject.toml":
        document = tomllib.loads(text)
        tables = (document.get("project", {}), document.get("tool", {}).get("poetry", {}))
        return [name for table in tables for name, _ in table.get("scripts", {}).items()]
    if manifest == "package.json":
        package = json.loads(text)
        scripts = package.get("bin", {})
        return [package.get("name", "").rpartition("/")[2]] if isinstance(scripts, str) else list(scripts.keys())
    return [name for groups in _CONSOLE_SCRIPTS.findall(text) for name in _SCRIPT.findall("".join(groups))]
