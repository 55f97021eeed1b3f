"""What the frameworks with keys in settings files share: their definitions, and the classes that are bound to them."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from synapses_graph.frameworks.settings._documents import ITEM, Entry
from synapses_graph.model import CLASS_KINDS, Confidence, SymbolKind
from synapses_graph.wiring.rows import Role
from synapses_graph.wiring.settings import ScannedFile

BASE_RANK, PROFILE_RANK, FALLBACK_RANK = 1, 2, 10
_is_options_class = re.compile(r"(?:Properties|Props|Options|Settings|Config|Configuration)$").search
_SIMPLE_TYPES = frozenset(("String", "Integer", "Long", "Boolean", "Double", "Duration", "TimeSpan", "Uri", "URI"))


def add_definitions(
    file: ScannedFile,
    entries: Iterable[Entry],
    namespace: str,
    separator: str,
    fold: Callable[[str], str],
    **details: Any,
) -> None:
    """Define each key and section. An alias with `$` is a key as a variable of the environment spells it."""
    for entry in entries:
        name = re.sub(r"\[\d+\].*", "", separator.join(entry.path))
        if ITEM not in entry.path and re.fullmatch(r"\w[\w.:/-]*", name) and "::" not in name:
            parts = name.upper().split(separator)
            joined = ["__".join(parts)] if separator == ":" else ["_".join(parts), "__".join(parts)]
            spellings = {f"${text.replace('-', dash)}" for text in joined for dash in ("", "_")}
            extent = {"name": name, "end_line": entry.end_line, "aliases": tuple(sorted(spellings))}
            file.add_on_line(entry.line, namespace, fold(name), Role.DEFINES, **extent, **details)


def type_binding(file: ScannedFile, name: str) -> str:
    return f"{file.family} type {name.rpartition('.')[2]}"


def add_fields_of_options(file: ScannedFile, separator: str, fold: Callable[[str], str], bound: set[str]) -> None:
    """Note the fields of each class that may be bound to a section, which a field of that type does too.

    `bound` has the classes that this file binds. Another file may bind one that is named like a class of options.
    """
    definitions, prefix = file.definitions, f"{file.path} "
    local = {d.name for d in definitions if d.kind in CLASS_KINDS and definitions[d.parent].kind in CLASS_KINDS}
    has_options = bool(bound) or any(d.kind in CLASS_KINDS and _is_options_class(d.name) for d in definitions)

    def binding(name: str) -> str:
        return prefix + name if name in local and name not in bound else type_binding(file, name)

    for ordinal, field in enumerate(definitions) if has_options else ():
        owner = definitions[field.parent]
        is_field = field.kind is SymbolKind.VARIABLE and owner.kind is SymbolKind.CLASS
        if is_field and not re.search(r"\b(?:static|const)\b", field.signature):
            via, key = binding(owner.name), fold(field.name)
            file.add_on_line(field.name_line, "", key, Role.READS, via=via, owner=ordinal, confidence=Confidence.LIKELY)
            typed = re.search(rf"([A-Z]\w*)\?? {re.escape(field.name)}\b|: ([A-Z]\w*)", field.signature)
            if typed and (name := typed[1] or typed[2]) not in _SIMPLE_TYPES:
                file.bind(binding(name), "", key + separator, via=via)
