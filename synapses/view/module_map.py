"""Build the diagram of the project's parts and their dependencies, with cycles, rule violations and claims."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

import networkx

from synapses.knowledge.rules.dependencies import FileDependencies
from synapses.state.records import Claim, ClaimTarget
from synapses.team.board import TeamBoard
from synapses.team.formatting import claim_item
from synapses.team.targets import overlaps
from synapses.view.diagram import BoxPair, make_box, make_diagram, order_boxes
from synapses_graph.context.map_parts import FilesByMapPart, divide_into_parts
from synapses_graph.context.project_map import map_parts_json
from synapses_graph.context.reply import count_noun
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json
from synapses_graph.sources.selection import PathPredicate

T = TypeVar("T")
BoxPairs = set[BoxPair]
BoxUses = dict[BoxPair, list[str]]
BoxIndexAndFolder = tuple[int, str]  # A folder is identified by its part's index and its path.

_MAX_MAP_BOXES = 36  # One screen holds about this many boxes.
_MAIN_ARROWS_PER_PART, _MAX_MAIN_CYCLE_ARROWS = 2, 8
_MAX_EXAMPLES_PER_ARROW = 5


def module_map(graph: Graph, in_scope: PathPredicate | None, violations: Sequence[Json], board: TeamBoard) -> Json:
    parts = dict(sorted(divide_into_parts(graph, _MAX_MAP_BOXES, in_scope, keeps_folders=True).items()))
    modules = map_parts_json(graph, parts)
    part_of = {file.path: number for number, files in enumerate(parts.values()) for file in files}
    tests = {number for number, module in enumerate(modules) if module["is_test"]}
    uses, in_cycles = _uses_by_box(graph, parts, part_of, tests)
    order = order_boxes(len(parts), {pair: len(steps) for pair, steps in uses.items()})
    broken = [_violation_with_boxes(violation, part_of) for violation in violations if violation["path"] in part_of]
    claims = [claim_item(board, claim)[1] | {"parts": _boxes_under_claim(claim, parts)} for claim in board.code_claims]
    claims = [claim for claim in claims if claim["parts"] or in_scope is None]
    common_folder = posixpath.commonpath([posixpath.dirname(path.rstrip("/*")) for path in parts] or [""])
    boxes = [_module_box(module, common_folder) for module in modules]
    arrows = _map_arrows(uses, order, in_cycles, tests, {(v["source"], v["into"]) for v in broken})
    cycles = sorted(sorted(group) for group in _cyclic_groups(in_cycles))
    return make_diagram(boxes, arrows, order) | {"cycles": cycles, "violations": broken, "claims": claims}


def _module_box(module: Json, common_folder: str) -> Json:
    size = count_noun(module["files"], "file") if module["files"] > 1 else count_noun(module["lines"], "line")
    folder, _, name = module["path"].removeprefix(f"{common_folder}/").rstrip("/*").rpartition("/")
    ending = module["path"][len(module["path"].rstrip("/*")) :]
    return make_box(name + ending, f"{folder}/" if folder else size, **module)


def _uses_by_box(
    graph: Graph, parts: FilesByMapPart, part_of: dict[str, int], tests: set[int]
) -> tuple[BoxUses, BoxPairs]:
    """Return the file dependencies between each pair of parts, as rules see them, and the pairs that are in a cycle.

    Cycles are found among single folders, because merging folders into a part could make a cycle that the code lacks.
    """
    dependencies, uses = FileDependencies(graph), defaultdict[BoxPair, list[str]](list)
    folder_of = {path: (part, path if path in parts else posixpath.dirname(path)) for path, part in part_of.items()}
    users = [file for files in parts.values() for file in files if not file.is_test or part_of[file.path] in tests]
    links = set[tuple[BoxIndexAndFolder, BoxIndexAndFolder]]()
    for file, used in dependencies.edges_from([file.file_id for file in users]).items():
        source = folder_of[dependencies.paths[file]]
        for other, edges in used.items():
            links.add((source, target := folder_of.get(dependencies.paths[other], source)))
            if target[0] != source[0]:
                steps = uses[source[0], target[0]]
                steps.append(str(dependencies.to_step(edges[0])) if len(steps) < _MAX_EXAMPLES_PER_ARROW else "")
    cycle_of = {folder: number for number, group in enumerate(_cyclic_groups(links)) for folder in group}
    in_cycles = {(a[0], b[0]) for a, b in links if a[0] != b[0] and cycle_of.get(a, -1) == cycle_of.get(b)}
    return dict(sorted(uses.items())), in_cycles


def _cyclic_groups(links: set[tuple[T, T]]) -> list[set[T]]:
    return [group for group in networkx.strongly_connected_components(networkx.DiGraph(links)) if len(group) > 1]


def _map_arrows(uses: BoxUses, order: list[int], cyclic: BoxPairs, tests: set[int], broken: BoxPairs) -> list[Json]:
    """Build all arrows. By default the page draws only violations, and the heaviest of each part and of the cycles."""
    rank, heaviest = {part: place for place, part in enumerate(order)}, sorted(uses, key=lambda pair: -len(uses[pair]))
    closing = [pair for pair in heaviest if pair in cyclic and rank[pair[0]] > rank[pair[1]]]
    main = _pick_main_arrows([(source, target) for source, target in heaviest if rank[source] < rank[target]], tests)
    return [
        {
            "source": pair[0],
            "target": pair[1],
            "kind": "violation" if pair in broken else "cycle" if pair in closing else "use",
            "closes_cycle": pair in closing,
            "weight": len(steps),
            "examples": steps[:_MAX_EXAMPLES_PER_ARROW],
            "shapes": pair in main,
            "is_main": pair in main or pair in broken or pair in closing[:_MAX_MAIN_CYCLE_ARROWS],
        }
        for pair, steps in uses.items()
    ]


def _pick_main_arrows(heaviest: list[BoxPair], tests: set[int]) -> BoxPairs:
    """Pick each part's heaviest pairs. Transitive ones are dropped, or every part would point at the utilities."""
    chosen: networkx.DiGraph[int] = networkx.DiGraph()
    for part in {part for pair in heaviest for part in pair}:
        users = sorted((pair for pair in heaviest if pair[1] == part), key=lambda pair: pair[0] in tests)
        chosen.add_edges_from([pair for pair in heaviest if pair[0] == part][:_MAIN_ARROWS_PER_PART] + users[:1])
    return set(networkx.transitive_reduction(chosen).edges)


def _violation_with_boxes(violation: Json, part_of: dict[str, int]) -> Json:
    used = violation["chain"][0]["target"].partition("::")[0]
    return violation | {"source": part_of[violation["path"]], "into": part_of.get(used)}


def _boxes_under_claim(claim: Claim, parts: FilesByMapPart) -> list[int]:
    targets = [[ClaimTarget("file", file.path) for file in files] for files in parts.values()]
    return [number for number, files in enumerate(targets) if any(overlaps(claim.target, file) for file in files)]
