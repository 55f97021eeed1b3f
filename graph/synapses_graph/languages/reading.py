"""Extract a file's facts, or say why it is skipped. The index and diffs both use this, so that they agree."""

import re

from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.language import Language
from synapses_graph.languages.terms import CallFilter
from synapses_graph.languages.tree_limits import NotSourceError
from synapses_graph.model import MAX_SYMBOLS_PER_FILE
from synapses_graph.sources.text import why_not_source

MERGE_CONFLICT = "merge conflict markers"
_CONFLICT_MARKER = re.compile(r"(?m)^(?:<{7}(?= |$)|={7}$|>{7}(?= |$))")


def extract_or_skip(language: Language, path: str, text: str, calls: CallFilter | None) -> FileFacts | str:
    if reason := why_not_source(text) or language.why_not_indexed(path, text):
        return reason
    try:
        facts = language.extract(path, text, calls)
    except NotSourceError as error:
        return str(error)
    except Exception as error:  # One odd file must not cost the user the whole index.
        return f"could not be parsed ({type(error).__name__}: {error})"
    if len(facts.definitions) > MAX_SYMBOLS_PER_FILE:
        return f"more than {MAX_SYMBOLS_PER_FILE:,} definitions"
    if line := _first_conflict_line(text):
        facts.problem = f"{MERGE_CONFLICT} at line {line}"
    return facts


def _first_conflict_line(text: str) -> int | None:
    markers = list(_CONFLICT_MARKER.finditer(text)) if "<<<<<<<" in text else []
    start = "".join(marker[0][0] for marker in markers).find("<=>")
    return text.count("\n", 0, markers[start].start()) + 1 if start >= 0 else None
