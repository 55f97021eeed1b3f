"""Find the file that a script loads, without the search path that it has when it runs."""

import re

from synapses_graph.languages.language import Files, Module, joined, nearness


def file_key(path: str) -> str:
    """Leads to the scripts that have this one's file name."""
    return f"script {path.rpartition('/')[2]}"


def beside(folder: str, relative: str, files: Files, *, is_guess: bool = False) -> Module | None:
    path = joined(folder, relative)
    return Module((path,), is_guess=is_guess) if path in files.lookup(file_key(path)) else None


def by_ending(ending: str, importer: str, files: Files, *, roots: str = "", guesses: str = "") -> Module | None:
    """Return the nearest whose path begins with one of the usual `roots`, or else with one of the `guesses`."""
    paths = [path for path in files.lookup(file_key(ending)) if f"/{path}".endswith(f"/{ending}")]
    for pattern, is_guess in ((roots, False), (guesses, True)):
        if fitting := [path for path in paths if pattern and re.fullmatch(pattern, path.removesuffix(ending))]:
            return Module((max(fitting, key=lambda path: nearness(importer, path)),), is_guess=is_guess)
    return None
