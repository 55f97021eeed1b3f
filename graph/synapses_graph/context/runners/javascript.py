"""Jest, Vitest, Mocha, Playwright, and the runners of Node, Bun and Angular."""

import posixpath
import re
from collections.abc import Iterator

from synapses_graph.context.runners.command import RunCommand
from synapses_graph.context.runners.package_scripts import Package, Script, read_package
from synapses_graph.context.runners.project_files import ProjectFiles, folders_above, relative
from synapses_graph.context.runners.suite import Arguments, Suite, Target, any_of, escape_regex
from synapses_graph.model import REDACTED, Symbol

_TEST_FILE = re.compile(r"[._-](?:test|spec|e2e)\.\w+$|(?:^|/)(?:__tests__/|test\.\w+$)")
_HAS_TESTS = re.compile(r"(?m)^\s*(?:describe|it|test|suite)[.(]")
_RUNNER_BY_IMPORT = {"@playwright/test": "playwright", "node:test": "node", "bun:test": "bun", "vitest": "vitest"}
_RUNNER_IMPORT = re.compile(rf"""(?:from |require\()["']({"|".join(_RUNNER_BY_IMPORT)})["']""")
_END_TO_END = re.compile(r"(?<![a-z])(?:e2e|playwright)(?![a-z])")
_KINDS_OF_TEST = re.compile(r"e2e|integration|unit")
_MANAGER_BY_LOCK_FILE = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
# Without its flag, npx would download a runner that is not installed.
_EXEC_BY_MANAGER = {"npm": ("npx", "--no-install"), "pnpm": ("pnpm", "exec"), "yarn": ("yarn",), "bun": ("bun", "run")}
# A title that is computed, filled in from a table, escaped or cut short is not known before the test runs.
_LITERAL_TITLE = re.compile(r"""[\w.]+\(\s*(["'`])((?:(?!\1|\$\{)[^\\]){1,97})\1\)""")
_GLOB_SYNTAX = re.compile(r"[][*?{}()!]")


class _FileRunner(Suite, frozen=True):
    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        return not (target.chain or target.is_folder)

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        return [self.paths(targets)]

    def paths(self, targets: list[Target]) -> Arguments:
        return list(dict.fromkeys(self.operand(t.path) + ("/" if t.is_folder else "") for t in targets))


class Vitest(_FileRunner, frozen=True):
    runner = "Vitest"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        return not target.chain or bool(_title(files, target.chain[-1]))

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        """A pattern applies to all the files of a command, so the files that run whole have their own."""
        whole, parts = [t for t in targets if not t.chain], [t for t in targets if t.chain]
        commands = [self.paths(whole)] if whole else []
        if parts:
            option = "-g" if isinstance(self, Mocha) else "-t"
            commands.append([option, any_of(_title_pattern(files, target) for target in parts), *self.paths(parts)])
        return commands


class Jest(Vitest, frozen=True):
    runner = "Jest"

    def paths(self, targets: list[Target]) -> Arguments:
        """Jest reads a path as a regular expression, in which a dot does no harm."""
        return [re.sub(r"[\\^$*+?()[\]{}|]", r"\\\g<0>", path) for path in super().paths(targets)]


class Mocha(Vitest, frozen=True):
    runner = "Mocha"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        return not target.is_folder and super().can_select(files, target)

    def run_all(self, files: ProjectFiles) -> list[RunCommand]:
        return _test_script(files, self) or super().run_all(files)


class Playwright(_FileRunner, frozen=True):
    runner = "Playwright"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        return True

    def select(self, files: ProjectFiles, targets: list[Target]) -> list[Arguments]:
        paths = [re.sub(r"[\\^$*+?()[\]{}|]", r"\\\g<0>", relative(t.path, self.folder)) for t in targets]
        paths = [re.sub("^-", "[-]", path) for path in paths]
        return [[f"{p}:{t.chain[-1].start_line}" if t.chain else p for p, t in zip(paths, targets, strict=True)]]


class Node(_FileRunner, frozen=True):
    runner = "node --test"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        return super().can_select(files, target) and not _GLOB_SYNTAX.search(target.path)

    def run_all(self, files: ProjectFiles) -> list[RunCommand]:
        return _test_script(files, self) or super().run_all(files)


class Bun(_FileRunner, frozen=True):
    runner = "bun test"


class Angular(_FileRunner, frozen=True):
    runner = "ng test"

    def paths(self, targets: list[Target]) -> Arguments:
        return [f"--include={path}" for path in super().paths(targets)]


class PackageScript(_FileRunner, frozen=True):
    """The script starts a runner that is not known here, so it can only be run whole."""

    runner = "package.json"

    def can_select(self, files: ProjectFiles, target: Target) -> bool:
        return False


_RUNNERS: dict[str, tuple[type[Suite], str]] = {
    "vitest": (Vitest, "vitest run"),
    "react-scripts": (Jest, "react-scripts test --watchAll=false"),
    "craco": (Jest, "craco test --watchAll=false"),
    "jest": (Jest, "jest"),
    "mocha": (Mocha, "mocha"),
    "playwright": (Playwright, "playwright test"),
    "ng": (Angular, "ng test --watch=false"),
    "tsx": (Node, "tsx --test"),
    "node": (Node, "node --test"),
    "bun": (Bun, "bun test"),
}


