"""The keys that a project's rows have on a server, where no path of one machine can name a repository."""

import re
from contextlib import suppress
from pathlib import Path

from synapses.files.text_file import write_whole
from synapses.state.backend import Namespace
from synapses.state.former_locations import own_state_folder, submodule_paths
from synapses.state.location import FIRST_COMMIT, GIT_FOLDER, Location, Repository, enclosing_location
from synapses.state.paths import joined
from synapses_graph.errors import SynapsesError
from synapses_graph.private import PRIVATE_FOLDER
from synapses_graph.sources.git import is_shallow, try_git

# `state.project` may hold a `/`, but no control character.
_AFTER_A_GIVEN_KEY = "\x1f"


def namespaces_of(location: Location, given_key: str, folder_of_key: str) -> list[Namespace]:
    """The first is the given key, or else the first commit of the outermost repository, which all its clones share.

    The others hold what was stored while a submodule, or a folder that is a repository now, had another key.
    """
    found = [Namespace(given_key, folder_of_key, _AFTER_A_GIVEN_KEY)] if given_key else []
    if found and folder_of_key == location.project:
        return found
    for repository in reversed(location.repositories):
        found += [Namespace(first, repository.prefix)] if (first := _first_commit(repository)) else []
    if (around := enclosing_location(location)) and (first := _kept(around.folder)):
        found.append(Namespace(joined(first, around.project)))
    if not found:
        raise SynapsesError("state.url needs state.project here, as there is no first commit to know the project by")
    for path in submodule_paths(location):
        if (folder := own_state_folder(location.on_disk(path))) and (first := _kept(folder)):
            found.append(Namespace(first, path))
    return [each for place, each in enumerate(found) if all(each.name != other.name for other in found[:place])]


def _first_commit(repository: Repository) -> str:
    """It is kept, as finding it reads the whole log."""
    folder = repository.common_dir / GIT_FOLDER
    if (first := _kept(folder)) or is_shallow(repository.top):
        return first
    found = try_git(repository.top, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    if found:
        with suppress(OSError, SynapsesError):
            folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
            write_whole(folder / FIRST_COMMIT, found.strip(), is_private=True)
    return (found or b"").decode().strip()


def _kept(folder: Path) -> str:
    with suppress(OSError, ValueError):
        if re.fullmatch(r"[0-9a-f]{40,64}", first := (folder / FIRST_COMMIT).read_text(encoding="ascii")):
            return first
    return ""
