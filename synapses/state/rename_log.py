"""The renames that git knows of in a repository: those committed on any branch, and those staged in any worktree.

They are cached, and git is asked again only when a worktree's index or HEAD has been written.
"""

import hashlib
import logging
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

import msgspec
from msgspec import Struct

from synapses.files.text_file import write_whole
from synapses.state.location import Location, Repository
from synapses.state.paths import as_text, is_inside, joined, with_parents
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git import GitError, git, try_git

# A record may have been stored on a branch that lacked a rename older than the record.
_RECENT_COMMITS = 300
_MAX_COMMITS = 20_000
_STAMPED_FILES = ("index", "HEAD", "logs/HEAD", "FETCH_HEAD")
_log = logging.getLogger("synapses")


class Renames(Struct, frozen=True, dict=True):
    """Those of one commit, or of one worktree's index. Folders are among them."""

    new_names: dict[str, str]
    commit: str = ""
    time: int = 0
    git_dir: str = ""

    @cached_property
    def old_names(self) -> dict[str, str]:
        return {new: old for old, new in self.new_names.items()}

    def after(self, path: str) -> str | None:
        return _renamed(path, self.new_names)

    def before(self, path: str) -> str | None:
        return _renamed(path, self.old_names)


class _Cache(Struct):
    since: int
    tips: list[str] = []
    committed: list[Renames] = []
    stamps: dict[str, list[int]] = {}
    staged: dict[str, Renames] = {}


class RenameLog:
    def __init__(self, location: Location, repository: Repository, since: int) -> None:
        """It reaches back to the time `since` at least."""
        self._repository = repository
        self._is_ancestor: dict[str, bool] = {}
        name = hashlib.sha256(os.fsencode(repository.common_dir)).hexdigest()[:16]
        file, cache = location.folder / f"renames-{name}.json", _Cache(since)
        with suppress(OSError, msgspec.MsgspecError):
            kept = msgspec.json.decode(file.read_bytes(), type=_Cache)
            cache = kept if kept.since <= since else cache
        if self._update(cache):
            with suppress(OSError, SynapsesError):
                location.prepare()
                write_whole(file, msgspec.json.encode(cache), is_private=True)
        self.oldest_first = [*cache.committed, *(each for each in cache.staged.values() if each.new_names)]

    def is_applied(self, renames: Renames) -> bool:
        """Whether they have happened in this worktree."""
        if not renames.commit:
            return renames.git_dir == as_text(str(self._repository.git_dir))
        if renames.commit not in self._is_ancestor:
            answer = try_git(self._repository.top, "merge-base", "--is-ancestor", renames.commit, "HEAD")
            self._is_ancestor[renames.commit] = answer is not None
        return self._is_ancestor[renames.commit]

    def _update(self, cache: _Cache) -> bool:
        worktrees = {as_text(str(git_dir)): (git_dir, top) for git_dir, top in self._repository.worktrees().items()}
        stamps = {name: _stamp(git_dir) for name, (git_dir, _) in worktrees.items()}
        if stamps == cache.stamps:
            return False
        cache.staged = {
            name: cache.staged[name] if stamps[name] == cache.stamps.get(name) else _staged(top, name)
            for name, (_, top) in worktrees.items()
        }
        cache.stamps = stamps
        top, known = self._repository.top, {renames.commit for renames in cache.committed}
        try:
            tips = git(top, "rev-list", "--no-walk", "--all").decode().split()
            if tips != cache.tips:
                cache.committed += [each for each in _committed(top, tips, cache) if each.commit not in known]
                cache.tips = tips
        except GitError as error:  # One broken branch, or a clone without old trees, must not cost the whole state.
            _log.warning("the state does not follow renames in the latest commits: %s", error)
        return True


def _renamed(path: str, names: dict[str, str]) -> str | None:
    old = next((each for each in with_parents(path) if each in names), None)
    return None if old is None else joined(names[old], path[len(old) + 1 :])


def _stamp(git_dir: Path) -> list[int]:
    stamp: list[int] = []
    for name in _STAMPED_FILES:
        with suppress(OSError):
            status = (git_dir / name).stat()
            stamp += (status.st_ino, status.st_mtime_ns, status.st_size)
    return stamp


