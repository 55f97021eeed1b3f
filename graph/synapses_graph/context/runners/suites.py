"""Find the suite that a test file belongs to, and all of a project's suites."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from synapses_graph.context.runners import dotnet, go, javascript, jvm, php, python, ruby, rust
from synapses_graph.context.runners.command import RunCommand
from synapses_graph.context.runners.project_files import ProjectFiles, find_test_files, folders_above
from synapses_graph.context.runners.suite import Suite
from synapses_graph.index.graph import Graph

_FINDER_BY_EXTENSION: dict[str, Callable[[ProjectFiles, str], Suite | None]] = {
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"), javascript.find_suite),
    "py": python.find_suite,
    "go": go.find_suite,
    "rs": rust.find_suite,
    "cs": dotnet.find_suite,
    "java": jvm.find_suite,
    "kt": jvm.find_suite,
    "php": php.find_suite,
    "rb": ruby.find_suite,
}
_PROJECT_FILE = re.compile(
    r"\.(?:toml|ini|cfg|mod|csproj|gradle|gemspec)\b|pom\.xml|phpunit|Gemfile|manage\.py|runtests"
)
_FILES_TRIED_PER_GROUP = 8


def suite_of(files: ProjectFiles, path: str) -> Suite | None:
    """Return None for a file that no known runner runs, such as a helper."""
    find = _FINDER_BY_EXTENSION.get(path.rpartition(".")[2])
    suite = find(files, path) if find else None
    # A command has to stay on one line.
    return suite if suite and all(str(value).isprintable() for value in (suite.folder, *suite.program)) else None


def whole_suite_commands(graph: Graph, root: Path) -> list[RunCommand]:
    """Return the commands that run all of a project's tests. The one that runs the most files is first."""
    files = ProjectFiles(graph, root)
    groups: dict[tuple[str, str], list[str]] = {}
    project_of = cache(partial(_project_folder, files))
    for path in find_test_files(graph):
        folder, extension = path.rpartition("/")[0], path.rpartition(".")[2]
        # Only in JavaScript do the folders of one project often have different runners.
        is_mixed = _FINDER_BY_EXTENSION.get(extension) is javascript.find_suite
        groups.setdefault((folder if is_mixed else project_of(folder), extension), []).append(path)
    sizes: Counter[Suite] = Counter()
    for paths in groups.values():
        likeliest = sorted(paths, key=lambda path: not _is_named_as_test(path))[:_FILES_TRIED_PER_GROUP]
        if suite := next(filter(None, (suite_of(files, path) for path in likeliest)), None):
            sizes[suite] += len(paths)
    commands: Counter[RunCommand] = Counter()
    for suite, size in sizes.items():
        commands.update({command: size for command in suite.overview(files) if command.shell_line().isprintable()})
    return sorted(commands, key=lambda command: (-commands[command], command))


def _project_folder(files: ProjectFiles, folder: str) -> str:
    """Return the nearest folder that may start a suite. All the files below it are taken to have one runner."""
    for above in folders_above(f"{folder}/_"):
        if above.endswith(("Test", "spec")) or _PROJECT_FILE.search("/".join(files.names_in(above))):
            return above
    return ""


def _is_named_as_test(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return bool(re.search(r"^test_(?!helper)|(?:tests?|spec)\.", name)) and name != "conftest.py"
