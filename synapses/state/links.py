"""The parts of a record that name a file or folder, and how they read from another project's folder."""

from collections.abc import Callable, Sequence
from typing import Final

from msgspec.structs import replace

from synapses.state.paths import globs_inside, is_inside, joined, relative, split_glob
from synapses.state.records import AdrDraft, Anchor, Claim, Episode, Record, Target, Task
from synapses.state.rows import R

Link = Anchor | Target | str  # The last is a draft's path, pattern or symbol id.

_FIELDS: Final[dict[type[Record], str]] = {Episode: "anchors", Task: "targets", AdrDraft: "linked_files"}
LINKED: Final = (*_FIELDS, Claim)


def links_of(record: Record) -> tuple[Link, ...]:
    if isinstance(record, Claim):
        return () if record.target.kind == "task" else (record.target,)
    return tuple(getattr(record, _FIELDS[type(record)])) if type(record) in _FIELDS else ()


def with_links(record: R, links: Sequence[Link]) -> R:
    if tuple(links) == links_of(record):
        return record
    if isinstance(record, Claim):
        return replace(record, target=links[0])
    return replace(record, **{_FIELDS[type(record)]: tuple(dict.fromkeys(links))})


def path_of(link: Link) -> str:
    """For a glob, it is the folder before the first wildcard."""
    return _split(link)[0]


def has_own_fingerprint(link: Link) -> bool:
    """An episode's file or symbol is found by its content, in the index."""
    return isinstance(link, Anchor) and bool(link.digest)


def seen_from(folder: str, link: Link, path: str, home: str) -> list[Link]:
    """Return what the link takes in of a folder, with paths from there.

    `path` is where its file or folder is, and `home` the folder that the link was written from.
    """
    glob = _split(link)[1]
    if (inner := relative(path, folder)) is not None:
        return [_rewritten(link, joined(inner, glob), lambda id: relative(joined(home, id), folder))]
    if not is_inside(folder, path):
        return []
    return [_rewritten(link, each, lambda _: None) for each in globs_inside(joined(path, glob) or "**", folder)]


def _split(link: Link) -> tuple[str, str]:
    if isinstance(link, str):
        pattern = link.partition("::")[0]
        is_at_any_depth = pattern.startswith("*") and not pattern.startswith("**") and "/" not in pattern
        return split_glob(f"**/{pattern}" if is_at_any_depth else pattern)
    return split_glob(link.path) if isinstance(link, Target) and link.kind == "glob" else (link.path, "")


def _rewritten(link: Link, path: str, rewrite_id: Callable[[str], str | None]) -> Link:
    if isinstance(link, str):
        return (path or "**") + "".join(link.partition("::")[1:])
    if isinstance(link, Target):
        is_all = path in ("", "**") and path != link.path
        return Target("folder", "") if is_all else replace(link, path=path)
    lookalikes = tuple(filter(None, map(rewrite_id, link.lookalikes)))
    return replace(link, path="" if path == "**" else path, lookalikes=lookalikes)
