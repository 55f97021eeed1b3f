"""Read the import aliases from the config files of bundlers and test runners, wherever in the file they are set."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from synapses_graph.languages.grammar import child, grammar_for, nth_parent, text_of
from synapses_graph.languages.paths import folder_of, join_path
from synapses_graph.languages.typescript.constants import ConstantEvaluator, JsRegex
from synapses_graph.languages.typescript.manifests import flatten_strings, value_or_empty
from synapses_graph.languages.typescript.values import unquote

_ALIAS_TABLE_KEYS = ("alias", "resolveAlias", "_moduleAliases", "extraNodeModules")
_MODULE_ROOT_KEYS = ("modules", "modulePaths", "moduleDirectories", "_moduleDirectories")
_IMPORT_SETTING_KEYS = (*_ALIAS_TABLE_KEYS, *_MODULE_ROOT_KEYS, "moduleNameMapper")
_IMPORT_SETTING_MENTION = re.compile("|".join((*_IMPORT_SETTING_KEYS, "module-resolver")))
# A config file in one of these folders configures the package above that folder.
_TOOL_SUBFOLDERS = re.compile(r"(?:(?<![^/])(?:\.?configs?|build|scripts|tools|webpack|rspack|jest|\.storybook)/)+$")
_JS_TEST_RUNNER_NAME = re.compile(r"jest|vitest|karma|cypress|playwright|storybook")
_MOCK_NAME = re.compile(r"(?<![a-z])(?:mock|stub|fake)s?(?![a-z])|[a-z](?:Mock|Stub)")
_BACKREFERENCE = re.compile(r"[$\\](\d)")

# An alias is a regular expression and its replacements. No replacements means that the target is unknown.
AliasRule = tuple[str, list[str]]


def read_aliases(path: str, text: str) -> list[tuple[str, str]]:
    if not _IMPORT_SETTING_MENTION.search(text):
        return []
    reader = _AliasReader(path, text)
    entries = []
    for key, aliases in reader.read_alias_rules().items():
        value = json.dumps({"folder": folder_of(path), "aliases": aliases})
        entries += [(f"{key} {folder}", value) for folder in {folder_of(path), reader.package_folder} if aliases]
    return sorted(entries)


class _AliasReader:
    """A replacement that begins with `/` is a path from the repository's root. Any other replacement names a module."""

    def __init__(self, path: str, text: str) -> None:
        self._path = path
        folder, is_json = folder_of(path), path.endswith((".json", ".babelrc"))
        self.package_folder = folder if path.endswith("package.json") else _TOOL_SUBFOLDERS.sub("", folder)
        grammar = grammar_for(_AliasReader, "tree_sitter_typescript.language_typescript", ("aliases.scm",))
        self._tree = grammar.parse((f"({text}\n)" if is_json else text).encode())
        self._query_matches = [captures for _, captures in grammar.matches(self._tree.root_node, 100)]
        self._definitions_by_name: dict[str, Node | None] = {}
        for captures in self._query_matches:
            for name in map(text_of, captures.get("name", ())):
                self._definitions_by_name[name] = None if name in self._definitions_by_name else captures["defined"][0]
        cwd = posixpath.relpath(f"/{self.package_folder}", f"/{folder}")
        self._evaluator = ConstantEvaluator(path.rpartition("/")[2], self._definitions_by_name.get, cwd)

    def read_alias_rules(self) -> dict[str, list[AliasRule]]:
        rules: dict[str, list[AliasRule]] = {"aliases": [], "test aliases": [], "module roots": []}
        is_for_tests = bool(_JS_TEST_RUNNER_NAME.search(self._path.removeprefix(self.package_folder)))
        for key, node, value in self._find_import_settings():
            if key == "moduleNameMapper":
                rules["test aliases"] += self._parse_jest_mapper(value_or_empty(value, dict))
            elif key in _ALIAS_TABLE_KEYS:
                parent_key = child(nth_parent(node, 2), "key")
                kind = "test aliases" if is_for_tests or unquote(parent_key) == "test" else "aliases"
                rules[kind] += self._parse_alias_table(value)
            else:
                roots = [root for root in flatten_strings(value) if "node_modules" not in root and "*" not in root]
                folders = [self._resolve_target(root, is_path=True).rstrip("/") + "/" for root in roots]
                rules["module roots"] += [("^", [folder]) for folder in folders]
        # A mock replaces a module only in tests, so it is not what the code calls.
        rules["test aliases"] = [a for a in rules["test aliases"] if not any(map(self._is_mock, a[1]))]
        return rules

    def _is_mock(self, target: str) -> bool:
        return bool(_MOCK_NAME.search(target.removeprefix(f"/{self.package_folder}")))

    def _find_import_settings(self) -> Iterator[tuple[str, Node, Any]]:
        for captures in self._query_matches:
            if "key" in captures:
                key, node = unquote(captures["key"][0]), captures["setting"][0]
                outer = nth_parent(node, 2)
                if key == "entries" and outer and "alias" in unquote(child(outer.parent, "function")):
                    key = "alias"
                is_babel_root = key == "root" and outer and "module-resolver" in unquote(child(outer, 0))
                is_under_resolve = "resolve" in unquote(child(outer, "key") or child(node, "left"))
                if is_babel_root or (key in _IMPORT_SETTING_KEYS and (key != "modules" or is_under_resolve)):
                    yield key, node, self._evaluator.evaluate(captures.get("value", [node])[0])
            elif "entry" in captures:
                yield "alias", captures["entry"][0], self._read_assigned_alias(captures["entry"][0])

    def _read_assigned_alias(self, node: Node) -> Any:
        """Read `alias["a"] = b`, `alias.a = b` and a chain of `alias.set("a", b)`."""
        if node.type == "call_expression":
            name, value = self._evaluator.evaluate(child(node, "arguments", 0)), child(node, "arguments", 1)
        else:
            index, value = child(node, "left", "index"), child(node, "right")
            name = self._evaluator.evaluate(index) if index else unquote(child(node, "left", "property"))
        return {name: self._evaluator.evaluate(value)} if isinstance(name, str) else {}

    def _parse_alias_table(self, table: Any) -> Iterator[AliasRule]:
        rows = [value_or_empty(row, dict) for row in value_or_empty(table, list)]
        pairs = [(r.get("find") or r.get("name"), r.get("replacement", r.get("alias"))) for r in rows]
        for name, value in [*value_or_empty(table, dict).items(), *pairs]:
            targets = [self._resolve_target(target) for target in flatten_strings(value)]
            if isinstance(name, JsRegex) or (isinstance(name, str) and name.startswith("^")):
                pattern = name.source if isinstance(name, JsRegex) else f"(?:{name}).*"
                yield pattern, [_BACKREFERENCE.sub(r"\\g<\1>", target) for target in targets]
            elif isinstance(name, str) and name and value is not False:
                ending = "$" if name.endswith("$") and len(name) > 1 else "(?=/|$)"
                stem = re.sub(r"(?<=.)(?:/\*?|\$)$", "", name)
                yield f"^{re.escape(stem)}{ending}", [re.sub(r"(?<=.)/\*?$", "", target) for target in targets]

    def _parse_jest_mapper(self, table: dict[str, Any]) -> Iterator[AliasRule]:
        """Jest replaces the whole name. A file type's pattern, such as `\\.css$`, leads to a mock and is skipped."""
        for pattern, value in table.items():
            targets = flatten_strings(value)
            if pattern.startswith("^") or any(map(_BACKREFERENCE.search, targets)):
                paths = map(self._resolve_target, targets)
                yield f"^.*?(?:{pattern}).*", [_BACKREFERENCE.sub(r"\\g<\1>", path) for path in paths]

    def _jest_root_dir(self) -> str:
        settings = (c["value"][0] for c in self._query_matches if "value" in c and unquote(c["key"][0]) == "rootDir")
        return value_or_empty(self._evaluator.evaluate(next(settings, None)), str) or "."

    def _resolve_target(self, target: str, *, is_path: bool = False) -> str:
        name, folder = self._path.rpartition("/")[2], folder_of(self._path)
        if target.startswith("<rootDir>"):
            path = join_path(folder, f"{self._jest_root_dir()}/{target.removeprefix('<rootDir>')}")
        elif target.startswith("."):
            path = join_path(folder, target)
        elif is_path or target.startswith("/") or name.startswith("svelte."):
            path = join_path(self.package_folder, target.lstrip("/"))
        else:
            return target
        return f"/{path}" + ("/" if path and target.endswith("/") else "")
