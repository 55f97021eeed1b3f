"""Read and rewrite path references, which are the parts of a record that name a file or folder."""

from collections.abc import Callable, Sequence
from typing import Final

from msgspec.structs import replace

from synapses.state.paths import is_inside, join_paths, rebase_glob, relative_to, split_glob
from synapses.state.records import AdrDraft, Claim, ClaimTarget, Episode, EpisodeAnchor, StateRecord, TeamTask
from synapses.state.rows import R

PathRef = EpisodeAnchor | ClaimTarget | str  # A string is a path, pattern or symbol id in an ADR draft.

_PATH_REF_FIELDS: Final[dict[type[StateRecord], str]] = {
    Episode: "anchors",
    TeamTask: "targets",
    AdrDraft: "linked_files",
}
TYPES_WITH_PATHS: Final = (*_PATH_REF_FIELDS, Claim)


def get_path_refs(record: StateRecord) -> tuple[PathRef, ...]:
    if isinstance(record, Claim):
        return () if record.target.kind == "task" else (record.target,)
    return tuple(getattr(record, _PATH_REF_FIELDS[type(record)])) if type(record) in _PATH_REF_FIELDS else ()


def with_path_refs(record: R, refs: Sequence[PathRef]) -> R:
    if tuple(refs) == get_path_refs(record):
        return record
    if isinstance(record, Claim):
        return replace(record, target=refs[0])
    return replace(record, **{_PATH_REF_FIELDS[type(record)]: tuple(dict.fromkeys(refs))})


def ref_base_path(ref: PathRef) -> str:
    """Return the path that a reference names. For a glob, that is the folder before the first wildcard."""
    return _split_base_and_glob(ref)[0]


def rebase_ref(folder: str, ref: PathRef, path: str, written_from: str) -> list[PathRef]:
    """Return references to the part of `ref` that is inside a folder, with paths relative to that folder.

    `path` is where the referenced file or folder is, and `written_from` is the folder that `ref` is relative to.
    """
    glob = _split_base_and_glob(ref)[1]
    if (inner := relative_to(path, folder)) is not None:
        new_path = join_paths(inner, glob)
        return [_repoint_ref(ref, new_path, lambda id: relative_to(join_paths(written_from, id), folder))]
    if not is_inside(folder, path):
        return []
    return [_repoint_ref(ref, part, lambda _: None) for part in rebase_glob(join_paths(path, glob) or "**", folder)]


def _split_base_and_glob(ref: PathRef) -> tuple[str, str]:
    if isinstance(ref, str):
        pattern = ref.partition("::")[0]
        is_at_any_depth = pattern.startswith("*") and not pattern.startswith("**") and "/" not in pattern
        return split_glob(f"**/{pattern}" if is_at_any_depth else pattern)
    return split_glob(ref.path) if isinstance(ref, ClaimTarget) and ref.kind == "glob" else (ref.path, "")


def _repoint_ref(ref: PathRef, path: str, rewrite_id: Callable[[str], str | None]) -> PathRef:
    if isinstance(ref, str):
        return (path or "**") + "".join(ref.partition("::")[1:])
    if isinstance(ref, ClaimTarget):
        is_all = path in ("", "**") and path != ref.path
        return ClaimTarget("folder", "") if is_all else replace(ref, path=path)
    lookalikes = tuple(filter(None, map(rewrite_id, ref.lookalikes)))
    return replace(ref, path="" if path == "**" else path, lookalikes=lookalikes)
