"""Format an episode as a line of text with its content quoted below, and as JSON."""

from synapses.knowledge.episodes.anchors import AnchorResolver
from synapses.output.lists import ListItem
from synapses.output.user_text import join_names, quotation
from synapses.state.records import Episode
from synapses_graph.text import one_line


def describe_episode(episode: Episode, resolver: AnchorResolver, max_chars: int) -> ListItem:
    resolved = [resolver.resolve(anchor) for anchor in episode.anchors]
    stale = [f"{code.id} {code.stale_reason}" for code in resolved if code.stale_reason]
    facts = [episode.kind, one_line(episode.saved_at[:10]), f"tags {join_names(episode.tags)}" if episode.tags else ""]
    text = f"{episode.id} ({', '.join(filter(None, facts))})"
    if current := [code.id for code in resolved if not code.stale_reason]:
        text += f" about {join_names(current)}"
    text += f"; STALE, as {join_names(stale)}" if stale else ""
    text += quotation(episode.content, max_chars)
    text += quotation(f"Outcome: {episode.outcome}", max_chars // 2) if episode.outcome else ""
    names = [(code.id, bool(anchor.qualified_name)) for code, anchor in zip(resolved, episode.anchors, strict=True)]
    return text, {
        "id": episode.id,
        "content": episode.content,
        "kind": episode.kind,
        "outcome": episode.outcome,
        "tags": list(episode.tags),
        "symbols": [name for name, is_symbol in names if is_symbol],
        "files": [name for name, is_symbol in names if not is_symbol],
        "stale": bool(stale),
        "stale_reason": "; ".join(stale) or None,
        "agent": episode.agent,
        "saved_at": episode.saved_at,
    }
