"""Claim code, release it, and list who holds what."""

from collections.abc import Sequence

from synapses.output.lists import Item, sections
from synapses.output.user_text import checked, some
from synapses.services import Paths, Services, split_list
from synapses.state.records import Claim, Task
from synapses.team import agents
from synapses.team.board import Board
from synapses.team.coupling import Links
from synapses.team.ledger import DEFAULT_TTL, check_limits, due_for_renewal, ledger_of
from synapses.team.naming import Naming
from synapses.team.policy import Dispute
from synapses.team.targets import contains, written
from synapses.team.wording import claim_item, conflict_item, coupling_item
from synapses_graph.context.reply import Reply, counted
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.graph import Graph
from synapses_graph.text import as_name

_MAX_PURPOSE_CHARS = 1_000
HEADINGS = {
    "conflicts": "Conflicts",
    "coupled": "Coupled: one edge from another's claim, so agree on what they share",
    "advice": "Advice",
}


class Claims:
    def __init__(self, services: Services) -> None:
        self._services = services

    def claim(
        self, targets: Paths, *, agent: str, purpose: str = "", ttl: int = DEFAULT_TTL, budget: int | None = None
    ) -> Reply:
        """Take all the targets, or none. A refusal is no exception: read `data["granted"]`."""
        check_limits(ttl, budget)
        agent, purpose = agents.required(agent), checked("purpose", purpose, _MAX_PURPOSE_CHARS)
        if not split_list(targets):
            raise SynapsesError("name what to claim: files, folders, globs or symbols")
        store = self._services.store()

        def attempt(graph: Graph, _: object) -> Reply:  # It may be run again, as claiming twice is claiming once.
            naming, links = Naming(graph, self._services.root), Links(graph)
            wanted = naming.targets(split_list(targets))
            with ledger_of(store, agent) as ledger:
                granted, conflicts = ledger.grant(wanted, purpose, ttl)
                board = ledger.board()
            if conflicts and board.leases:  # The tasks' priorities bear on the advice.
                board = Board(board.now, board.live, store.all(Task, status="open"))
            dispute = Dispute(board, links, agent, wanted)
            items = {
                "conflicts": [conflict_item(board, conflict) for conflict in conflicts],
                "coupled": [coupling_item(board, c) for c in links.couplings(wanted, board.of_others(agent))],
                "advice": dispute.items(dispute.rulings()),
            }
            head = "Refused, and nothing was claimed."
            if any("glob" in (own.kind, claim.target.kind) for own, claim in conflicts):
                head += " A glob overlaps wherever a matching file could be made, so a narrower one may not."
            if granted:
                head = f"Granted to {as_name(agent)}: {some(list(map(written, wanted)))}."
                head += f" It lapses after {ttl} s with no call in that name."
            data = {"granted": bool(granted), "agent": agent, "claims": [claim_item(board, c)[1] for c in granted]}
            return sections(head, items, HEADINGS, budget, data, naming.warnings)

        return self._services.open_index()[1].read(attempt)

    def release(self, targets: Paths = (), *, agent: str) -> Reply:
        """Give up the claims at or under some targets. With none, give up all, and any task in hand."""
        agent, store = agents.required(agent), self._services.store()
        if targets and not split_list(targets):
            raise SynapsesError("the target is empty: name one, or give none to release all")
        board = Board.of(store)
        own = board.held_by(agent)
        if not own:
            holders = list(dict.fromkeys(as_name(claim.agent) for claim in board.live))
            raise SynapsesError(
                f"{quoted(agent)} holds no claim, or it has lapsed"
                + f"; the holders are {some(holders)}" * bool(holders)
            )
        ids = {claim.id for name in split_list(targets) for claim in self._meant(name, own)}
        with ledger_of(store, agent) as ledger:
            board = ledger.board()
            released = [claim for claim in board.held_by(agent) if claim.id in ids or not ids]
            ledger.release(released)
        head = f"Released {some([written(claim.target) for claim in released]) or 'nothing, as it had lapsed'}."
        return Reply(head + "\n", {"released": [claim_item(board, claim)[1] for claim in released]})

    def _meant(self, name: str, own: Sequence[Claim]) -> Sequence[Claim]:
        """By its text first, as the holder may have renamed or removed the code."""

        def inside(graph: Graph, _: object) -> Sequence[Claim]:
            target = Naming(graph, self._services.root).target(name)
            with self._services.store().reading() as state:
                renamed = state.renamed(target)
            return [claim for claim in own if contains(target, claim.target) or contains(renamed, claim.target)]

        symbols: Sequence[Claim] = [claim for claim in own if _is_called(claim, name)]
        if found := symbols or self._services.open_index()[1].read(inside):
            return found
        held = some([written(claim.target) for claim in own], 6)
        raise SynapsesError(f"{quoted(own[0].agent)} holds no claim at or under {quoted(name)}, but holds {held}")

    def list(self, *, agent: str = "", budget: int | None = None) -> Reply:
        """List the live claims on code, oldest first: all, or one agent's."""
        board = Board.of(self._services.store())
        chosen = [claim for claim in board.on_code if not agent.strip() or agents.is_same(claim.agent, agent.strip())]
        items: Sequence[Item] = [claim_item(board, claim, with_place=True) for claim in chosen]
        return sections(f"{counted(len(items), 'claim')}.", {"claims": items}, {}, budget, {})

    def renew(self, agent: str) -> None:
        """Count as the agent's activity, which starts the time of each of its live claims again."""
        agent, store = agents.required(agent), self._services.store()
        if due_for_renewal(Board.of(store), agent):
            with ledger_of(store, agent):
                pass


def _is_called(claim: Claim, name: str) -> bool:
    is_its_symbol = name == written(claim.target) or f".{claim.target.name}".endswith(f".{name}")
    return name == claim.task or (claim.target.kind == "symbol" and is_its_symbol)
