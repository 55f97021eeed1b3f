"""Count what a packet leaves out, each with a call that gets it."""

import json
import math
from collections import Counter
from collections.abc import Iterator

from synapses_graph.context.draft import CHANGED, HITS, RELATED, Draft
from synapses_graph.context.render import markdown
from synapses_graph.context.render.budget import SUBJECT_SHARE, Selection
from synapses_graph.context.reply import MAX_BUDGET, tokens_in
from synapses_graph.model import Json, Symbol

_CUT_SOURCE = "cut_source"
_OUT_OF_SCOPE = "out_of_scope"
_NOUNS = {
    HITS: "matches",
    RELATED: "related symbols",
    CHANGED: "changed symbols",
    "chain": "steps",
    "adrs": "ADRs",
    _CUT_SOURCE: "shown in part",
}
_TOKENS_PER_LISTED_ENTITY = 70


def omissions(draft: Draft, selection: Selection, budget: int) -> list[Json]:
    counts = _omitted(draft, selection, budget)
    return [{"what": what, "count": count, "call": call} for what, count, call in counts if count]


def _omitted(draft: Draft, selection: Selection, budget: int) -> Iterator[tuple[str, int, str]]:
    def show(symbol: Symbol, tokens: float) -> str:
        rounded = min(math.ceil(tokens / 1000) * 1000, MAX_BUDGET)
        entity = json.dumps(symbol.id, ensure_ascii=False)
        return f'get_context(mode="context", entity={entity}, token_budget={rounded})'

    accounted = set(selection.entities)
    for (section, symbol), keys in draft.found.items():
        missing = keys - accounted
        accounted |= missing
        if section == "possible_callers":  # There can be thousands, and a search takes a scope.
            yield section, len(missing), f'search(query={json.dumps(symbol.name + "(")}, mode="exact", limit=500)'
        else:
            around = sum(len(others) for (_, about), others in draft.found.items() if about == symbol)
            yield section, len(missing), show(symbol, max(around * _TOKENS_PER_LISTED_ENTITY + 4000, 2 * budget))

    others = draft.overflow + Counter(c.section for key, c in draft.candidates.items() if key not in accounted)
    others += Counter(note.section for note in selection.waiting_notes())
    for section, count in sorted(others.items()):
        yield section, count, f"this call with token_budget={min(budget * 3, MAX_BUDGET)}"
    yield _OUT_OF_SCOPE, len(draft.out_of_scope), "this call without a scope"

    cut = [c for key, c in draft.candidates.items() if 0 < len(selection.entities.get(key) or ()) < c.symbol.line_count]
    if cut:
        symbol = cut[0].symbol
        whole = selection.text_of(cut[0], list(symbol.line_numbers))
        call = show(symbol, tokens_in(whole) / SUBJECT_SHARE * 1.1 + 200)
        yield _CUT_SOURCE, len(cut), call + (", and likewise" if len(cut) > 1 else "")


def footer(omitted: list[Json], *, with_calls: bool) -> str:
    """Under a very small budget, the calls would take the room of the answer."""
    by_call: dict[str, Counter[str]] = {}
    for entry in omitted:
        noun = _NOUNS.get(entry["what"]) or entry["what"].replace("_", " ")
        by_call.setdefault(entry["call"] if with_calls else "raise token_budget", Counter())[noun] += entry["count"]
    lines = [
        f"- {', '.join(f'{noun}: {n:,}' for noun, n in counts.items())} -> {call}\n" for call, counts in by_call.items()
    ]
    return markdown.heading("omitted") + "".join(lines) if lines else ""
