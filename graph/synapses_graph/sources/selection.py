"""Which paths the user wants indexed."""

import re
from collections.abc import Callable, Iterable, Sequence
from unicodedata import normalize

from synapses_graph.errors import SynapsesError, quoted

PathTest = Callable[[str], bool]


def matcher(patterns: Iterable[str]) -> PathTest:
    """Return a test for patterns written as in .gitignore."""
    from pathspec import GitIgnoreSpec

    # macOS and its editors spell an accented letter in two ways.
    lines = [normalize("NFC", pattern) for pattern in patterns]
    try:
        spec = GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error) as error:
        raise SynapsesError(f"bad path pattern: {error}, in {quoted(', '.join(lines), 200)}") from None
    return lambda path: spec.match_file(normalize("NFC", path))


def selector(supported: PathTest, include: Sequence[str], exclude: Sequence[str], *, is_needed: PathTest) -> PathTest:
    """A file that is needed to make sense of others, such as go.mod, need not be included. It can be excluded.

    A path that ends in `/` is a folder, which is wanted if a wanted file could be in it.
    """
    if not include and not exclude:
        return supported
    included, excluded = matcher(include or ["*"]), matcher(exclude)
    fixed_starts = [re.split(r"[*?[]", pattern.lstrip("/"))[0] for pattern in include if not pattern.startswith("!")]

    def is_wanted(path: str) -> bool:
        if path.endswith("/"):
            could_hold = any(start.startswith(path) or path.startswith(start) for start in fixed_starts)
            return (could_hold or included(path)) and not excluded(f"{path}\0")
        return supported(path) and (included(path) or is_needed(path)) and not excluded(path)

    return is_wanted


def whole_folders(exclude: Sequence[str]) -> PathTest:
    """Return a test for folders, ending in `/`, in which all is excluded. A pattern with `!` could take a file back."""
    if not exclude or any(pattern.startswith("!") for pattern in exclude):
        return lambda _: False
    # `docs/*` takes a folder's files, but not surely those further down.
    is_excluded = matcher(exclude)
    return lambda folder: is_excluded(f"{folder}\0") and is_excluded(f"{folder}\0/\0")
