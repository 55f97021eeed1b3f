"""List further candidates by name alone, so that a caller who sees the right one can ask for its source."""

import heapq
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from synapses_graph.context.draft import PacketDraft
from synapses_graph.context.reply import utf8_size
from synapses_graph.hints import Hint
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol, SymbolKind, symbol_key

_SHARE_BESIDE_SECTIONS = 0.175  # This is of the budget that the intent does not give to its sections.
_MIN_BYTES, _MAX_BYTES = 120, 5000
_MAX_WHOLE_PATH_CHARS = 28
_HEADING = Hint(
    '\n## More candidates (mode="context" prints any, as FILE::NAME)\n',
    "\n## More candidates (`synapses show FILE::NAME ...` shows any)\n",
)
_HEADING_BYTES = max(map(utf8_size, _HEADING))


class MoreList:
    def __init__(self, graph: Graph, draft: PacketDraft, allowed: int) -> None:
        self._graph = graph
        self._hits = draft.further_hits
        self._short_paths: dict[str, str] = {}
        self._parts = [self._parts_of(hit.symbol) for hit in self._hits]
        share = min(int(allowed * (1 - draft.section_share) * _SHARE_BESIDE_SECTIONS), _MAX_BYTES)
        self._max_bytes = share if share >= _MIN_BYTES else 0
        self.reserved_bytes = utf8_size(self.format(self.choose(self._max_bytes, draft.candidates)))

    def choose(self, room: int, listed: Collection[int]) -> list[Symbol]:
        """Return the hits that are likeliest for their bytes, best first. A path or a class is paid for only once."""
        listed_paths = {symbol.path for symbol in self._graph.symbols(listed)}
        by_path = defaultdict[str, list[int]](list)
        for rank, hit in enumerate(self._hits):
            if hit.symbol.key not in listed and (hit.symbol.parent_key or hit.symbol.path not in listed_paths):
                by_path[hit.symbol.path].append(rank)
        paid: set[str] = set()

        def entry(rank: int) -> tuple[float, int, int]:
            cost = sum([size for part, size in self._parts[rank] if part not in paid])
            return -self._hits[rank].odds / (cost or 1), rank, cost

        queue = sorted(entry(rank) for ranks in by_path.values() for rank in ranks)
        chosen, room = set[int](), min(room, self._max_bytes) - _HEADING_BYTES
        while queue:
            rank = heapq.heappop(queue)[1]
            if rank in chosen or (cost := entry(rank)[2]) > room:
                continue
            room -= cost
            chosen.add(rank)
            newly_paid = [part for part, _ in self._parts[rank] if part not in paid]
            paid.update(newly_paid)
            for other in by_path[self._hits[rank].symbol.path] if len(newly_paid) > 1 else ():
                heapq.heappush(queue, entry(other))
        return [self._hits[rank].symbol for rank in sorted(chosen)]

    def format(self, symbols: Sequence[Symbol]) -> str:
        files: dict[str, dict[str, dict[str, None]]] = {}
        for symbol in symbols:
            owner, name = _owner_and_name(symbol)
            files.setdefault(self._short_path(symbol), {}).setdefault(owner, {})[name] = None
        lines = (f"- {path}: {_format_names(owners)}".removesuffix(": ") for path, owners in files.items())
        return str(_HEADING) + "".join(f"{line}\n" for line in lines) if files else ""

    def _parts_of(self, symbol: Symbol) -> list[tuple[str, int]]:
        """Return the file, the class and the name, each as a key that includes those before it, and with its bytes."""
        owner, name = _owner_and_name(symbol)
        parts = (f"- {self._short_path(symbol)}\n", f"{owner}.{{}}" if owner else "", f"{name}, ")
        return [("\0".join(parts[: end + 1]), utf8_size(part)) for end, part in enumerate(parts)]

    def _short_path(self, symbol: Symbol) -> str:
        """Cut a long path to the shortest end that no other file has."""
        if len(symbol.path) <= _MAX_WHOLE_PATH_CHARS:
            return symbol.path
        if symbol.path not in self._short_paths:
            parts, file_key = symbol.path.split("/"), symbol_key(symbol.file_id)
            namesakes = (s for s in self._graph.symbols_named(parts[-1]) if s.kind is SymbolKind.FILE)
            others = [f"/{file.path}" for file in namesakes if file.key != file_key]
            ends = ("/" + "/".join(parts[start:]) for start in range(len(parts) - 1, 0, -1))
            unique = next((end for end in ends if not any(other.endswith(end) for other in others)), None)
            self._short_paths[symbol.path] = f"...{unique}" if unique else symbol.path
        return self._short_paths[symbol.path]


def _owner_and_name(symbol: Symbol) -> tuple[str, str]:
    """A file needs no name beside its path, and a member needs no class if the file is named after that."""
    if symbol.kind is SymbolKind.FILE:
        return "", ""
    if re.search("[,{}]", symbol.qualified_name):  # A test's title must not read as several names.
        return "", f"`{symbol.qualified_name}`"
    if not symbol.qualified_name.endswith(f".{symbol.name}"):
        return "", symbol.qualified_name
    owner = symbol.qualified_name.removesuffix(f".{symbol.name}")
    stem = re.sub(r"[\W_]", "", symbol.path.rpartition("/")[2].rpartition(".")[0]).lower()
    return "" if owner.lower() == stem else owner, symbol.name


def _format_names(names_by_owner: Mapping[str, Collection[str]]) -> str:
    """Write the members of one class as `Cart.{total, add}`."""
    groups = []
    for owner, names in names_by_owner.items():
        listed = ", ".join(filter(None, names))
        groups.append(listed if not owner else f"{owner}.{listed}" if len(names) == 1 else f"{owner}.{{{listed}}}")
    return ", ".join(filter(None, groups))
