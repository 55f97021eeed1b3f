"""Find a project that was moved after the hook was installed for its folder. Each branch has its own answer."""

import time
from pathlib import Path

from synapses.config.roots import SETTINGS_FILE
from synapses.state.location import locate
from synapses.state.moves import Moves
from synapses.state.paths import joined
from synapses_graph.sources.changes import renames_in, sides_of
from synapses_graph.sources.git import git, in_repository, records
from synapses_graph.sources.submodules import STAGED


def present_folder(folder: Path) -> Path:
    """Return where git has the project that was in a folder. That is the same folder unless its settings have left."""
    if (folder / SETTINGS_FILE).exists():
        return folder
    nearest = next(above for above in (folder, *folder.parents) if above.is_dir())
    if not in_repository(nearest):
        return folder
    top = locate(nearest).repositories[0].top
    if not git(top, "ls-files", "--", f":(glob)**/{SETTINGS_FILE}", staged=True):
        return folder
    settings = (folder / SETTINGS_FILE).relative_to(top).as_posix()
    # `git commit --all` stages in a file of its own, which the log of renames does not read.
    if staged := renames_in(top, sides_of(top, STAGED)).get(settings):
        return (top / staged).parent if Path(staged).name == SETTINGS_FILE else folder
    changes = ("--no-renames", "--diff-filter=AD", "--", f":(literal){settings}")
    times = records(git(top, "log", "-z", "--all", "-1", "--no-show-signature", "--format=%ct", *changes))
    location = locate(top)
    moves, old = Moves(location, int(times[0] if times else time.time())), joined(location.project, settings)
    # The settings may have moved without their folder, or have been rewritten in the commit that moved it.
    file, parent = moves.by_git(old), moves.by_git(old.rpartition("/")[0])
    files = [location.on_disk(path) for path in (file, parent and joined(parent, SETTINGS_FILE)) if path]
    return next((each.parent for each in files if each.name == SETTINGS_FILE and each.exists()), folder)
