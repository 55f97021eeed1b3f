"""Build the tests that tell which paths the user's `include` and `exclude` patterns select for indexing."""

import re
from collections.abc import Callable, Iterable, Sequence
from unicodedata import normalize

from synapses_graph.errors import SynapsesError, quoted

PathPredicate = Callable[[str], bool]


def pattern_matcher(patterns: Iterable[str]) -> PathPredicate:
    """Return a function that tells whether a path matches the patterns, which are written as in .gitignore."""
    from pathspec import GitIgnoreSpec

    # On macOS an accented letter can be stored composed or decomposed.
    lines = [normalize("NFC", pattern) for pattern in patterns]
    try:
        spec = GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error) as error:
        raise SynapsesError(f"bad path pattern: {error}, in {quoted(', '.join(lines), 200)}") from None
    return lambda path: spec.match_file(normalize("NFC", path))


def path_selector(
    supported: PathPredicate, include: Sequence[str], exclude: Sequence[str], *, is_needed: PathPredicate
) -> PathPredicate:
    """Return a test for the paths to index. A folder, which ends in `/`, passes if it could hold a file that does.

    A file that passes `is_needed`, such as go.mod, does not have to be included, but it can still be excluded.
    """
    if not include and not exclude:
        return supported
    included, excluded = pattern_matcher(include or ["*"]), pattern_matcher(exclude)
    prefixes = [re.split(r"[*?[]", pattern.lstrip("/"))[0] for pattern in include if not pattern.startswith("!")]

    def is_wanted(path: str) -> bool:
        if path.endswith("/"):
            could_hold = any(start.startswith(path) or path.startswith(start) for start in prefixes)
            return (could_hold or included(path)) and not excluded(f"{path}\0")
        return supported(path) and (included(path) or is_needed(path)) and not excluded(path)

    return is_wanted


def excluded_folder_matcher(exclude: Sequence[str]) -> PathPredicate:
    """Return a test for folders, ending in `/`, whose whole contents are excluded. With a `!` pattern, none passes."""
    if not exclude or any(pattern.startswith("!") for pattern in exclude):
        return lambda _: False
    # Two depths are tried, as `docs/*` matches a folder's own files but not always those further down.
    is_excluded = pattern_matcher(exclude)
    return lambda folder: is_excluded(f"{folder}\0") and is_excluded(f"{folder}\0/\0")
