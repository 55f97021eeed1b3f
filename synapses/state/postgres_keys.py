"""Choose the keys of a project's rows on a server, where a path on one machine cannot identify a repository."""

import re
from contextlib import suppress
from pathlib import Path

from synapses.files.text_file import write_atomically
from synapses.state.backend import KeyNamespace
from synapses.state.former_locations import all_submodule_paths, standalone_state_folder
from synapses.state.location import (
    FIRST_COMMIT_FILE,
    GIT_SUBDIR,
    GitCheckout,
    StateLocation,
    state_location_in_outer_repo,
)
from synapses.state.paths import join_paths
from synapses_graph.errors import SynapsesError
from synapses_graph.private import PRIVATE_FOLDER
from synapses_graph.sources.git import is_shallow, try_git

# `state.project` may hold a `/`, but no control character.
_SUBPROJECT_KEY_SEPARATOR = "\x1f"


def project_key_namespaces(location: StateLocation, configured_key: str, folder_of_key: str) -> list[KeyNamespace]:
    """Return first the configured key, or else the outermost repository's first commit, which all its clones share."""
    spaces = [KeyNamespace(configured_key, folder_of_key, _SUBPROJECT_KEY_SEPARATOR)] if configured_key else []
    if spaces and folder_of_key == location.project_path:
        return spaces
    # Later namespaces hold what was stored while a submodule, or a folder that became a repository, had another key.
    for repository in reversed(location.repositories):
        spaces += [KeyNamespace(first, repository.subpath)] if (first := _first_commit_hash(repository)) else []
    if (outer := state_location_in_outer_repo(location)) and (first := _cached_first_commit(outer.folder)):
        spaces.append(KeyNamespace(join_paths(first, outer.project_path)))
    if not spaces:
        raise SynapsesError("state.url needs state.project here, as there is no first commit to know the project by")
    for path in all_submodule_paths(location):
        if (folder := standalone_state_folder(location.disk_path(path))) and (first := _cached_first_commit(folder)):
            spaces.append(KeyNamespace(first, path))
    keys = [space.root_project_key for space in spaces]
    return [spaces[keys.index(key)] for key in dict.fromkeys(keys)]


def _first_commit_hash(repository: GitCheckout) -> str:
    """The hash is cached in a file, as finding it reads the whole log."""
    folder = repository.common_dir / GIT_SUBDIR
    if (first := _cached_first_commit(folder)) or is_shallow(repository.top):
        return first
    output = try_git(repository.top, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    if output:
        with suppress(OSError, SynapsesError):
            folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
            write_atomically(folder / FIRST_COMMIT_FILE, output.strip(), is_private=True)
    return (output or b"").decode().strip()


def _cached_first_commit(folder: Path) -> str:
    with suppress(OSError, ValueError):
        if re.fullmatch(r"[0-9a-f]{40,64}", first := (folder / FIRST_COMMIT_FILE).read_text(encoding="ascii")):
            return first
    return ""
