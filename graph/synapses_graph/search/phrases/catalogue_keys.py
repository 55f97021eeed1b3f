"""Lead from a line of a catalogue of texts, in any language, to its key and to the places that show it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol, SymbolKind
from synapses_graph.search.evidence import TaskEvidence
from synapses_graph.search.file_roles import FileRole
from synapses_graph.search.settings import users_of_setting
from synapses_graph.text import one_line

_DOUBLE_QUOTED, _SINGLE_QUOTED = r'(?:[^"\\]|\\.)++', r"(?:[^'\\]|\\.)++"
_KEY = re.compile(rf"""(?:"({_DOUBLE_QUOTED})"|'({_SINGLE_QUOTED})'|(?<![\w.-])([\w.-]++))\s*(?:=>|[:=])""")
_TOKEN = re.compile(rf"""{_KEY.pattern}|"{_DOUBLE_QUOTED}"?|(?<!\w)'{_SINGLE_QUOTED}'?|[{{}}\[\]]""")
_XML_ENTRY = re.compile(r"<(?:string|plurals|data|unit|trans-unit)\b")
_MAX_LINES_IN_XML_ENTRY = 12
_MAX_FILES_READ = 40
_MAX_KEY_CHARS = 80
# These name a form of one text, and not a text of their own.
_FORM = re.compile(r"(?:^|_)(?:zero|one|two|few|many|other|plural)$|^(?:defaultMessage|message|translation)$")


class CatalogueKey(NamedTuple):
    name: str
    setting: Symbol | None  # The key has a symbol if the index has read the base catalogue.


def key_at(graph: Graph, path: str, lines: list[str], column: int) -> CatalogueKey | None:
    """Return the key of the text at a column of the last of a file's first lines, or None if no text is there."""
    before = [*lines[:-1], lines[-1][:column]]
    parts = _xml_key(before) if path.endswith(("xml", "resx", "xlf", "xliff")) else _key_path(before, lines[-1])
    if not parts:
        return None
    stem = path.rpartition("/")[2].partition(".")[0]
    singular = [*parts[:-1], _FORM.sub("", parts[-1])]
    # Rails puts the language before the key, and Laravel leaves out the file's name.
    names = [".".join(filter(None, p)) for keys in (parts, singular) for p in (keys, keys[1:], [stem, *keys])]
    for name in filter(None, names):
        if settings := [s for s in graph.symbols_named(name) if s.kind is SymbolKind.SETTING and not s.is_test]:
            return CatalogueKey(name, max(settings, key=lambda s: (s.path == path, f"/{stem}." in s.path)))
    if path.endswith(".php"):
        return CatalogueKey(".".join([stem, *parts]), None)
    return CatalogueKey(".".join(parts[1:] if parts[0] == stem and len(parts) > 1 else parts), None)


def _xml_key(lines: list[str]) -> list[str]:
    entry = _XML_ENTRY.split("\n".join(lines[-_MAX_LINES_IN_XML_ENTRY:]))[-1]
    found = re.search(r'name="([^"]+)"', entry.partition(">")[0]) or re.search(r"<source>([^<]+)<", entry)
    return [found[1]] if found else []


def _key_path(lines: list[str], last_line: str) -> list[str]:
    """Read the keys that lead to the end of the lines: by brackets in the last line, and by indentation above it."""
    parts = _keys_in_line(lines[-1])
    if not parts and (key := _KEY.match(last_line.lstrip())):  # The key is itself the text, as with gettext.
        return [name] if " " in (name := key[key.lastindex or 0]) else []
    depth = len(last_line) - len(last_line.lstrip())
    for text in reversed(lines[:-1] if depth else ()):
        if (indent := len(text) - len(text.lstrip())) < depth and text.strip():
            parts[:0] = (
                _keys_in_line(text)
                if text.rstrip().endswith(("{", "[", "(", ":", "=", "|", ">", "-")) or not parts
                else []
            )
            if not (depth := indent):
                break
    return parts


def _keys_in_line(text: str) -> list[str]:
    """Return the keys that are still open at the end of a text."""
    keys = [""]
    for token in _TOKEN.finditer(text):
        if token.lastindex:
            # An unquoted word with a colon may be part of the text, as in `title: Error: no name`.
            keys[-1] = keys[-1] if keys[-1] and token[3] else token[token.lastindex]
        elif token[0] in "{[":
            keys.append("")
        elif token[0] in "}]" and len(keys) > 1:
            keys.pop()
    return list(filter(None, keys))


def users_of_key(e: TaskEvidence, key: CatalogueKey) -> list[tuple[Symbol, int, str]]:
    """Return each user with its line and the reason. A key that has no edges is sought as a string."""
    label = "a text of the task" if " " in key.name else one_line(key.name, _MAX_KEY_CHARS)
    if key.setting and (users := users_of_setting(e.graph, key.setting)):
        return [(e.document_symbol(user), line, f"shows {label}") for user, line in users]
    return [(e.document_symbol(user), line, f"likely shows {label}") for user, line in _lines_that_name(e, key.name)]


def _lines_that_name(e: TaskEvidence, name: str) -> Iterator[tuple[Symbol, int]]:
    graph, documents, terms = e.graph, e.documents, count_terms(name)
    could_use = e.has_role(FileRole.CODE, FileRole.TEMPLATE) & ~documents.is_test
    counts = Counter(documents.read_postings(graph, terms).restrict_to(could_use).document_ids.tolist())
    files = {int(documents.file_document[i]) for i, count in counts.items() if count == len(terms)}
    # Paraglide and typesafe-i18n make a function of each key.
    pattern = re.compile(rf"""["'`:]{re.escape(name)}["'`]|\b(?:m|LL)\.{re.escape(name)}\b""")
    for file in sorted(graph.symbols(documents.keys[list(files)].tolist()), key=lambda s: s.id)[:_MAX_FILES_READ]:
        lines = [n for n, text in enumerate(graph.lines(file.file_id), 1) if name in text and pattern.search(text)]
        yield from zip(graph.symbols_at(file.file_id, lines) if lines else (), lines, strict=True)
