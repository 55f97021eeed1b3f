"""Count what a packet leaves out, each with a call that gets it."""

import math
from collections import Counter
from collections.abc import Iterator

from synapses_graph import hints
from synapses_graph.context.draft import CHANGED_SECTION, HITS_SECTION, RELATED_SECTION, PacketDraft
from synapses_graph.context.render import markdown
from synapses_graph.context.render.budget import SUBJECT_BUDGET_SHARE, BudgetSelection
from synapses_graph.context.reply import MAX_BUDGET, tokens_in
from synapses_graph.hints import Hint
from synapses_graph.model import Json

_PARTLY_SHOWN_LABEL = "cut_source"
_OUT_OF_SCOPE_LABEL = "out_of_scope"
_SECTION_NOUNS = {
    HITS_SECTION: "matches",
    RELATED_SECTION: "related symbols",
    CHANGED_SECTION: "changed symbols",
    "chain": "steps",
    "adrs": "ADRs",
    _PARTLY_SHOWN_LABEL: "shown in part",
}
_TOKENS_PER_LISTED_ENTITY = 70


def list_omissions(draft: PacketDraft, selection: BudgetSelection, budget: int) -> list[Json]:
    counts = _count_omitted(draft, selection, budget)
    return [hint.to_omission(what, count) for what, count, hint in counts if count]


def _count_omitted(draft: PacketDraft, selection: BudgetSelection, budget: int) -> Iterator[tuple[str, int, Hint]]:
    def show_call(name: str, tokens: float) -> Hint:
        return hints.show_symbol(name, min(math.ceil(tokens / 1000) * 1000, MAX_BUDGET))

    accounted = set(selection.shown_lines)
    for (section, symbol), keys in draft.neighbours_found.items():
        missing = keys - accounted
        accounted |= missing
        if section == "possible_callers":  # There can be thousands of these, and a search can be scoped.
            yield section, len(missing), hints.search_for_text(f"{symbol.name}(", 500)
        else:
            around = sum(len(others) for (_, about), others in draft.neighbours_found.items() if about == symbol)
            yield (
                section,
                len(missing),
                show_call(symbol.id, max(around * _TOKENS_PER_LISTED_ENTITY + 4000, 2 * budget)),
            )

    others = draft.overflow_counts + Counter(c.section for key, c in draft.candidates.items() if key not in accounted)
    others += Counter(note.section for note in selection.unplaced_notes())
    for section, count in sorted(others.items()):
        yield section, count, hints.with_budget(min(budget * 3, MAX_BUDGET))
    yield _OUT_OF_SCOPE_LABEL, len(draft.out_of_scope_keys), hints.WITHOUT_SCOPE

    cut = [c for c in draft.candidates.values() if 0 < selection.count_shown_lines(c) < len(c.wanted_lines)]
    if cut:
        symbol, wanted = cut[0].symbol, cut[0].wanted_lines
        whole = selection.format_entity(cut[0], wanted)
        name = f"{symbol.path}:{wanted[0]}-{wanted[-1]}" if cut[0].requested_lines else symbol.id
        call = show_call(name, tokens_in(whole) / SUBJECT_BUDGET_SHARE * 1.1 + 200)
        yield _PARTLY_SHOWN_LABEL, len(cut), call.followed_by(", and likewise" if len(cut) > 1 else "")


def omissions_footer(omitted: list[Json], *, with_calls: bool) -> str:
    """Format the omissions. The calls can be left out, as under a very small budget they would crowd out the answer."""
    by_call: dict[str, Counter[str]] = {}
    first_calls: dict[str, str] = {}
    kinds = Counter(entry["what"] for entry in omitted if entry["call"].startswith("get_context"))
    for entry in omitted:
        noun = _SECTION_NOUNS.get(entry["what"]) or entry["what"].replace("_", " ")
        call = str(Hint(entry["call"], entry["command"])) if with_calls else f"raise {hints.BUDGET_ARGUMENT}"
        if with_calls and kinds[entry["what"]] > 1 and entry["call"].startswith("get_context"):
            call = first_calls.setdefault(entry["what"], f"{call}, and likewise")  # One example serves all the focus.
        by_call.setdefault(call, Counter())[noun] += entry["count"]
    lines = [f"- {', '.join(f'{noun}: {n:,}' for noun, n in by_call[call].items())} -> {call}\n" for call in by_call]
    return markdown.section_heading("omitted") + "".join(lines) if lines else ""
