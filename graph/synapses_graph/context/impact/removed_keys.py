"""Find the attributes, members and keys that a diff removes and that are no symbols, by searching its lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from synapses_graph.index.fulltext.words import split_identifier
from synapses_graph.languages import is_code, module_stem
from synapses_graph.languages.facts import Definition
from synapses_graph.model import CALLABLE_KINDS
from synapses_graph.sources.changes import FileChange

_ATTRIBUTE_ASSIGNMENT = re.compile(
    r"""\s*(?:(?:self\.|this\.|\$this->|@)(\w+)\s*(?::[^=]+)?(?:\|\|)?=(?!=)|["'](\w+)["']\s*(?::|=>))"""
)
# This matches an assignment, a key or a definition, however it is laid out.
_ANY_DEFINITION = re.compile(r"""\b(\w+)["'\]?!]{0,2}[ \t]*(?::|(?:\|\|)?=(?!=))|\b(?:def|get|function) (\w+)""")
# Outside functions, this matches a key of a type or object, or what a Ruby macro such as `has_many :lines` defines.
_MEMBER_DECLARATION = re.compile(r"\s*(?:(?:readonly )?([A-Za-z]\w*)\??:\s|\w+ :(\w+))")
_ENUM_MEMBER = re.compile(r"\s*([A-Za-z]\w*)\s*(?:[,=]|$)")
_SETTING_KEY = re.compile(r"""\s*(?:(?:- )?["']?([A-Za-z][\w.-]+)["']?\s*[:=]|<\w+ (?:key|name)="([\w.-]+)" value=)""")


def keys_removed_by_diff(change: FileChange, old_definitions: Sequence[Definition]) -> set[tuple[str, str]]:
    """Return each removed key paired with each of its owners: the module, and the definition that held it."""
    module = module_stem(change.path).rpartition("/")[2]
    if not is_code(change.path):
        return {(key, module) for key in _deleted_config_keys(change)}
    members = _removed_members(change, old_definitions) if change.removed_lines else ()
    return {(key, name) for key, owner in members for name in (owner, module) if name}


def _deleted_config_keys(change: FileChange) -> set[str]:
    """Return the keys that are gone, or less frequent if they have several words, as `name` is in every entry."""
    lines = change.old_text.split("\n")
    keys = {
        _captured_name(match) for number in change.removed_lines if (match := _SETTING_KEY.match(lines[number - 1]))
    }
    if not keys:
        return keys
    before, after = (Counter(re.findall(r"[\w.-]+", text)) for text in (change.old_text, change.new_text))
    return {key for key in keys if not after[key] or (after[key] < before[key] and len(split_identifier(key)) > 1)}


def _removed_members(change: FileChange, definitions: Sequence[Definition]) -> Iterator[tuple[str, str]]:
    lines = change.old_text.split("\n")
    parents = {line: d for d in definitions[1:] for line in range(d.start_line, d.end_line + 1)}
    still_set = set(map(_captured_name, _ANY_DEFINITION.finditer(change.new_text)))
    still_there = set(re.findall(r"\w+", change.new_text))
    for number in change.removed_lines:
        line, parent = lines[number - 1], parents.get(number)
        is_in_function = parent is not None and parent.kind in CALLABLE_KINDS
        names = parent.qualified_name.split(".") if parent else []
        owner = "".join(names[-2:-1] if is_in_function else names[-1:])
        if match := _ATTRIBUTE_ASSIGNMENT.match(line):
            if _captured_name(match) not in still_set:  # A line that only reads it does not keep it.
                yield _captured_name(match), owner
        elif parent and not is_in_function:
            match = (_ENUM_MEMBER if re.search(r"\benum\b", parent.signature) else _MEMBER_DECLARATION).match(line)
            if match and _captured_name(match) not in still_there:
                yield _captured_name(match), owner


def _captured_name(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]