def find_suite(files: ProjectFiles, path: str) -> Suite | None:
    text = files.text(path)
    if re.search(r"\.cy\.|(?:^|/)cypress/|\.d\.ts$", path) or not (_TEST_FILE.search(path) or _HAS_TESTS.search(text)):
        return None
    imported = _RUNNER_BY_IMPORT[found[1]] if (found := _RUNNER_IMPORT.search(text)) else ""
    packages = [folder for folder in folders_above(path) if files.has(folder, "package.json")]
    for folder in packages:
        scripts = [s for s in _ways_to_run(files, folder) if _may_run(s.runner, imported, path)]
        scripts = [script for script in scripts if not script.excludes(relative(path, folder))]
        if scripts:
            kinds = set(_KINDS_OF_TEST.findall(relative(path, folder)))
            is_for_playwright = not imported and "e2e" in kinds and bool(re.search(r"\bpage\b", text))
            best = min(scripts, key=lambda s: _script_order(s, kinds, is_for_playwright))
            return _suite(files, folder, best)
    if imported:
        return _suite(files, packages[0] if packages else "", Script("", imported, (), ()))
    scripted = next((folder for folder in packages if _package(files, folder).has_test_script), None)
    return None if scripted is None else PackageScript(scripted, (_manager(files, scripted), "run", "test"))


def _may_run(runner: str, imported: str, path: str) -> bool:
    if imported:
        return runner == imported or (runner, imported) in (("tsx", "node"), ("ng", "vitest"))
    return runner != "playwright" or bool(_END_TO_END.search(path))


def _script_order(script: Script, kinds: set[str], is_for_playwright: bool) -> tuple[bool, bool, bool]:
    """Prefer a script such as `test:e2e` for the files that it is named after, and avoid it for others."""
    named = set(_KINDS_OF_TEST.findall(script.name))
    return (script.runner == "playwright") != is_for_playwright, not named & kinds, bool(named - kinds - {"unit"})


def _ways_to_run(files: ProjectFiles, folder: str) -> Iterator[Script]:
    package = _package(files, folder)
    yield from package.scripts
    configured = {
        name.lstrip(".").partition(".")[0].removesuffix("rc") for name in files.names_in(folder) if "." in name
    }
    for runner in ("vitest", "jest", "mocha", "playwright"):
        if runner in configured or runner in package.dependencies or f"@{runner}/test" in package.dependencies:
            yield Script("", runner, (), ())


def _suite(files: ProjectFiles, folder: str, script: Script) -> Suite:
    kind, words = _RUNNERS[script.runner]
    launcher = () if script.runner in ("node", "bun") else _EXEC_BY_MANAGER[_manager(files, folder)]
    environment = ("env", *script.variables) if script.variables else ()
    return kind(folder, (*environment, *launcher, *words.split(), *script.options))


def _test_script(files: ProjectFiles, suite: Suite) -> list[RunCommand]:
    """Only the script knows which files make the whole suite, for a runner that takes them as arguments."""
    scripts = [script for script in _package(files, suite.folder).scripts if script.name == "test"]
    if not any(_RUNNERS[script.runner][0] is type(suite) for script in scripts):
        return []
    return [RunCommand(suite.folder or ".", (_manager(files, suite.folder), "run", "test"), suite.runner)]


def _package(files: ProjectFiles, folder: str) -> Package:
    return read_package(files.text(folder, "package.json"))


def _manager(files: ProjectFiles, folder: str) -> str:
    for above in folders_above(posixpath.join(folder, "_")):
        if (declared := _package(files, above).manager) in _EXEC_BY_MANAGER:
            return declared
        if files.has(above, "package-lock.json"):
            break
        if locked := [manager for lock, manager in _MANAGER_BY_LOCK_FILE.items() if files.has(above, lock)]:
            return locked[0]
    return "npm"


def _title(files: ProjectFiles, symbol: Symbol) -> str:
    literal = _LITERAL_TITLE.fullmatch(symbol.signature)
    is_as_written = literal and literal[2] in files.graph.lines(symbol.file_id)[symbol.name_line - 1]
    return literal[2] if literal and is_as_written and literal[2].isprintable() and REDACTED not in literal[2] else ""


def _title_pattern(files: ProjectFiles, target: Target) -> str:
    """A runner matches the titles of a test's groups and its own, joined. A common title needs its group's."""
    own = target.chain[-1]
    pattern = escape_regex(_title(files, own).strip())
    has_namesake = any(own.name in other.name and other != own for other in files.symbols(target.path))
    if has_namesake and len(target.chain) > 1 and (group := _title(files, target.chain[-2]).strip()):
        pattern = f"{escape_regex(group)}[ >]+{pattern}"
    return f"{pattern}$" if target.is_case and not _title(files, own).endswith(" ") else pattern
