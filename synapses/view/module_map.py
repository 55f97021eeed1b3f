"""The project's parts and their dependencies, with the cycles among them, the broken rules and the claims."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence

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

Pair = tuple[int, int]

_PARTS = 36  # About what one screen holds.
_MAIN_PER_PART, _MAIN_CYCLES = 2, 8
_EXAMPLES = 5


def module_map(graph: Graph, in_scope: Callable[[str], bool] | None, violations: Sequence[Json], board: Board) -> Json:
    parts = dict(sorted(parts_of(graph, _PARTS, in_scope).items()))
    modules = describe(graph, parts)
    part_of = {file.path: number for number, files in enumerate(parts.values()) for file in files}
    uses = _uses(graph, parts, part_of)
    weights = {pair: len(steps) for pair, steps in uses.items()}
    order, tangles = users_first(len(parts), weights), _tangles(weights)
    broken = [_placed(violation, part_of) for violation in violations if violation["path"] in part_of]
    claims = [claim_item(board, claim)[1] | {"parts": _claimed(claim, parts)} for claim in board.on_code]
    claims = [claim for claim in claims if claim["parts"] or in_scope is None]
    shared = posixpath.commonpath([posixpath.dirname(path.rstrip("/*")) for path in parts] or [""])
    boxes = [_box(module, shared) for module in modules]
    tests = {number for number, module in enumerate(modules) if module["is_test"]}
    arrows = _arrows(uses, order, tangles, tests, {(each["source"], each["into"]) for each in broken})
    return picture(boxes, arrows, order) | {"cycles": tangles, "violations": broken, "claims": claims}


def _box(module: Json, shared: str) -> Json:
    size = counted(module["files"], "file") if module["files"] > 1 else counted(module["lines"], "line")
    folder, _, name = module["path"].removeprefix(f"{shared}/").rstrip("/*").rpartition("/")
    ending = module["path"][len(module["path"].rstrip("/*")) :]
    return box(name + ending, f"{folder}/" if folder else size, **module)


def _uses(graph: Graph, parts: Parts, part_of: dict[str, int]) -> dict[Pair, list[str]]:
    """Return a line for each pair of files, by the same edges that rules are checked on."""
    dependencies, uses = Dependencies(graph), defaultdict[Pair, list[str]](list)
    for file, used in dependencies.of([file.file_id for files in parts.values() for file in files]).items():
        source = part_of[dependencies.paths[file]]
        for other, edges in used.items():
            if (target := part_of.get(dependencies.paths[other], source)) != source:
                is_shown = len(uses[source, target]) < _EXAMPLES
                uses[source, target].append(str(dependencies.step(edges[0])) if is_shown else "")
    return dict(sorted(uses.items()))


def _tangles(weights: dict[Pair, int]) -> list[list[int]]:
    """Return each largest group of parts that all lead to one another."""
    return sorted(
        sorted(group)
        for group in networkx.strongly_connected_components(networkx.DiGraph(list(weights)))
        if len(group) > 1
    )


def _arrows(
    uses: dict[Pair, list[str]], order: list[int], tangles: list[list[int]], tests: set[int], broken: set[Pair]
) -> list[Json]:
    """At rest only the main ones are drawn: each part's heaviest, and the heaviest of those that close a cycle."""
    rank, heaviest = {part: place for place, part in enumerate(order)}, sorted(uses, key=lambda pair: -len(uses[pair]))
    in_cycles = [pair for pair in heaviest if any(set(pair) <= set(tangle) for tangle in tangles)]
    closing = [(source, target) for source, target in in_cycles if rank[source] > rank[target]]
    main = _main([pair for pair in heaviest if pair not in closing], tests)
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
