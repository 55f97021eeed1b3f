"""Read which folders Nuxt and the plugins of unplugin import automatically, from their settings."""

import json
import re
from typing import Any, NamedTuple

from tree_sitter import Node

from synapses_graph.languages.grammar import child, children_of_type, text_of
from synapses_graph.languages.paths import folder_of, join_path
from synapses_graph.languages.typescript.constants import ConstantEvaluator
from synapses_graph.languages.typescript.manifests import flatten_strings, value_or_empty
from synapses_graph.model import Json

_PLUGIN_IMPORT = re.compile(r"""import (\w+) from ["']unplugin-(vue-components|auto-import)/\w+["']""")
_NUXT_CONFIG = re.compile(r"(?:^|/)nuxt\.config\.\w+$")
_TOOL_FOLDER = re.compile(r"(?<![^/])(?:build|config|vite|plugins)/.*")  # Its plugins are those of the package above.
_FILE_GLOB = re.compile(r"\.(?:\{[\w,]+\}|[cm]?[jt]s)$")


class ComponentFolder(NamedTuple):
    glob: str
    prefix: str = ""
    has_path_prefix: bool = True  # A component's name begins with the names of its subfolders.


def settings_key(folder: str) -> str:
    return f"auto imports {folder}"


def nuxt_sources(root: str, config: Json) -> list[str]:
    """Nuxt 4 has its source in `app/`, unless the project keeps the layout of Nuxt 3."""
    written = value_or_empty(config.get("srcDir"), str)
    return [_folder(root, written)] if written else [f"{root}app/", root]


def nuxt_defaults(root: str, config: Json | None = None) -> Json:
    config = config or {}
    sources = nuxt_sources(root, config)
    listed, imports = config.get("components"), value_or_empty(config.get("imports"), dict)
    listed = listed.get("dirs", True) if isinstance(listed, dict) else listed
    entries = listed if isinstance(listed, list) else ["components", "components/global", "components/islands"]
    components = [_nuxt_folder(root, source, entry) for source in sources for entry in entries if entry]
    stores = flatten_strings(value_or_empty(config.get("pinia"), dict).get("storesDirs")) or ["stores"]
    folders = ["composables", "utils", *stores, *flatten_strings(imports.get("dirs"))]
    scripts = [_script_glob(_in_nuxt(root, source, folder)) for source in sources for folder in folders]
    scripts += [_script_glob(join_path(root, folder)) for folder in stores]
    shared = [f"{root}shared/utils/*", f"{root}shared/types/*"]
    server = _folder(root, value_or_empty(config.get("serverDir"), str) or "server")
    return {
        "components": components if listed is not False else [],
        "scripts": scripts + shared if imports.get("autoImport") is not False else [],
        "server": server,
        "server scripts": [f"{server}utils/**/*", *shared],
        "sources": sources,
        "layers": [_folder(root, layer) for layer in flatten_strings(config.get("extends")) if layer.startswith(".")],
    }


def _nuxt_folder(root: str, source: str, entry: Any) -> ComponentFolder:
    options = entry if isinstance(entry, dict) else {"path": entry}
    path = _in_nuxt(root, source, value_or_empty(options.get("path"), str) or "components")
    return ComponentFolder(
        f"{path}/", value_or_empty(options.get("prefix"), str), options.get("pathPrefix") is not False
    )


def _in_nuxt(root: str, source: str, path: str) -> str:
    return (
        join_path(root, path[3:]) if path.startswith(("~~/", "@@/")) else join_path(source, re.sub("^[~@]/", "", path))
    )


def _folder(root: str, path: str) -> str:
    return f"{joined}/" if (joined := join_path(root, path)) else ""


def _script_glob(path: str) -> str:
    """A folder stands for the files directly in it."""
    if _FILE_GLOB.search(path):
        return _FILE_GLOB.sub(".*", path)
    return path if path.endswith("/*") else f"{path}/*"


class AutoImportSettings:
    """It is given the calls of a script, and its default export."""

    def __init__(self, path: str, source: bytes) -> None:
        self._evaluator = ConstantEvaluator(path.rpartition("/")[2], lambda _: None, ".")
        self._plugins = dict(_PLUGIN_IMPORT.findall(source.decode(errors="replace")))
        self._path = path

    @staticmethod
    def may_be_in(path: str, source: bytes) -> bool:
        return b"unplugin-" in source or ("nuxt.config" in path and bool(_NUXT_CONFIG.search(path)))

    def entries_of_call(self, call: Node, callee: str) -> list[tuple[str, str]]:
        if callee not in self._plugins:
            return []
        root = _TOOL_FOLDER.sub("", folder_of(self._path))
        options = value_or_empty(self._evaluator.evaluate(child(call, "arguments", 0)), dict)
        folders = flatten_strings(options.get("dirs"))
        found: Json
        if self._plugins[callee] == "auto-import":
            found = {"components": [], "scripts": [_script_glob(join_path(root, folder)) for folder in folders]}
        else:
            folders += [re.sub(r"/\*\*/.*|/\*\.vue$", "", glob) for glob in flatten_strings(options.get("globs"))]
            is_namespaced = options.get("directoryAsNamespace") is True
            folders = folders if "dirs" in options or folders else ["src/components"]
            found = {"components": [(_folder(root, folder), "", is_namespaced) for folder in folders], "scripts": []}
        return [(settings_key(root), json.dumps(found))]

    def entries_of_program(self, program: Node) -> list[tuple[str, str]]:
        exports = (child(statement, "value") for statement in children_of_type(program, "export_statement"))
        if not _NUXT_CONFIG.search(self._path) or (exported := next(filter(None, exports), None)) is None:
            return []
        is_wrapped = text_of(exported).startswith("defineNuxtConfig")
        config = self._evaluator.evaluate(child(exported, "arguments", 0) if is_wrapped else exported)
        root = folder_of(self._path)
        entries = [(settings_key(root), json.dumps(nuxt_defaults(root, value_or_empty(config, dict))))]
        if found := re.fullmatch(r"(.*?)(?<![^/])layers/[^/]+/", root):  # Nuxt finds these layers by itself.
            entries.append((settings_key(found[1]), json.dumps({"components": [], "scripts": [], "layers": [root]})))
        return entries
