"""Read what a Python project says of itself: its name, what it depends on, and where its modules are."""

import ast
import configparser
import re
import shlex
import tomllib
import warnings
from collections.abc import Iterator
from typing import Any

from synapses_graph.languages.language import folder_of, joined
from synapses_graph.languages.python.distributions import normalized, possible_import_names

_REQUIREMENT = re.compile(r"\s*(?:-\s+)?([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~;@#\\])")
_LOCAL_REQUIREMENT = re.compile(r"\s*(?:(?:-e|--editable)[ =]*|[\w.-]+\s*@\s*)?(?:file:)?(\.[^\s\[;#]*)")
_REQUIREMENTS_FOLDER = re.compile(r"(?<![^/])requirements/$")
# Paths into a TOML document, in which `*` is any key or item.
_REQUIREMENT_LISTS = (
    *("project.dependencies", "project.optional-dependencies", "dependency-groups"),
    *("tool.uv.dev-dependencies", "tool.pdm.dev-dependencies", "tool.hatch.envs.*.dependencies"),
)
_REQUIREMENT_TABLES = (
    *("tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies"),
    *("tool.uv.sources", "packages", "dev-packages"),
)
_ROOTS = (
    *("tool.setuptools.packages.find.where", "tool.poetry.packages.*.from", "tool.pdm.build.package-dir"),
    *("tool.maturin.python-source", "tool.uv.build-backend.module-root", "tool.pyright.extraPaths"),
)
_PYTEST_PATHS = ("tool.pytest.ini_options.pythonpath", "tool.pytest.pythonpath", "pytest.pythonpath")


def read_manifest(path: str, text: str) -> list[tuple[str, str]]:
    name = path.rpartition("/")[2]
    project = _Project(_REQUIREMENTS_FOLDER.sub("", folder_of(path)))
    if name.endswith(".toml") or name == "Pipfile":
        project.read_toml(tomllib.loads(text))
    elif name.endswith((".ini", ".cfg")):
        project.read_ini(text)
    elif name == "setup.py":
        project.read_setup(text)
    else:
        project.require(text.splitlines())
    return project.provides


class _Project:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.provides: list[tuple[str, str]] = []

    def _inner(self, path: str) -> str:
        return f"{joined(self._folder, path)}/".removeprefix("/")

    def _name(self, names: list[str]) -> None:
        self.provides += [(f"python distribution {normalized(name)}", self._folder) for name in names]
        self._roots(["src"] if names else [])

    def _roots(self, paths: list[str]) -> None:
        """Each has a number, as their order decides between namesakes."""
        for path in paths:
            self.provides.append((f"python roots {self._folder}", f"{len(self.provides):06} {self._inner(path)}"))

    def _package_dirs(self, table: dict[str, Any]) -> None:
        for package, path in table.items():
            if isinstance(path, str) and not package:
                self._roots([path])
            elif isinstance(path, str):
                self.provides.append((f"python package {package}", self._inner(path)))

    def require(self, lines: list[str]) -> None:
        for line in lines:
            if local := _LOCAL_REQUIREMENT.match(line):
                self._roots([f"{local[1]}/src", local[1]])
            elif named := _REQUIREMENT.match(line):
                distribution = normalized(named[1])
                self.provides.append((f"python requires {self._folder}", distribution))
                for name in possible_import_names(distribution):
                    self.provides.append((f"python imports {self._folder} {name}", distribution))

    def read_toml(self, document: dict[str, Any]) -> None:
        for paths in _at(document, *_PYTEST_PATHS):
            self._roots(shlex.split(paths) if isinstance(paths, str) else _strings(paths))
        self._roots(_strings(_at(document, *_ROOTS)))
        self._roots(list(map(folder_of, _strings(_at(document, "tool.hatch.build.targets.wheel.packages")))))
        for table in _at(document, "tool.setuptools.package-dir"):
            self._package_dirs(table if isinstance(table, dict) else {})
        self._name(_strings(_at(document, "project.name", "tool.poetry.name")))
        self.require(_strings(_at(document, *_REQUIREMENT_LISTS)))
        for table in _at(document, *_REQUIREMENT_TABLES):
            for name, source in table.items() if isinstance(table, dict) else ():
                self.require([f"./{path}" for path in _strings(_at(source, "path"))] or [name])

    def read_ini(self, text: str) -> None:
        parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
        try:
            parser.read_string(text)
        except configparser.Error as error:
            raise ValueError("it is not a valid INI file") from error

        def lines(section: str, option: str) -> list[str]:
            return list(filter(None, (parser.get(section, option, fallback="") or "").splitlines()))

        self._roots(shlex.split(" ".join(lines("pytest", "pythonpath") + lines("tool:pytest", "pythonpath"))))
        self._roots(lines("options.packages.find", "where"))
        pairs = (line.rpartition("=") for line in lines("options", "package_dir"))
        self._package_dirs({package.strip(): path.strip() for package, _, path in pairs})
        self._name(lines("metadata", "name"))
        extras = parser.options("options.extras_require") if parser.has_section("options.extras_require") else []
        self.require(lines("options", "install_requires") + lines("testenv", "deps"))
        self.require([line for extra in extras for line in lines("options.extras_require", extra)])

    def read_setup(self, text: str) -> None:
        """Only the arguments that are literals, or names for literals, can be known."""
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return
        assigned = {ast.unparse(s.targets[0]): s.value for s in tree.body if isinstance(s, ast.Assign)}
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            if getattr(call.func, "attr", getattr(call.func, "id", "")) == "setup":
                given = {k.arg: _literal(assigned.get(getattr(k.value, "id", ""), k.value)) for k in call.keywords}
                self._package_dirs(table if isinstance(table := given.get("package_dir"), dict) else {})
                self._name(_strings(given.get("name")) or self._folder.split("/")[-2:-1])
                self.require(_strings([given.get(k) for k in ("install_requires", "extras_require", "tests_require")]))


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return None


def _at(document: Any, *paths: str) -> list[Any]:
    found = []
    for path in paths:
        values = [document]
        for key in path.split("."):
            values = [inner for value in values for name, inner in _entries(value) if key in ("*", name)]
        found += values
    return found


def _entries(value: Any) -> Iterator[tuple[Any, Any]]:
    yield from value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list | tuple) else ()


def _strings(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else [text for _, inner in _entries(value) for text in _strings(inner)]
