"""RSpec, `rails test` and Minitest."""

import posixpath
import re

from synapses_graph.context.runners.command import RunCommand
from synapses_graph.context.runners.project_files import ProjectFiles, folders_above, relative
from synapses_graph.context.runners.suite import Arguments, Suite, Target, any_of

_PROJECT_FILE = re.compile(r"Gemfile|gems\.rb|\.rspec|.*\.gemspec")
_MINITEST = re.compile(r"""require ["']minitest/(?:autorun|spec)""")
_SHARED_EXAMPLES = re.compile(r"(?:RSpec\.)?shared_")
_LOAD_ARGUMENTS = "ARGV.slice!(0..).each { |file| require File.expand_path(file) }"


class RSpec(Suite, frozen=True):
    runner = "RSpec"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        """A line does not find an example that is shared or inherited."""
        is_own = all(s.path == target.path and not _SHARED_EXAMPLES.match(s.signature) for s in target.chain)
        return is_own and not re.search(r"[][*?{:]", target.path)

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        lines: dict[str, list[str]] = {}
        for target in targets:
            lines.setdefault(target.path, []).extend(str(symbol.start_line) for symbol in target.chain[-1:])
        return [[":".join([self.operand(path), *numbers]) for path, numbers in lines.items()]]


class RailsTest(RSpec, frozen=True):
    runner = "rails test"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        is_own = target.is_case and target.chain[-1].parent_key == target.chain[-2:][0].key
        return (is_own or not target.chain) and super().can_select(files, target)


class Minitest(Suite, frozen=True):
    runner = "Minitest"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        is_method = target.is_case and bool(re.match(r"def test_\w+(?![\w?!=])", target.chain[-1].signature))
        return is_method or not (target.chain or target.is_folder)

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        whole = [self.operand(target.path) for target in targets if not target.chain]
        commands = [whole if len(whole) == 1 else ["-e", _LOAD_ARGUMENTS, *whole]] if whole else []
        for path in dict.fromkeys(target.path for target in targets if target.chain):
            names = (target.names[-1] for target in targets if target.path == path)
            commands.append([self.operand(path), "-n", f"/^{any_of(names)}$/"])
        return commands

    def run_all(self, files: ProjectFiles) -> list[RunCommand]:
        if "TestTask" in files.text(self.folder, "Rakefile"):
            return [RunCommand(self.folder or ".", (*self.program[:-3], "rake", "test"), self.runner)]
        return [self.command(["-e", 'Dir["./test/**/{test_*,*_test}.rb"].each { |file| require file }'])]


def find_suite(files: ProjectFiles, path: str) -> Suite | None:
    name = posixpath.basename(path)
    if not (name.endswith(("_spec.rb", "_test.rb")) or name.startswith("test_")) or name == "test_helper.rb":
        return None
    folder = next((f for f in folders_above(path) if any(map(_PROJECT_FILE.fullmatch, files.names_in(f)))), "")
    bundled = () if files.nearest(posixpath.join(folder, "_"), "Gemfile", "gems.rb") is None else ("bundle", "exec")
    if name.endswith("_spec.rb") and not _MINITEST.search(files.text(path) + files.text(folder, "spec/spec_helper.rb")):
        return RSpec(folder, ("bin/rspec",) if files.has(folder, "bin/rspec") else (*bundled, "rspec"))
    if files.has(folder, "bin/rails"):
        return RailsTest(folder, ("bin/rails", "test"))
    return Minitest(folder, (*bundled, "ruby", "-Ilib", f"-I{relative(path, folder).partition('/')[0]}"))
