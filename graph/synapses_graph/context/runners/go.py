"""`go test`."""

import posixpath
import re

from synapses_graph.context.runners.command import RunCommand
from synapses_graph.context.runners.project_files import ProjectFiles, relative
from synapses_graph.context.runners.suite import Arguments, Suite, Target, any_of
from synapses_graph.model import SymbolKind

_BUILD_TAG = re.compile(r"(?m)^//go:build (\w+)$")
_PLATFORM_TAG = re.compile(r"linux|darwin|windows|unix|\w+bsd|js|wasm|amd64|arm(?:64)?|386|cgo|race|ignore")
_TEST_FUNCTION = re.compile(r"(?!TestMain$)(?:Test|Example|Fuzz)\w*")


class GoTest(Suite, frozen=True):
    runner = "go test"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        """A suite's method is run by a function, which is nearly always in the same file."""
        if not re.fullmatch(r"[\w./~+-]+", relative(target.path, self.folder)):
            return False
        return target.is_folder or bool(_functions(files, target))

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        whole = [f"{self._package(target.path)}/..." for target in targets if target.is_folder]
        by_package: dict[str, list[Target]] = {}
        for target in (target for target in targets if not target.is_folder):
            by_package.setdefault(posixpath.dirname(target.path), []).append(target)
        commands = []
        for folder, inside in by_package.items():
            chosen = {posixpath.basename(target.path) for target in inside if not target.chain}
            if all(name in chosen for name in files.names_in(folder) if name.endswith("_test.go")):
                whole.append(self._package(folder))
            else:
                names = (name for target in inside for name in _functions(files, target))
                commands.append([self._package(folder), "-run", f"^{any_of(names)}$"])
        return [whole, *commands] if whole else commands

    def run_all(self, files: ProjectFiles) -> list[RunCommand]:
        return [self.command(["./..."])]

    def _package(self, folder: str) -> str:
        return "." if folder == self.folder else f"./{relative(folder, self.folder)}"


def _functions(files: ProjectFiles, target: Target) -> list[str]:
    symbols = target.chain or files.symbols(target.path)
    functions = (s for s in symbols if s.kind is SymbolKind.FUNCTION and s.outermost_key == s.key)
    return [function.name for function in functions if _TEST_FUNCTION.fullmatch(function.name)]


def find_suite(files: ProjectFiles, path: str) -> Suite | None:
    module = files.nearest(path, "go.mod")
    if module is None or not path.endswith("_test.go") or "/testdata/" in f"/{relative(path, module)}":
        return None
    tag = _BUILD_TAG.search(files.text(path), 0, 2000)
    return GoTest(module, ("go", "test", *([f"-tags={tag[1]}"] if tag and not _PLATFORM_TAG.fullmatch(tag[1]) else [])))