def _staged(top: Path, git_dir: str) -> Renames:
    def remaining(folders: Collection[str]) -> set[str]:
        return {folder for path in _fields(git(top, "ls-files", "-z")) for folder in with_parents(path)} & set(folders)

    try:
        diffs = dict(_diffs(top, "diff-index", "--cached", "HEAD", "--"))
    except GitError:  # It has no commit yet, or it is another worktree that is broken.
        return Renames({})
    return Renames(_new_names(diffs.get("", []), remaining), git_dir=git_dir)


def _committed(top: Path, tips: list[str], cache: _Cache) -> Iterator[Renames]:
    """Yield those of the commits that are new since the cache was written, oldest first."""
    wanted = "".join(f"{name}\n" for name in (*tips, *(f"^{tip}" for tip in cache.tips))).encode()

    def listed(*limits: str) -> list[str]:
        options = ("--ignore-missing", "--no-merges", "--date-order", "--timestamp", *limits, "--stdin")
        return git(top, "rev-list", *options, stdin=wanted).decode().splitlines()

    def remaining(commit: str, folders: Collection[str]) -> set[str]:
        names = [folder for folder in folders if folder.isprintable()]
        question = "".join(f"{commit}:{folder}\n" for folder in names).encode()
        answers = git(top, "cat-file", "--batch-check=%(objecttype)", stdin=question).splitlines()
        return {folder for folder, answer in zip(names, answers, strict=True) if answer == b"tree"}

    lines = listed(f"--max-count={_RECENT_COMMITS}") if tips else []
    if len(lines) == _RECENT_COMMITS:
        lines = max(lines, listed(f"--max-count={_MAX_COMMITS}", f"--max-age={cache.since}"), key=len)
    times = {commit: int(time) for time, commit in map(str.split, reversed(lines))}
    commits = "".join(f"{commit}\n" for commit in times).encode()
    for commit, changes in _diffs(top, "diff-tree", "--stdin", "-r", stdin=commits) if times else ():
        if names := _new_names(changes, partial(remaining, commit)):
            yield Renames(names, commit, times[commit])


Change = tuple[str, str]  # The old path and the new. An added file has no old one, and a deleted file no new one.


def _diffs(top: Path, command: str, *arguments: str, stdin: bytes = b"") -> Iterator[tuple[str, list[Change]]]:
    options = ("-z", "--name-status", "--diff-filter=ADR", "--ignore-submodules=none", *arguments)
    try:
        output = git(top, command, "--find-renames", *options, stdin=stdin)
    except GitError:  # A partial clone lacks the contents to compare, but has their hashes.
        output = git(top, command, "--find-renames=100%", *options, stdin=stdin)
    fields, commit, changes = iter(_fields(output)), "", list[Change]()
    for field in fields:
        if field in ("A", "D"):
            changes.append(("", next(fields)) if field == "A" else (next(fields), ""))
        elif field.startswith("R"):
            changes.append((next(fields), next(fields)))
        else:
            yield commit, changes
            commit, changes = field, []
    yield commit, changes


def _fields(output: bytes) -> list[str]:
    return as_text(os.fsdecode(output)).split("\0")[:-1]


def _new_names(changes: list[Change], remaining: Callable[[Collection[str]], set[str]]) -> dict[str, str]:
    """git records no folders. One has moved if it is gone, and most of its files are in one other folder."""
    files = {old: new for old, new in changes if old and new}
    votes = Counter(pair for old, new in files.items() for pair in _folder_pairs(old, new))
    arrived = {new for _, new in changes if new}
    left: dict[str, list[str]] = {}
    for old in (old for old, _ in changes if old) if votes else ():
        for folder in with_parents(old)[1:]:
            left.setdefault(folder, []).append(old)
    folders: dict[str, str] = {}
    for (source, target), _ in votes.most_common():
        if source not in folders:
            # By name too, as git pairs equal files at random and misses those that were rewritten on the way.
            there = [
                joined(target, old[len(source) + 1 :]) in arrived or (old in files and is_inside(files[old], target))
                for old in left[source]
            ]
            if 2 * sum(there) > len(there):
                folders[source] = target
    still_there = remaining(folders) if folders else set()
    return files | {source: target for source, target in folders.items() if source not in still_there}


def _folder_pairs(old: str, new: str) -> list[tuple[str, str]]:
    """Return the renames of a folder that would explain where a file went."""
    pairs = zip(with_parents(old)[1:], [*with_parents(new)[1:], ""], strict=False)
    found = []
    for source, target in pairs:
        if source != target:
            found.append((source, target))
        if source.rpartition("/")[2] != target.rpartition("/")[2]:
            break
    return found
