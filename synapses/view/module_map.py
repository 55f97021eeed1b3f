"""The project's parts and their dependencies, with the cycles among them, the broken rules and the claims."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

import networkx

from synapses.knowledge.rules.dependencies import Dependencies
from synapses.state.records import Claim, Target
from synapses.team.board import Board
from synapses.team.targets import overlaps
from synapses.team.wording import claim_item
from synapses.view.boxes import box, picture
from synapses.view.layout import users_first
from synapses_graph.context.overview import describe
from synapses_graph.context.parts import Parts, parts_of
from synapses_graph.context.reply import counted
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json

T = TypeVar("T")
Pair = tuple[int, int]
Uses = dict[Pair, list[str]]
Unit = tuple[int, str]  # A part, and one of its folders.

_PARTS = 36  # About what one screen holds.
_MAIN_PER_PART, _MAIN_CYCLES = 2, 8
_EXAMPLES = 5


def module_map(graph: Graph, in_scope: Callable[[str], bool] | None, violations: Sequence[Json], board: Board) -> Json:
    parts = dict(sorted(parts_of(graph, _PARTS, in_scope, keeps_folders=True).items()))
    modules = describe(graph, parts)
    part_of = {file.path: number for number, files in enumerate(parts.values()) for file in files}
    tests = {number for number, module in enumerate(modules) if module["is_test"]}
    uses, in_cycles = _uses(graph, parts, part_of, tests)
    order = users_first(len(parts), {pair: len(steps) for pair, steps in uses.items()})
    broken = [_placed(violation, part_of) for violation in violations if violation["path"] in part_of]
    claims = [claim_item(board, claim)[1] | {"parts": _claimed(claim, parts)} for claim in board.on_code]
    claims = [claim for claim in claims if claim["parts"] or in_scope is None]
    shared = posixpath.commonpath([posixpath.dirname(path.rstrip("/*")) for path in parts] or [""])
    boxes = [_box(module, shared) for module in modules]
    arrows = _arrows(uses, order, in_cycles, tests, {(each["source"], each["into"]) for each in broken})
    cycles = sorted(sorted(group) for group in _tangles(in_cycles))
    return picture(boxes, arrows, order) | {"cycles": cycles, "violations": broken, "claims": claims}


def _box(module: Json, shared: str) -> Json:
    size = counted(module["files"], "file") if module["files"] > 1 else counted(module["lines"], "line")
    folder, _, name = module["path"].removeprefix(f"{shared}/").rstrip("/*").rpartition("/")
    ending = module["path"][len(module["path"].rstrip("/*")) :]
    return box(name + ending, f"{folder}/" if folder else size, **module)


def _uses(graph: Graph, parts: Parts, part_of: dict[str, int], tests: set[int]) -> tuple[Uses, set[Pair]]:
    """Return a line for each pair of files, by the same edges that rules are checked on, and the pairs in a cycle.

    Cycles are looked for among single folders, as lumping several into a part would make some that the code has not.
    """
    dependencies, uses = Dependencies(graph), defaultdict[Pair, list[str]](list)
    unit_of = {path: (part, path if path in parts else posixpath.dirname(path)) for path, part in part_of.items()}
    users = [file for files in parts.values() for file in files if not file.is_test or part_of[file.path] in tests]
    links = set[tuple[Unit, Unit]]()
    for file, used in dependencies.of([file.file_id for file in users]).items():
        source = unit_of[dependencies.paths[file]]
        for other, edges in used.items():
            links.add((source, target := unit_of.get(dependencies.paths[other], source)))
            if target[0] != source[0]:
                steps = uses[source[0], target[0]]
                steps.append(str(dependencies.step(edges[0])) if len(steps) < _EXAMPLES else "")
    tangle_of = {unit: number for number, group in enumerate(_tangles(links)) for unit in group}
    in_cycles = {(a[0], b[0]) for a, b in links if a[0] != b[0] and tangle_of.get(a, -1) == tangle_of.get(b)}
    return dict(sorted(uses.items())), in_cycles


def _tangles(links: set[tuple[T, T]]) -> list[set[T]]:
    """Return each largest group whose members all lead to one another."""
    return [group for group in networkx.strongly_connected_components(networkx.DiGraph(links)) if len(group) > 1]


def _arrows(uses: Uses, order: list[int], in_cycles: set[Pair], tests: set[int], broken: set[Pair]) -> list[Json]:
    """At rest only the main ones are drawn: each part's heaviest, and the heaviest of those that close a cycle."""
    rank, heaviest = {part: place for place, part in enumerate(order)}, sorted(uses, key=lambda pair: -len(uses[pair]))
    closing = [pair for pair in heaviest if pair in in_cycles and rank[pair[0]] > rank[pair[1]]]
    main = _main([(source, target) for source, target in heaviest if rank[source] < rank[target]], tests)
    return [
        {
            "source": pair[0],
            "target": pair[1],
            "kind": "violation" if pair in broken else "cycle" if pair in closing else "use",
            "closes_cycle": pair in closing,
            "weight": len(steps),
            "examples": steps[:_EXAMPLES],
            "shapes": pair in main,
            "is_main": pair in main or pair in broken or pair in closing[:_MAIN_CYCLES],
        }
        for pair, steps in uses.items()
    ]


def _main(heaviest: list[Pair], tests: set[int]) -> set[Pair]:
    """Those that a chain of others implies are left out, or every part would have one down to the utilities."""
    kept: networkx.DiGraph[int] = networkx.DiGraph()
    for part in {part for pair in heaviest for part in pair}:
        users = sorted((pair for pair in heaviest if pair[1] == part), key=lambda pair: pair[0] in tests)
        kept.add_edges_from([pair for pair in heaviest if pair[0] == part][:_MAIN_PER_PART] + users[:1])
    return set(networkx.transitive_reduction(kept).edges)


def _placed(violation: Json, part_of: dict[str, int]) -> Json:
    used = violation["chain"][0]["target"].partition("::")[0]
    return violation | {"source": part_of[violation["path"]], "into": part_of.get(used)}


def _claimed(claim: Claim, parts: Parts) -> list[int]:
    return [
        number
        for number, files in enumerate(parts.values())
        if any(overlaps(claim.target, Target("file", file.path)) for file in files)
    ]
