"""List the renames that git knows of in a repository: those committed on any branch, and those staged in any worktree.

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

from synapses.files.text_file import write_atomically
from synapses.state.location import GitCheckout, StateLocation
from synapses.state.paths import is_inside, join_paths, path_and_parents, valid_unicode
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git import GitError, git, split_records, try_git

# Commits older than every record are read too, as a record may come from a branch that lacked their renames.
_MIN_COMMITS_READ = 300
_MAX_COMMITS_READ = 20_000
_WATCHED_GIT_FILES = ("index", "HEAD", "logs/HEAD", "FETCH_HEAD")
_log = logging.getLogger("synapses")
PathChange = tuple[str, str]  # This is the old path and the new. One is empty for an added or deleted file.


class RenameBatch(Struct, frozen=True, dict=True):
    """The renames of files and folders in one commit, or staged in one worktree's index."""

    new_names: dict[str, str]
    commit: str = ""
    commit_time: int = msgspec.field(default=0, name="time")
    git_dir: str = ""

    @cached_property
    def old_names(self) -> dict[str, str]:
        return {new: old for old, new in self.new_names.items()}

    def new_name_of(self, path: str) -> str | None:
        return _apply_renames(path, self.new_names)

    def old_name_of(self, path: str) -> str | None:
        return _apply_renames(path, self.old_names)


class _RenameCache(Struct):
    oldest_time: int = msgspec.field(name="since")
    branch_tips: list[str] = msgspec.field(default_factory=list, name="tips")
    committed: list[RenameBatch] = []
    git_file_stats: dict[str, list[int]] = msgspec.field(default_factory=dict, name="stamps")
    staged: dict[str, RenameBatch] = {}


class RenameLog:
    def __init__(self, location: StateLocation, repository: GitCheckout, since: int) -> None:
        """The log reaches back at least to the Unix time `since`."""
        self._repository = repository
        self._is_ancestor_of_head: dict[str, bool] = {}
        name = hashlib.sha256(os.fsencode(repository.common_dir)).hexdigest()[:16]
        file, cache = location.folder / f"renames-{name}.json", _RenameCache(since)
        with suppress(OSError, msgspec.MsgspecError):
            cached = msgspec.json.decode(file.read_bytes(), type=_RenameCache)
            cache = cached if cached.oldest_time <= since else cache
        if self._refresh_cache(cache):
            with suppress(OSError, SynapsesError):
                location.create_folder()
                write_atomically(file, msgspec.json.encode(cache), is_private=True)
        # The batches are in order, oldest first.
        self.batches = [*cache.committed, *(batch for batch in cache.staged.values() if batch.new_names)]

    def is_applied_here(self, renames: RenameBatch) -> bool:
        if not renames.commit:
            return renames.git_dir == valid_unicode(str(self._repository.git_dir))
        if renames.commit not in self._is_ancestor_of_head:
            answer = try_git(self._repository.top, "merge-base", "--is-ancestor", renames.commit, "HEAD")
            self._is_ancestor_of_head[renames.commit] = answer is not None
        return self._is_ancestor_of_head[renames.commit]

    def _refresh_cache(self, cache: _RenameCache) -> bool:
        worktrees = {valid_unicode(str(pair[0])): pair for pair in self._repository.worktree_folders().items()}
        stats = {name: _stat_watched_files(git_dir) for name, (git_dir, _) in worktrees.items()}
        if stats == cache.git_file_stats:
            return False
        cache.staged = {
            name: cache.staged[name] if stats[name] == cache.git_file_stats.get(name) else _staged_renames(top, name)
            for name, (_, top) in worktrees.items()
        }
        cache.git_file_stats = stats
        top, known = self._repository.top, {renames.commit for renames in cache.committed}
        try:
            tips = git(top, "rev-list", "--no-walk", "--all").decode().split()
            if tips != cache.branch_tips:
                cache.committed += [new for new in _committed_renames(top, tips, cache) if new.commit not in known]
                cache.branch_tips = tips
        except GitError as error:  # A broken branch, or a clone without old trees, must not make the state unreadable.
            _log.warning("the state does not follow renames in the latest commits: %s", error)
        return True


def _apply_renames(path: str, names: dict[str, str]) -> str | None:
    old = next((prefix for prefix in path_and_parents(path) if prefix in names), None)
    return None if old is None else join_paths(names[old], path[len(old) + 1 :])


def _stat_watched_files(git_dir: Path) -> list[int]:
    stats: list[int] = []
    for name in _WATCHED_GIT_FILES:
        with suppress(OSError):
            status = (git_dir / name).stat()
            stats += (status.st_ino, status.st_mtime_ns, status.st_size)
    return stats


