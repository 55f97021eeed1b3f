"""An episode in a line with its words quoted below, and as JSON."""

from synapses.knowledge.episodes.anchors import Anchors
from synapses.output.lists import Item
from synapses.output.user_text import quotation, some
from synapses.state.records import Episode
from synapses_graph.text import one_line


def described(episode: Episode, anchors: Anchors, limit: int) -> Item:
    places = [anchors.find(anchor) for anchor in episode.anchors]
    faults = [f"{place.id} {place.fault}" for place in places if place.fault]
    facts = [episode.kind, one_line(episode.saved_at[:10]), *([f"tags {some(episode.tags)}"] if episode.tags else [])]
    text = f"{episode.id} ({', '.join(filter(None, facts))})"
    if current := [place.id for place in places if not place.fault]:
        text += f" about {some(current)}"
    text += f"; STALE, as {some(faults)}" if faults else ""
    text += quotation(episode.content, limit) + quotation(episode.outcome and f"Outcome: {episode.outcome}", limit // 2)
    in_files = [(place.id, bool(anchor.qualified_name)) for place, anchor in zip(places, episode.anchors, strict=True)]
    return text, {
        "id": episode.id,
        "content": episode.content,
        "kind": episode.kind,
        "outcome": episode.outcome,
        "tags": list(episode.tags),
        "symbols": [name for name, is_symbol in in_files if is_symbol],
        "files": [name for name, is_symbol in in_files if not is_symbol],
        "stale": bool(faults),
        "stale_reason": "; ".join(faults) or None,
        "agent": episode.agent,
        "saved_at": episode.saved_at,
    }
