"""Find a project that was moved after the hook was installed for its folder. Each branch has its own answer."""

import time
from pathlib import Path

from synapses.config.roots import SETTINGS_FILE
from synapses.state.location import locate_state
from synapses.state.moves import MoveTracker
from synapses.state.paths import join_paths
from synapses_graph.sources.changes import renames_in, resolve_diff_sides
from synapses_graph.sources.git import git, in_repository, split_records
from synapses_graph.sources.submodules import STAGED


def find_moved_project(folder: Path) -> Path:
    """Return where git has the project that was in a folder. That is the same folder while it has the settings file."""
    if (folder / SETTINGS_FILE).exists():
        return folder
    nearest = next(path for path in (folder, *folder.parents) if path.is_dir())
    if not in_repository(nearest):
        return folder
    top = locate_state(nearest).repositories[0].top
    if not git(top, "ls-files", "--", f":(glob)**/{SETTINGS_FILE}", staged=True):
        return folder
    settings = (folder / SETTINGS_FILE).relative_to(top).as_posix()
    # `git commit --all` stages in a temporary index file, which `RenameLog` does not read.
    if staged := renames_in(top, resolve_diff_sides(top, STAGED)).get(settings):
        return (top / staged).parent if Path(staged).name == SETTINGS_FILE else folder
    changes = ("--no-renames", "--diff-filter=AD", "--", f":(literal){settings}")
    times = split_records(git(top, "log", "-z", "--all", "-1", "--no-show-signature", "--format=%ct", *changes))
    location = locate_state(top)
    moves = MoveTracker(location, int(times[0] if times else time.time()))
    old = join_paths(location.project_path, settings)
    # The settings may have moved without their folder, or have been rewritten in the commit that moved it.
    file, parent = moves.follow_git_renames(old), moves.follow_git_renames(old.rpartition("/")[0])
    files = [location.disk_path(path) for path in (file, parent and join_paths(parent, SETTINGS_FILE)) if path]
    return next((path.parent for path in files if path.name == SETTINGS_FILE and path.exists()), folder)
