"""Claim code, release it, and list which agent holds what."""

from collections.abc import Sequence

from synapses.output.lists import ListItem, sectioned_reply
from synapses.output.user_text import join_names, validate_text
from synapses.services import Paths, Services
from synapses.state.records import Claim, TeamTask
from synapses.team import agents
from synapses.team.board import TeamBoard
from synapses.team.board_writer import DEFAULT_TTL_SECS, claims_to_renew, open_board_writer, validate_ttl_and_budget
from synapses.team.coupling import CouplingFinder
from synapses.team.formatting import claim_item, conflict_item, coupling_item
from synapses.team.policy import ClaimDispute
from synapses.team.target_resolver import TargetResolver
from synapses.team.targets import format_target, format_targets, target_covers
from synapses_graph.context.reply import Reply, count_noun, split_list
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.graph import Graph
from synapses_graph.text import quote_unless_plain

_MAX_PURPOSE_CHARS = 1_000
CLAIM_HEADINGS = {
    "conflicts": "Conflicts",
    "coupled": "Coupled: one edge from another's claim, so agree on what they share",
    "advice": "Advice",
}


class Claims:
    def __init__(self, services: Services) -> None:
        self._services = services

    def claim(
        self, targets: Paths, *, agent: str, purpose: str = "", ttl: int = DEFAULT_TTL_SECS, budget: int | None = None
    ) -> Reply:
        """Claim all the targets or none. A refusal raises no error: read `data["granted"]`."""
        validate_ttl_and_budget(ttl, budget)
        agent, purpose = agents.require_agent_name(agent), validate_text("purpose", purpose, _MAX_PURPOSE_CHARS)
        if not split_list(targets):
            raise SynapsesError("name what to claim: files, folders, globs or symbols")
        settings, index = self._services.open_index()
        store = self._services.store(settings)

        def try_claim(graph: Graph, _: object) -> Reply:  # The index may retry this, which is harmless.
            resolver, finder = TargetResolver(graph, self._services.root), CouplingFinder(graph)
            requested = resolver.resolve_all(split_list(targets))
            with open_board_writer(store, agent) as writer:
                granted, conflicts = writer.grant(requested, purpose, ttl)
                board = writer.board()
            if conflicts and board.leases_by_task:  # The advice depends on the priorities of the tasks.
                board = TeamBoard(board.now, board.live_claims, store.all(TeamTask, status="open"))
            dispute = ClaimDispute(board, finder, agent, requested)
            couplings = finder.couplings(requested, board.others_code_claims(agent))
            items = {
                "conflicts": [conflict_item(board, conflict) for conflict in conflicts],
                "coupled": [coupling_item(board, coupling) for coupling in couplings],
                "advice": dispute.advice_items(dispute.rulings()),
            }
            head = "Refused, and nothing was claimed."
            if any("glob" in (target.kind, claim.target.kind) for target, claim in conflicts):
                head += " A glob overlaps wherever a matching file could be made, so a narrower one may not."
            if granted:
                head = f"Granted to {quote_unless_plain(agent)}: {format_targets(requested)}."
                head += f" It lapses after {ttl} s with no call in that name."
            data = {"granted": bool(granted), "agent": agent, "claims": [claim_item(board, c)[1] for c in granted]}
            return sectioned_reply(head, items, CLAIM_HEADINGS, budget, data, resolver.warnings)

        return index.read(try_claim)

    def release(self, targets: Paths = (), *, agent: str) -> Reply:
        """Release the claims at or under some targets. With no targets, release every claim and task of the agent."""
        agent, store = agents.require_agent_name(agent), self._services.store()
        if targets and not split_list(targets):
            raise SynapsesError("the target is empty: name one, or give none to release all")
        board = TeamBoard.load(store)
        held = board.claims_held_by(agent)
        if not held:
            holders = list(dict.fromkeys(quote_unless_plain(claim.agent) for claim in board.live_claims))
            hint = f"; the holders are {join_names(holders)}" if holders else ""
            raise SynapsesError(f"{quoted(agent)} holds no claim, or it has lapsed{hint}")
        ids = {claim.id for name in split_list(targets) for claim in self._claims_matching(name, held)}
        with open_board_writer(store, agent) as writer:
            board = writer.board()
            released = [claim for claim in board.claims_held_by(agent) if claim.id in ids or not ids]
            writer.release(released)
        head = f"Released {format_targets(claim.target for claim in released) or 'nothing, as it had lapsed'}."
        return Reply(head + "\n", {"released": [claim_item(board, claim)[1] for claim in released]})

    def _claims_matching(self, name: str, claims: Sequence[Claim]) -> Sequence[Claim]:
        """Match by the name as written first, as the agent may have renamed or removed the code since."""

        def claims_under_target(graph: Graph, _: object) -> Sequence[Claim]:
            target = TargetResolver(graph, self._services.root).resolve(name)
            with self._services.store().reading() as state:
                names = target, state.with_current_name(target)
            return [claim for claim in claims if any(target_covers(outer, claim.target) for outer in names)]

        by_name: Sequence[Claim] = [claim for claim in claims if _claim_has_name(claim, name)]
        if matches := by_name or self._services.open_index()[1].read(claims_under_target):
            return matches
        held = format_targets([claim.target for claim in claims], 6)
        raise SynapsesError(f"{quoted(claims[0].agent)} holds no claim at or under {quoted(name)}, but holds {held}")

    def list(self, *, agent: str = "", budget: int | None = None) -> Reply:
        """List the live claims on code, oldest first: all, or one agent's."""
        board = TeamBoard.load(self._services.store())
        claims = [c for c in board.code_claims if not agent.strip() or agents.is_same_name(c.agent, agent.strip())]
        items: Sequence[ListItem] = [claim_item(board, claim, with_worktree=True) for claim in claims]
        return sectioned_reply(f"{count_noun(len(items), 'claim')}.", {"claims": items}, {}, budget, {})

    def renew(self, agent: str) -> None:
        """Record activity by the agent, which restarts the time to live of each of its live claims."""
        agent, store = agents.require_agent_name(agent), self._services.store()
        if claims_to_renew(TeamBoard.load(store), agent):
            with open_board_writer(store, agent):
                pass


def _claim_has_name(claim: Claim, name: str) -> bool:
    is_its_symbol = name == format_target(claim.target) or f".{claim.target.symbol_name}".endswith(f".{name}")
    return name == claim.task or (claim.target.kind == "symbol" and is_its_symbol)
