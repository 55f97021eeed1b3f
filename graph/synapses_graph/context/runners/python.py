"""pytest, Django's runner and unittest."""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import lru_cache

from synapses_graph.context.runners.command import RunCommand
from synapses_graph.context.runners.project_files import ProjectFiles, folders_above, relative
from synapses_graph.context.runners.suite import Arguments, Suite, Target
from synapses_graph.model import EdgeKind, Symbol

_PYTEST_SECTION_BY_FILE = {
    **dict.fromkeys(("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"), ""),
    "pyproject.toml": "[tool.pytest",
    "tox.ini": "[pytest]",
    "setup.cfg": "[tool:pytest]",
}
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "tox.ini")
_DEPENDENCY_FILE = re.compile(r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|tox\.ini|.*requirements.*\.(?:txt|in)")
_TOOL_BY_LOCK_FILE = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
_INTERPRETERS = (".venv/bin/python", "venv/bin/python")
_TEST_SETTINGS = ("settings/test.py", "settings/testing.py", "settings_test.py", "test_settings.py")
_MODULE_PATH = re.compile(r"\w[\w-]*(?:/[\w-]+)*")
_PYTHON_FILES = re.compile(r"(?m)^python_files\s*=\s*(\[[^]]*\]|.*(?:\n[ \t]+\S.*)*)")
_SKIPS_MODULE = re.compile(
    r"(?m)^(?:\w+ *= *)?(?:pytest\.)?importorskip\(|allow_module_level"
    r"|^(?: {4})?raise (?:unittest\.)?SkipTest|^__test__"
)
_RENAMING_DECORATOR = re.compile(r"(?m)^\s*@(?:parameterized(?:\.expand|_class)|(?:ddt\.)?(?:i|file_)?data)\b")
_NEEDS_PYTEST = re.compile(r"(?m)^(?:(?:import|from) pytest\b|(?:async )?def test|class Test\w*:)")


class Pytest(Suite, frozen=True):
    runner, repeats_paths = "pytest", True

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        """pytest runs nothing at all if one argument names something that it does not collect."""
        classes = target.chain[:-1] if target.is_case else target.chain
        is_collected = all(_is_unittest_class(files, c) or _is_pytest_class(files, c) for c in classes)
        return is_collected and _is_always_defined(files, target) and not re.search(r"\[|::", target.path)

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        return [["::".join([self.operand(target.path), *target.names]) for target in targets]]


class Django(Suite, frozen=True):
    runner, repeats_paths = "Django", True

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        if target.is_folder and not files.has(target.path, "__init__.py"):
            return False
        is_in_class = not target.chain or (
            len(target.chain) == 1 + target.is_case and _is_unittest_class(files, target.chain[0])
        )
        is_module = bool(_MODULE_PATH.fullmatch(self._module_path(target)))
        return is_in_class and is_module and _is_always_defined(files, target)

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        return [[".".join([*self._module_path(target).split("/"), *target.names]) for target in targets]]

    def _module_path(self, target: Target) -> str:
        return relative(target.path, self.folder).removesuffix(".py").removesuffix("/__init__")


class Unittest(Django, frozen=True):
    start: str = ""  # Discovery does not enter a folder that is not a package, so it has to start there.

    runner = "unittest"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        return not target.is_folder and super().can_select(files, target)

    def run_all(self, files: ProjectFiles) -> list[RunCommand]:
        return [self.command(["discover", "-s", self.operand(self.start)] if self.start else [])]


def find_suite(files: ProjectFiles, path: str) -> Suite | None:
    configured = next((folder for folder in folders_above(path) if _pytest_settings(files, folder)), None)
    project = files.nearest(path, *_PROJECT_FILES) or ""
    if not _is_test_module(path, "" if configured is None else _pytest_settings(files, configured)):
        return None
    if configured is not None and len(configured) >= len(project):
        return Pytest(configured, (*_python(files, configured), "-m", "pytest"))
    has_conftest = files.nearest(path, "conftest.py") is not None
    if not has_conftest and configured is None and (django := _django_suite(files, path)):
        return django
    if has_conftest or configured is not None or _depends_on_pytest(files, project):
        return Pytest(project, (*_python(files, project), "-m", "pytest"))
    if _NEEDS_PYTEST.search(files.text(path)):
        return Pytest(project, (*_python(files, project), "-m", "pytest"))
    outside_packages = next(f for f in folders_above(path) if f == project or not files.has(f, "__init__.py"))
    start = "" if outside_packages == project else outside_packages
    return Unittest(project, (*_python(files, project), "-m", "unittest"), start)


def _is_test_module(path: str, settings: str) -> bool:
    listed = _PYTHON_FILES.search(settings)
    patterns = ["test*.py", "*_test.py", "*_tests.py", *re.findall(r"[\w*?/.-]+", listed[1] if listed else "")]
    return any(fnmatchcase(posixpath.basename(path), posixpath.basename(pattern)) for pattern in patterns)


def _pytest_settings(files: ProjectFiles, folder: str) -> str:
    for name in sorted(files.names_in(folder) & _PYTEST_SECTION_BY_FILE.keys()):
        if _PYTEST_SECTION_BY_FILE[name] in (text := files.text(folder, name)):
            return text or "\n"
    return ""


def _depends_on_pytest(files: ProjectFiles, folder: str) -> bool:
    return any("pytest" in files.text(folder, n) for n in files.names_in(folder) if _DEPENDENCY_FILE.fullmatch(n))


def _django_suite(files: ProjectFiles, path: str) -> Suite | None:
    for folder in folders_above(path):
        if files.has(folder, "runtests.py") and _passes_labels_to_django(files.text(folder, "runtests.py")):
            return Django(folder, (*_python(files, folder), "runtests.py"))
        if files.has(folder, "manage.py") and "django" in (script := files.text(folder, "manage.py")).lower():
            return Django(folder, (*_python(files, folder), "manage.py", "test", *_settings(files, folder, script)))
    return None


def _passes_labels_to_django(script: str) -> bool:
    return "django" in script and "pytest" not in script and bool(re.search(r"sys\.argv|argparse", script))


def _settings(files: ProjectFiles, folder: str, script: str) -> list[str]:
    """Choose the settings for tests, if there are any beside those that `manage.py` names."""
    for package in re.findall(r"""["'](\w+)\.settings\b""", script)[:1]:
        for name in _TEST_SETTINGS:
            if re.search(r"(?m)^from \S+ import \*", files.text(folder, package, name)):
                return [f"--settings={package}.{name.removesuffix('.py').replace('/', '.')}"]
    return []


def _python(files: ProjectFiles, folder: str) -> tuple[str, ...]:
    for above in folders_above(posixpath.join(folder, "_")):
        if tool := next((tool for lock, tool in _TOOL_BY_LOCK_FILE.items() if files.has(above, lock)), None):
            return tool, "run", "python"
        if interpreter := next((path for path in _INTERPRETERS if files.has(above, path)), None):
            return (relative(posixpath.join(above, interpreter), folder),)
    return ("python3",)


def _is_always_defined(files: ProjectFiles, target: Target) -> bool:
    """A name may not exist when the tests run: its module may be skipped, or it may be under an `if` or renamed."""
    if target.chain and _may_be_skipped(files.text(target.path)):
        return False
    for symbol in target.chain:
        lines = files.graph.lines(symbol.file_id)
        own = lines[symbol.name_line - 1]
        indentation = own[: len(own) - len(own.lstrip())]
        above = (line for line in reversed(lines[: symbol.start_line - 1]) if not line.startswith(indentation))
        opener = next((line for line in above if re.match(r"\s*[a-z]", line)), "") if indentation else ""
        is_conditional = re.match(r"\s*(?:if|elif|else|try|except|for|with)\b", opener)
        if is_conditional or _RENAMING_DECORATOR.search("\n".join(lines[symbol.start_line - 1 : symbol.name_line])):
            return False
    return True


@lru_cache(maxsize=64)
def _may_be_skipped(module: str) -> bool:
    return bool(_SKIPS_MODULE.search(module))


def _is_pytest_class(files: ProjectFiles, owner: Symbol) -> bool:
    has_constructor = any(s.is_constructor and s.parent_key == owner.key for s in files.symbols(owner.path))
    return owner.name.startswith("Test") and not has_constructor and "__test__" not in files.text(owner.path)


def _is_unittest_class(files: ProjectFiles, owner: Symbol) -> bool:
    lineage = [owner]
    for symbol in lineage:
        if re.search(r"\(.*TestCase\b", symbol.signature):
            return True
        bases = (edge.target for edge in files.graph.edges_from(symbol.key) if edge.kind is EdgeKind.INHERITS)
        lineage += [base for base in files.graph.symbols(bases) if base not in lineage]
    return False
