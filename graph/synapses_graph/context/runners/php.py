"""PHPUnit and Pest."""

import posixpath

from synapses_graph.context.runners.command import RunCommand
from synapses_graph.context.runners.project_files import ProjectFiles, relative
from synapses_graph.context.runners.suite import Arguments, Suite, Target, any_of
from synapses_graph.model import SymbolKind

_SETTINGS = ("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")


class PhpUnit(Suite, frozen=True):
    start: str = ""  # Without a settings file, the runner has to be told where the tests are.

    runner = "PHPUnit"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        is_in_class = not target.chain or target.chain[0].kind is SymbolKind.CLASS
        return is_in_class and all(name.isidentifier() for name in target.names)

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        """Before version 10, PHPUnit ignores all paths but the first. So several files are chosen by a filter."""
        commands = [[self.operand(target.path)] for target in targets if target.is_folder]
        methods: dict[str, list[str]] = {}
        for target in (target for target in targets if not target.is_folder):
            classes = [s.name for s in files.symbols(target.path) if s.kind is SymbolKind.CLASS]
            for name in target.names[:1] or filter(str.isidentifier, classes):
                methods.setdefault(name, []).extend(target.names[1:])
        if paths := sorted({target.path for target in targets if not target.is_folder}):
            patterns = (
                rf"{name}::{any_of(chosen)}( |$)" if chosen else f"{name}::" for name, chosen in methods.items()
            )
            is_one_file = len(paths) == 1 and not any(methods.values())
            chosen = [] if is_one_file or not methods else ["--filter", rf"/\b{any_of(patterns)}/"]
            commands.append([*chosen, self.operand(posixpath.commonpath(paths))])
        return commands

    def run_all(self, files: ProjectFiles) -> list[RunCommand]:
        return [self.command([self.operand(self.start)] if self.start else [])]


class Pest(PhpUnit, frozen=True):
    runner = "Pest"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        return not target.chain

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        return [[self.operand(target.path) for target in targets]]


def find_suite(files: ProjectFiles, path: str) -> Suite | None:
    if not path.endswith("Test.php"):
        return None
    configured = files.nearest(path, *_SETTINGS)
    folder = (files.nearest(path, "composer.json") or "") if configured is None else configured
    start = posixpath.join(folder, relative(path, folder).partition("/")[0]) if configured is None else ""
    package = files.nearest(posixpath.join(folder, "_"), "composer.json") or ""
    manifest = files.text(package, "composer.json")
    if '"pestphp/pest"' in manifest:
        return Pest(folder, (relative(posixpath.join(package, "vendor/bin/pest"), folder),), start)
    installed = [p for p in ("vendor/bin/phpunit", "bin/phpunit", "vendor/bin/simple-phpunit") if files.has(package, p)]
    if not installed and '"phpunit/phpunit"' not in manifest:
        return PhpUnit(folder, ("phpunit",), start)
    program = posixpath.join(package, installed[0] if installed else "vendor/bin/phpunit")
    return PhpUnit(folder, (relative(program, folder),), start)
