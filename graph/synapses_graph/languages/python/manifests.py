"""Read a Python project's manifests for its name, its dependencies and the folders of its modules."""

import ast
import configparser
import re
import shlex
import tomllib
import warnings
from collections.abc import Iterator
from typing import Any

from synapses_graph.languages.paths import folder_of, join_path
from synapses_graph.languages.python.distributions import normalize_pypi_name, possible_import_names

_REQUIREMENT = re.compile(r"\s*(?:-\s+)?([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~;@#\\])")
_LOCAL_REQUIREMENT = re.compile(r"\s*(?:(?:-e|--editable)[ =]*|[\w.-]+\s*@\s*)?(?:file:)?(\.[^\s\[;#]*)")
_TRAILING_REQUIREMENTS_FOLDER = re.compile(r"(?<![^/])requirements/$")
# These are dotted paths into a TOML document, in which `*` matches any key or item.
_REQUIREMENT_LIST_KEYS = (
    *("project.dependencies", "project.optional-dependencies", "dependency-groups"),
    *("tool.uv.dev-dependencies", "tool.pdm.dev-dependencies", "tool.hatch.envs.*.dependencies"),
)
_REQUIREMENT_TABLE_KEYS = (
    *("tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies"),
    *("tool.uv.sources", "packages", "dev-packages"),
)
_SOURCE_ROOT_KEYS = (
    *("tool.setuptools.packages.find.where", "tool.poetry.packages.*.from", "tool.pdm.build.package-dir"),
    *("tool.maturin.python-source", "tool.uv.build-backend.module-root", "tool.pyright.extraPaths"),
)
_PYTEST_PATH_KEYS = ("tool.pytest.ini_options.pythonpath", "tool.pytest.pythonpath", "pytest.pythonpath")


def read_manifest(path: str, text: str) -> list[tuple[str, str]]:
    name = path.rpartition("/")[2]
    reader = _ManifestReader(_TRAILING_REQUIREMENTS_FOLDER.sub("", folder_of(path)))
    if name.endswith(".toml") or name == "Pipfile":
        reader.read_toml(tomllib.loads(text))
    elif name.endswith((".ini", ".cfg")):
        reader.read_ini(text)
    elif name == "setup.py":
        reader.read_setup_py(text)
    else:
        reader.add_requirements(text.splitlines())
    return reader.entries


class _ManifestReader:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.entries: list[tuple[str, str]] = []

    def _subfolder(self, path: str) -> str:
        return f"{join_path(self._folder, path)}/".removeprefix("/")

    def _add_distribution_names(self, names: list[str]) -> None:
        self.entries += [(f"python distribution {normalize_pypi_name(name)}", self._folder) for name in names]
        self._add_roots(["src"] if names else [])

    def _add_roots(self, paths: list[str]) -> None:
        """Number the roots, because their order decides between modules of the same name."""
        for path in paths:
            self.entries.append((f"python roots {self._folder}", f"{len(self.entries):06} {self._subfolder(path)}"))

    def _add_package_dirs(self, table: dict[str, Any]) -> None:
        for package, path in table.items():
            if isinstance(path, str) and not package:
                self._add_roots([path])
            elif isinstance(path, str):
                self.entries.append((f"python package {package}", self._subfolder(path)))

    def add_requirements(self, lines: list[str]) -> None:
        for line in lines:
            if local := _LOCAL_REQUIREMENT.match(line):
                self._add_roots([f"{local[1]}/src", local[1]])
            elif requirement := _REQUIREMENT.match(line):
                distribution = normalize_pypi_name(requirement[1])
                self.entries.append((f"python requires {self._folder}", distribution))
                for name in possible_import_names(distribution):
                    self.entries.append((f"python imports {self._folder} {name}", distribution))

    def read_toml(self, document: dict[str, Any]) -> None:
        for paths in _values_at(document, *_PYTEST_PATH_KEYS):
            self._add_roots(shlex.split(paths) if isinstance(paths, str) else _strings_in(paths))
        self._add_roots(_strings_in(_values_at(document, *_SOURCE_ROOT_KEYS)))
        packages = _strings_in(_values_at(document, "tool.hatch.build.targets.wheel.packages"))
        self._add_roots([folder_of(package.rstrip("/")) for package in packages])
        for table in _values_at(document, "tool.setuptools.package-dir"):
            self._add_package_dirs(table if isinstance(table, dict) else {})
        self._add_distribution_names(_strings_in(_values_at(document, "project.name", "tool.poetry.name")))
        self.add_requirements(_strings_in(_values_at(document, *_REQUIREMENT_LIST_KEYS)))
        for table in _values_at(document, *_REQUIREMENT_TABLE_KEYS):
            for name, source in table.items() if isinstance(table, dict) else ():
                self.add_requirements([f"./{path}" for path in _strings_in(_values_at(source, "path"))] or [name])

    def read_ini(self, text: str) -> None:
        parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
        try:
            parser.read_string(text)
        except configparser.Error as error:
            raise ValueError("it is not a valid INI file") from error

        def lines(section: str, option: str) -> list[str]:
            return list(filter(None, (parser.get(section, option, fallback="") or "").splitlines()))

        self._add_roots(shlex.split(" ".join(lines("pytest", "pythonpath") + lines("tool:pytest", "pythonpath"))))
        self._add_roots(lines("options.packages.find", "where"))
        pairs = (line.rpartition("=") for line in lines("options", "package_dir"))
        self._add_package_dirs({package.strip(): path.strip() for package, _, path in pairs})
        self._add_distribution_names(lines("metadata", "name"))
        extras = parser.options("options.extras_require") if parser.has_section("options.extras_require") else []
        self.add_requirements(lines("options", "install_requires") + lines("testenv", "deps"))
        self.add_requirements([line for extra in extras for line in lines("options.extras_require", extra)])

    def read_setup_py(self, text: str) -> None:
        """Read the arguments of `setup()` that are literals, or names assigned to literals."""
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return
        values = {ast.unparse(s.targets[0]): s.value for s in tree.body if isinstance(s, ast.Assign)}
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            if getattr(call.func, "attr", getattr(call.func, "id", "")) == "setup":
                kwargs = {k.arg: _eval_literal(values.get(getattr(k.value, "id", ""), k.value)) for k in call.keywords}
                self._add_package_dirs(table if isinstance(table := kwargs.get("package_dir"), dict) else {})
                self._add_distribution_names(_strings_in(kwargs.get("name")) or self._folder.split("/")[-2:-1])
                lists = [kwargs.get(key) for key in ("install_requires", "extras_require", "tests_require")]
                self.add_requirements(_strings_in(lists))


def _eval_literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return None


def _values_at(document: Any, *paths: str) -> list[Any]:
    matches = []
    for path in paths:
        values = [document]
        for key in path.split("."):
            values = [inner for value in values for name, inner in _keys_and_values(value) if key in ("*", name)]
        matches += values
    return matches


def _keys_and_values(value: Any) -> Iterator[tuple[Any, Any]]:
    yield from value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list | tuple) else ()


def _strings_in(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else [s for _, item in _keys_and_values(value) for s in _strings_in(item)]
