"""A suite is the tests that one runner runs from one folder. Each runner subclasses it."""

import re
from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct

from synapses_graph.context.runners.command import RunCommand, as_operand
from synapses_graph.context.runners.project_files import ProjectFiles, relative
from synapses_graph.model import CALLABLE_KINDS, Symbol

Arguments = list[str]
_REGEX_SYNTAX = re.compile(r"[\\^$.*+?()[\]{}|/]")


class Target(Struct, frozen=True):
    """A folder, a file, a group of tests or one test."""

    path: str
    chain: tuple[Symbol, ...] = ()  # These are the groups from the outermost, and then the test if there is one.
    is_folder: bool = False

    @property
    def is_case(self) -> bool:
        return bool(self.chain) and self.chain[-1].kind in CALLABLE_KINDS

    @property
    def names(self) -> list[str]:
        return [symbol.name for symbol in self.chain]

    @property
    def parent(self) -> "Target":
        return Target(self.path, self.chain[:-1]) if self.chain else Target(self.path.rpartition("/")[0], (), True)


class Suite(Struct, frozen=True):
    folder: str  # The root is the empty string.
    program: tuple[str, ...]

    runner: ClassVar[str]
    repeats_paths: ClassVar[bool] = False  # Each test is named with its file and class, and not by its own name alone.

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        """Return whether the runner can be told to run just this. If not, it is told to run what is around it."""
        return True

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        """Return the arguments of each command that it takes to run the targets."""
        raise NotImplementedError

    def size_of(self, target: Target) -> int:
        """Return about how many bytes a target adds to a command."""
        if target.chain and not self.repeats_paths:
            return len(target.names[-1]) + 2 + len(target.path) // 2
        return len(target.path) - len(self.folder) + sum(len(name) + 2 for name in target.names) + 2

    def run_all(self, files: ProjectFiles) -> list[RunCommand]:
        return [self.command([])]

    def overview(self, files: ProjectFiles) -> list[RunCommand]:
        """Return what runs this suite together with the others of its workspace."""
        return self.run_all(files)

    def command(self, arguments: Iterable[str]) -> RunCommand:
        return RunCommand(self.folder or ".", (*self.program, *arguments), self.runner)

    def operand(self, path: str) -> str:
        return as_operand(relative(path, self.folder))


def escape_regex(text: str) -> str:
    """Escape only what is syntax in every runner's patterns. Some refuse the other escapes that `re.escape` makes."""
    return _REGEX_SYNTAX.sub(r"\\\g<0>", text)


def any_of(patterns: Iterable[str]) -> str:
    """The brackets also keep a pattern that starts with a dash from being read as an option."""
    return f"({'|'.join(dict.fromkeys(patterns))})"
