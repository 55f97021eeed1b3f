"""Warn of a commit that changes code which is claimed from another worktree."""

import os
from pathlib import Path

from synapses.settings import Settings
from synapses.state.records import Target
from synapses.state.store import Store
from synapses.team import agents
from synapses.team.board import Board
from synapses.team.targets import contains
from synapses.team.wording import claim_item
from synapses_graph.context.impact.diff import touched_names
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.changes import STAGED, changes_in
from synapses_graph.sources.git import git_on_staged, records

_MOST_LISTED = 20


def claims_warning(root: Path, settings: Settings) -> str:
    try:
        store = Store(root, settings.state)
        board = Board.of(store)
        others = board.of_others(agents.optional(os.environ.get("SYNAPSES_AGENT", "")))
        claims = [claim for claim in others if (claim.host, claim.worktree) != store.checkout]
        changed = _staged(root, {claim.target.path for claim in claims if claim.target.name}) if claims else []
    except SynapsesError as error:
        return f"Warning: claims were not checked: {error}\n"
    met = [claim for claim in claims if any(contains(claim.target, target) for target in changed)]
    lines = [f"- {claim_item(board, claim, with_place=True)[0]}\n" for claim in met[:_MOST_LISTED]]
    lines += [f"- and {len(met) - _MOST_LISTED:,} more\n"] * (len(met) > _MOST_LISTED)
    return "Warning: this commit changes code that is claimed from another worktree.\n" * bool(met) + "".join(lines)


def _staged(root: Path, with_symbols: set[str]) -> list[Target]:
    """Return each staged file, and in some of them each symbol that changes."""
    listing = ("diff-index", "--cached", "-z", "--name-only", "--relative", "--no-renames", "HEAD", "--")
    paths = records(git_on_staged(root, *listing) or b"")
    changes = changes_in(root, STAGED, with_symbols.__contains__, lambda _: None) if with_symbols else []
    symbols = [Target("symbol", change.path, name) for change in changes for name in touched_names(change)]
    return [Target("file", path) for path in paths] + symbols
