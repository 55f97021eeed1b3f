"""The base locale's catalogue of texts, in which each key is a symbol with its text as the doc."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from synapses_graph.frameworks.settings._documents import ITEM, Entry, entries_of
from synapses_graph.languages.text.locales import is_base_locale, without_locale
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import TRANSLATION, ScannedFile

_MAX_TEXT_CHARS = 240
# A message may be a mapping, with its text under one of these.
_TEXT_FIELDS = ("other", "defaultMessage", "message", "translation", "string")
_OTHER_FIELDS = ("zero", "one", "two", "few", "many", "description", "placeholders", "hash", "id")
_PLURAL_SUFFIX = re.compile(r"_(?:ordinal_)?(?:zero|one|two|few|many|other|plural)$")


def _scan(file: ScannedFile) -> None:
    if file.family != "text" or not is_base_locale(file.path):
        return
    scope = without_locale(file.path)
    rank = 1 + (scope != file.path) + bool(re.search(r"(?i)en[-_]gb", file.path))
    # i18next names a file as `common:key`, and nestjs-i18n as `common.key`. A .resx is a class with the file's name.
    stem = scope.rpartition("/")[2].partition(".")[0]
    read_xml = _resources if file.name.endswith(".resx") else _units if ".xl" in file.name else None
    for entry in read_xml(file) if read_xml else _messages(entries_of(file)):
        name = ".".join(entry.path)
        # Where the key is the text, as with gettext, the code has the text already.
        if re.fullmatch(r"\w[\w.:/-]*", name) and "::" not in name and (name != entry.value or "." in name):
            keys = dict.fromkeys((name, _PLURAL_SUFFIX.sub("", name)))
            aliases = (*keys, *(f"{stem}{separator}{key}" for key in keys for separator in ":." if stem))
            text = " ".join((entry.value or "").split())[:_MAX_TEXT_CHARS]
            details = {"aliases": aliases[1:], "text": text, "scope": scope, "end_line": entry.end_line}
            file.add_on_line(entry.line, TRANSLATION, name, Role.DEFINES, rank=rank, **details)


def _messages(entries: list[Entry]) -> Iterator[Entry]:
    if entries and entries[0].path == ("en",):  # Rails puts the language first.
        entries = [replace(entry, path=entry.path[1:]) for entry in entries[1:]]
    children: dict[tuple[str, ...], list[Entry]] = {}
    for entry in entries:
        children.setdefault(entry.path[:-1], []).append(entry)
    items = children.get((ITEM,), [])
    for identifier, text in pairwise(items):  # This is go-i18n's first format.
        if identifier.path[-1] == "id" and identifier.value:
            yield replace(identifier, path=(identifier.value,), value=text.value)
    whole: set[tuple[str, ...]] = set()
    for entry in entries:
        if ITEM in entry.path or any(entry.path[:length] in whole for length in range(1, len(entry.path))):
            continue
        fields = {child.path[-1]: child.value for child in reversed(children.get(entry.path, ()))}
        if entry.value is not None or ITEM in fields:
            yield replace(entry, value=entry.value or fields.get(ITEM))
        elif fields.keys() <= {*_TEXT_FIELDS, *_OTHER_FIELDS} and _is_one_message(entry, fields):
            whole.add(entry.path)
            yield replace(entry, value=next(fields[name] for name in _TEXT_FIELDS if name in fields))


def _is_one_message(entry: Entry, fields: dict[str, str | None]) -> bool:
    """Deeper down, `message` and `description` are as likely to be keys of their own."""
    return "other" in fields or (len(entry.path) == 1 and not fields.keys().isdisjoint(_TEXT_FIELDS))


def _resources(file: ScannedFile) -> Iterator[Entry]:
    """The comment at the top of a .resx has examples, and a resource with a type is no text."""
    pattern = r'(?s)<!--.*?-->|<data name="([^"]+)"(?![^>]*type=)[^>]*>\s*<value>([^<]*)</value>'
    for found in file.find(pattern):
        if found[1]:
            yield Entry((found[1],), file.line_at(found.start()), file.line_at(found.end()), html.unescape(found[2]))


def _units(file: ScannedFile) -> Iterator[Entry]:
    """In XLIFF, a unit's key is its name, or else its source."""
    for unit in file.find(r"(?s)<!--.*?(?:-->|\Z)|<(?:trans-)?unit\b([^>]*+)>(.*?)(?:</(?:trans-)?unit>|\Z)"):
        found = re.finditer(r"(?s)<(source|target)\b[^<>]*+>(?:<!\[CDATA\[(.*?)(?:]]>|\Z)|([^<]*+))", unit[2] or "")
        texts = {text[1]: text[2] or html.unescape(text[3] or "") for text in found}
        if "source" in texts:
            name = re.search(r'\b(?:res)?name="([^"]+)"', unit[1])
            key, lines = name[1] if name else texts["source"], map(file.line_at, unit.span())
            yield Entry((key,), next(lines), next(lines), texts.get("target", texts["source"]))


FRAMEWORK = Framework(name="Catalogues of texts", scan_settings=_scan)