def _staged_renames(top: Path, git_dir: str) -> RenameBatch:
    def keep_existing(folders: Collection[str]) -> set[str]:
        paths = map(valid_unicode, split_records(git(top, "ls-files", "-z")))
        return {folder for path in paths for folder in path_and_parents(path)} & set(folders)

    try:
        diffs = dict(_diff_commits(top, "diff-index", "--cached", "HEAD", "--"))
    except GitError:  # The worktree has no commit yet, or it is another worktree and is broken.
        return RenameBatch({})
    return RenameBatch(_infer_renames(diffs.get("", []), keep_existing), git_dir=git_dir)


def _committed_renames(top: Path, tips: list[str], cache: _RenameCache) -> Iterator[RenameBatch]:
    """Yield the renames of each commit that is new since the cache was written, oldest first."""
    revisions = "".join(f"{name}\n" for name in (*tips, *(f"^{tip}" for tip in cache.branch_tips))).encode()

    def list_commits(*limits: str) -> list[str]:
        options = ("--ignore-missing", "--no-merges", "--date-order", "--timestamp", *limits, "--stdin")
        return git(top, "rev-list", *options, stdin=revisions).decode().splitlines()

    def keep_existing(commit: str, folders: Collection[str]) -> set[str]:
        names = [folder for folder in folders if folder.isprintable()]
        question = "".join(f"{commit}:{folder}\n" for folder in names).encode()
        answers = git(top, "cat-file", "--batch-check=%(objecttype)", stdin=question).splitlines()
        return {folder for folder, answer in zip(names, answers, strict=True) if answer == b"tree"}

    lines = list_commits(f"--max-count={_MIN_COMMITS_READ}") if tips else []
    if len(lines) == _MIN_COMMITS_READ:
        lines = max(lines, list_commits(f"--max-count={_MAX_COMMITS_READ}", f"--max-age={cache.oldest_time}"), key=len)
    times = {commit: int(time) for time, commit in map(str.split, reversed(lines))}
    commits = "".join(f"{commit}\n" for commit in times).encode()
    for commit, changes in _diff_commits(top, "diff-tree", "--stdin", "-r", stdin=commits) if times else ():
        if names := _infer_renames(changes, partial(keep_existing, commit)):
            yield RenameBatch(names, commit, times[commit])


def _diff_commits(top: Path, command: str, *args: str, stdin: bytes = b"") -> Iterator[tuple[str, list[PathChange]]]:
    options = ("-z", "--name-status", "--diff-filter=ADR", "--ignore-submodules=none", *args)
    try:
        output = git(top, command, "--find-renames", *options, stdin=stdin)
    except GitError:  # A partial clone lacks the contents to compare, but has their hashes.
        output = git(top, command, "--find-renames=100%", *options, stdin=stdin)
    fields, commit, changes = map(valid_unicode, split_records(output)), "", list[PathChange]()
    for field in fields:
        if field in ("A", "D"):
            changes.append(("", next(fields)) if field == "A" else (next(fields), ""))
        elif field.startswith("R"):
            changes.append((next(fields), next(fields)))
        else:
            yield commit, changes
            commit, changes = field, []
    yield commit, changes


def _infer_renames(changes: list[PathChange], keep_existing: Callable[[Collection[str]], set[str]]) -> dict[str, str]:
    """Add folders to git's file renames. A folder has moved if it is gone, and most of its files are in one other."""
    files = {old: new for old, new in changes if old and new}
    votes = Counter(pair for old, new in files.items() for pair in _candidate_folder_renames(old, new))
    arrived = {new for _, new in changes if new}
    departed: dict[str, list[str]] = {}
    for old in (old for old, _ in changes if old) if votes else ():
        for folder in path_and_parents(old)[1:]:
            departed.setdefault(folder, []).append(old)
    folders: dict[str, str] = {}
    for (source, target), _ in votes.most_common():
        if source not in folders:
            # Names count too, as git pairs equal files at random and misses files that were rewritten on the way.
            is_in_target = [
                join_paths(target, old[len(source) + 1 :]) in arrived
                or (old in files and is_inside(files[old], target))
                for old in departed[source]
            ]
            if 2 * sum(is_in_target) > len(is_in_target):
                folders[source] = target
    still_there = keep_existing(folders) if folders else set()
    return files | {source: target for source, target in folders.items() if source not in still_there}


def _candidate_folder_renames(old: str, new: str) -> list[tuple[str, str]]:
    pairs = zip(path_and_parents(old)[1:], [*path_and_parents(new)[1:], ""], strict=False)
    renames = []
    for source, target in pairs:
        if source != target:
            renames.append((source, target))
        if source.rpartition("/")[2] != target.rpartition("/")[2]:
            break
    return renames
