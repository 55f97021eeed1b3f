"""Read the aliases in the settings of bundlers and test runners, wherever in the file those are written."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from synapses_graph.languages.grammar import child, grammar_for, text_of
from synapses_graph.languages.language import folder_of, joined
from synapses_graph.languages.typescript.constants import Constants, Regex
from synapses_graph.languages.typescript.manifests import of_type, strings
from synapses_graph.languages.typescript.values import unquoted

_TABLES = ("alias", "resolveAlias", "_moduleAliases", "extraNodeModules")
_ROOTS = ("modules", "modulePaths", "moduleDirectories", "_moduleDirectories")
_KEYS = (*_TABLES, *_ROOTS, "moduleNameMapper")
_MENTIONS_ONE = re.compile("|".join((*_KEYS, "module-resolver")))
# Settings that are kept in one of these are for the package above.
_SETTINGS_FOLDER = re.compile(r"(?:(?<![^/])(?:\.?configs?|build|scripts|tools|webpack|rspack|jest|\.storybook)/)+$")
_TEST_RUNNER = re.compile(r"jest|vitest|karma|cypress|playwright|storybook")
_STAND_IN = re.compile(r"(?<![a-z])(?:mock|stub|fake)s?(?![a-z])|[a-z](?:Mock|Stub)")
_GROUP = re.compile(r"[$\\](\d)")

# A regular expression, and what replaces its match. With no replacement, where the alias leads is not known.
Alias = tuple[str, list[str]]


def read_aliases(path: str, text: str) -> list[tuple[str, str]]:
    if not _MENTIONS_ONE.search(text):
        return []
    reader = _AliasReader(path, text)
    published = []
    for key, aliases in reader.read().items():
        value = json.dumps({"folder": folder_of(path), "aliases": aliases})
        published += [(f"{key} {folder}", value) for folder in {folder_of(path), reader.home} if aliases]
    return sorted(published)


class _AliasReader:
    """A replacement that begins with `/` is a path from the repository's root, and any other names a module."""

    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._is_json = path.endswith((".json", ".babelrc"))
        self.home = folder_of(path) if path.endswith("package.json") else _SETTINGS_FOLDER.sub("", folder_of(path))
        grammar = grammar_for(_AliasReader, "tree_sitter_typescript.language_typescript", ("aliases.scm",))
        self._tree = grammar.parse((f"({text}\n)" if self._is_json else text).encode())
        self._matches = [captures for _, captures in grammar.matches(self._tree.root_node, 100)]
        self._definitions: dict[str, Node | None] = {}
        for captures in self._matches:
            for name in map(text_of, captures.get("name", ())):
                self._definitions[name] = None if name in self._definitions else captures["defined"][0]
        self._cwd = posixpath.relpath(f"/{self.home}", f"/{folder_of(path)}")
        self._constants = Constants(path.rpartition("/")[2], self._definitions.get, self._cwd)

    def read(self) -> dict[str, list[Alias]]:
        found: dict[str, list[Alias]] = {"aliases": [], "test aliases": [], "module roots": []}
        is_for_tests = bool(_TEST_RUNNER.search(self._path.removeprefix(self.home)))
        for key, node, value in self._settings():
            if key == "moduleNameMapper":
                found["test aliases"] += self._mapper(of_type(value, dict))
            elif key in _TABLES:
                owner = child(node.parent and node.parent.parent, "key")
                found["test aliases" if is_for_tests or unquoted(owner) == "test" else "aliases"] += self._table(value)
            else:
                roots = [root for root in strings(value) if "node_modules" not in root and "*" not in root]
                found["module roots"] += [("^", [self._target(root, is_path=True).rstrip("/") + "/"]) for root in roots]
        found["test aliases"] = [a for a in found["test aliases"] if not any(map(self._is_stand_in, a[1]))]
        return found

    def _is_stand_in(self, target: str) -> bool:
        """What replaces a module in tests is not what the code calls."""
        return bool(_STAND_IN.search(target.removeprefix(f"/{self.home}")))

    def _settings(self) -> Iterator[tuple[str, Node, Any]]:
        """Yield the name, node and value of each setting that bears on imports."""
        for captures in self._matches:
            if "key" in captures:
                key, node = unquoted(captures["key"][0]), captures["setting"][0]
                around = node.parent and node.parent.parent
                if key == "entries" and around and "alias" in unquoted(child(around.parent, "function")):
                    key = "alias"
                is_babels = key == "root" and around and "module-resolver" in unquoted(child(around, 0))
                is_of_resolve = "resolve" in unquoted(child(around, "key") or child(node, "left"))
                if is_babels or (key in _KEYS and (key != "modules" or is_of_resolve)):
                    yield key, node, self._constants.value(captures.get("value", [node])[0])
            elif "entry" in captures:
                yield "alias", captures["entry"][0], self._entries(captures["entry"][0])

    def _entries(self, node: Node) -> Any:
        """Read `alias["a"] = b`, `alias.a = b` and a chain of `alias.set("a", b)`."""
        if node.type == "call_expression":
            name, value = self._constants.value(child(node, "arguments", 0)), child(node, "arguments", 1)
        else:
            index, value = child(node, "left", "index"), child(node, "right")
            name = self._constants.value(index) if index else unquoted(child(node, "left", "property"))
        return {name: self._constants.value(value)} if isinstance(name, str) else {}

    def _table(self, written: Any) -> Iterator[Alias]:
        rows = [of_type(row, dict) for row in of_type(written, list)]
        listed = [(r.get("find") or r.get("name"), r.get("replacement", r.get("alias"))) for r in rows]
        for name, value in [*of_type(written, dict).items(), *listed]:
            targets = [self._target(target) for target in strings(value)]
            if isinstance(name, Regex):
                yield name.source, [_GROUP.sub(r"\\g<\1>", target) for target in targets]
            elif isinstance(name, str) and name.startswith("^"):
                yield f"(?:{name}).*", [_GROUP.sub(r"\\g<\1>", target) for target in targets]
            elif isinstance(name, str) and name and value is not False:
                ending = "$" if name.endswith("$") and len(name) > 1 else "(?=/|$)"
                stem = re.sub(r"(?<=.)(?:/\*?|\$)$", "", name)
                yield f"^{re.escape(stem)}{ending}", [re.sub(r"(?<=.)/\*?$", "", target) for target in targets]

    def _mapper(self, table: dict[str, Any]) -> Iterator[Alias]:
        """Jest replaces the whole name. A pattern for a kind of file, such as `\\.css$`, leads to a stand-in."""
        for pattern, value in table.items():
            targets = strings(value)
            if pattern.startswith("^") or any(map(_GROUP.search, targets)):
                yield f"^.*?(?:{pattern}).*", [_GROUP.sub(r"\\g<\1>", self._target(target)) for target in targets]

    def _root_dir(self) -> str:
        settings = (c["value"][0] for c in self._matches if "value" in c and unquoted(c["key"][0]) == "rootDir")
        return of_type(self._constants.value(next(settings, None)), str) or "."

    def _target(self, written: str, *, is_path: bool = False) -> str:
        name, folder = self._path.rpartition("/")[2], folder_of(self._path)
        if written.startswith("<rootDir>"):
            path = joined(folder, f"{self._root_dir()}/{written.removeprefix('<rootDir>')}")
        elif written.startswith("."):
            path = joined(folder, written)
        elif is_path or written.startswith("/") or name.startswith("svelte."):
            path = joined(self.home, written.lstrip("/"))
        else:
            return written
        return f"/{path}" + ("/" if path and written.endswith("/") else "")
