"""Find the file that a script loads, without knowing the search path that it has at run time."""

import re

from synapses_graph.languages.language import Module, ProjectFiles
from synapses_graph.languages.paths import join_path, path_proximity


def script_file_name_key(path: str) -> str:
    return f"script {path.rpartition('/')[2]}"


def find_script_at(folder: str, relative: str, files: ProjectFiles, *, is_guess: bool = False) -> Module | None:
    path = join_path(folder, relative)
    return Module((path,), is_guess=is_guess) if path in files.lookup(script_file_name_key(path)) else None


def find_script_by_suffix(
    suffix: str, importer: str, files: ProjectFiles, roots: str = "", guessed_roots: str = ""
) -> Module | None:
    """Return the nearest script whose path is `suffix` after a match of `roots`, or else of `guessed_roots`."""
    paths = [path for path in files.lookup(script_file_name_key(suffix)) if f"/{path}".endswith(f"/{suffix}")]
    for pattern, is_guess in ((roots, False), (guessed_roots, True)):
        if candidates := [path for path in paths if pattern and re.fullmatch(pattern, path.removesuffix(suffix))]:
            return Module((max(candidates, key=lambda path: path_proximity(importer, path)),), is_guess=is_guess)
    return None
