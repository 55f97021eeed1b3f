"""Extract a file's facts together with what the frameworks need. The index and diffs both use this."""

from msgspec import msgpack

from synapses_graph.frameworks import TEMPLATES, models_for
from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.language import Language
from synapses_graph.languages.reading import extract_or_skip
from synapses_graph.wiring.models import published_call_key


def extract_with_wiring(language: Language, path: str, text: str, wrappers: str) -> FileFacts | str:
    """Return the facts, or the reason why the file is skipped."""
    calls = models_for(language.family, wrappers).call_filter if language.term_reader else None
    facts = extract_or_skip(language, path, text, calls)
    if not isinstance(facts, str) and facts.terms:
        names = [name for framework in models_for(language.family).frameworks for name in framework.published_calls]
        facts.lookup_entries += [(published_call_key(name), path) for name in names if name in text]
    if not isinstance(facts, str) and language.may_hold_markup:
        scanners = filter(None, (framework.scan_template for framework in models_for(TEMPLATES).frameworks))
        rows = [row for scan in scanners for row in scan(path, text)]
        facts.body.markup_rows = msgpack.encode(rows) if rows else b""
    return facts
