"""Find the attributes, members and keys that a diff takes away. They are no symbols, so they are read off its lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from synapses_graph.index.fulltext.words import parts_of
from synapses_graph.languages import is_code, module_stem
from synapses_graph.languages.facts import Definition
from synapses_graph.model import CALLABLE_KINDS
from synapses_graph.sources.changes import FileChange

_ATTRIBUTE = re.compile(
    r"""\s*(?:(?:self\.|this\.|\$this->|@)(\w+)\s*(?::[^=]+)?(?:\|\|)?=(?!=)|["'](\w+)["']\s*(?::|=>))"""
)
# An assignment, a key or a definition, however it is laid out.
_STILL_SET = re.compile(r"""\b(\w+)["'\]?!]{0,2}[ \t]*(?::|(?:\|\|)?=(?!=))|\b(?:def|get|function) (\w+)""")
# Outside functions: a key of a type or an object, and what a Ruby macro such as `has_many :lines` defines.
_MEMBER = re.compile(r"\s*(?:(?:readonly )?([A-Za-z]\w*)\??:\s|\w+ :(\w+))")
_ENUM_MEMBER = re.compile(r"\s*([A-Za-z]\w*)\s*(?:[,=]|$)")
_SETTING = re.compile(
    r"""\s*(?:(?:- |export |ENV )?["']?([A-Za-z][\w.-]+)["']?\s*[:=]|<\w+ (?:key|name)="([\w.-]+)" value=)"""
)


def lost_keys(change: FileChange, old_definitions: Sequence[Definition]) -> set[tuple[str, str]]:
    """Return each with its owners: the module, and the definition that held it."""
    module, lines = module_stem(change.path).rpartition("/")[2], change.old_text.split("\n")
    if not is_code(change.path):
        return {(key, module) for key in _lost_settings(change, lines)}
    members = _lost_members(change, lines, old_definitions)
    return {(key, each) for key, owner in members for each in (owner, module) if each}


def _lost_settings(change: FileChange, lines: list[str]) -> set[str]:
    """Another section may have the same key. One of a single word, such as `name`, comes and goes with each entry."""
    keys = {_name_in(found) for number in change.removed if (found := _SETTING.match(lines[number - 1]))}
    if not keys:
        return keys
    before, after = (Counter(re.findall(r"[\w.-]+", text)) for text in (change.old_text, change.new_text))
    return {key for key in keys if not after[key] or (after[key] < before[key] and len(parts_of(key)) > 1)}


def _lost_members(change: FileChange, lines: list[str], definitions: Sequence[Definition]) -> Iterator[tuple[str, str]]:
    if not change.removed:
        return
    holders = {line: each for each in definitions[1:] for line in range(each.start_line, each.end_line + 1)}
    still_set = set(map(_name_in, _STILL_SET.finditer(change.new_text)))
    still_there = set(re.findall(r"\w+", change.new_text))
    for number in change.removed:
        line, holder = lines[number - 1], holders.get(number)
        is_in_function = holder is not None and holder.kind in CALLABLE_KINDS
        names = holder.qualified_name.split(".") if holder else []
        owner = "".join(names[-2:-1] if is_in_function else names[-1:])
        if found := _ATTRIBUTE.match(line):
            if _name_in(found) not in still_set:  # A line that only reads it does not keep it.
                yield _name_in(found), owner
        elif holder and not is_in_function:
            found = (_ENUM_MEMBER if re.search(r"\benum\b", holder.signature) else _MEMBER).match(line)
            if found and _name_in(found) not in still_there:
                yield _name_in(found), owner


def _name_in(found: re.Match[str]) -> str:
    return found[found.lastindex or 0]
