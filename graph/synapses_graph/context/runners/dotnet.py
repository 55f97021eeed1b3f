"""`dotnet test`."""

import re

from synapses_graph.context.runners.command import RunCommand, as_operand
from synapses_graph.context.runners.project_files import ProjectFiles, folders_above, relative
from synapses_graph.context.runners.suite import Arguments, Suite, Target
from synapses_graph.model import CLASS_KINDS

_TEST_PROJECT = re.compile(r"(?i)xunit|nunit|mstest|tunit|Test\.Sdk|IsTestProject|Tests?\.csproj|Specs\.csproj")


class Dotnet(Suite, frozen=True):
    project: str = ""
    uses_vstest: bool = True  # Under Microsoft.Testing.Platform, each framework has its own options for filters.

    runner = "dotnet"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        is_named = all(name.isidentifier() for name in target.names)
        return self.uses_vstest and not target.is_folder and is_named and bool(_names(files, target))

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        names = dict.fromkeys(name for target in targets for name in _names(files, target))
        return [[*self._project(), "--filter", "|".join(f"FullyQualifiedName~{name}" for name in names)]]

    def run_all(self, files: ProjectFiles) -> list[RunCommand]:
        return [self.command(self._project())]

    def overview(self, files: ProjectFiles) -> list[RunCommand]:
        for folder in folders_above(self.project):
            if solutions := [name for name in files.names_in(folder) if name.endswith((".sln", ".slnx"))]:
                option = () if self.uses_vstest else ("--solution",)
                solution = as_operand(min(solutions, key=lambda name: (len(name), name)))
                return [RunCommand(folder or ".", (*self.program, *option, solution), self.runner)]
        return self.run_all(files)

    def _project(self) -> Arguments:
        return [self.operand(self.project)] if self.uses_vstest else ["--project", self.operand(self.project)]


def _names(files: ProjectFiles, target: Target) -> list[str]:
    """Return parts of full names. The whole name of a test with data has its arguments, in some frameworks."""
    symbols = files.symbols(target.path)
    classes = [symbol for symbol in symbols if symbol.kind in CLASS_KINDS and symbol.name.isidentifier()]
    if target.is_case and len(target.chain) > 1 and "TestFixture(" not in files.text(target.path):
        return [".".join(target.names[-2:])]
    outer = target.chain[-1 - target.is_case :][:1]
    inside = [c for c in classes if not outer or c.start_line in outer[0].line_numbers]
    return [c.name if "TestFixture(" in files.text(target.path) else f"{c.name}." for c in inside]


def find_suite(files: ProjectFiles, path: str) -> Suite | None:
    for folder in folders_above(path):
        if projects := sorted(name for name in files.names_in(folder) if name.endswith(".csproj")):
            project = f"{folder}/{projects[0]}".lstrip("/")
            if not _TEST_PROJECT.search(projects[0] + files.text(project)):
                return None
            # `global.json` chooses the SDK and the platform, and is looked up from the current folder.
            start = files.nearest(path, "global.json") or ""
            uses_vstest = "Microsoft.Testing.Platform" not in files.text(start, "global.json")
            is_inside = not relative(project, start).startswith("../")
            return Dotnet(start if is_inside else folder, ("dotnet", "test"), project, uses_vstest)
    return None
