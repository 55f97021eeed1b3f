"""Follow a setting's name through a project's own function, such as `envbool("DEBUG")`, or through a constant.

A function that passes its parameter to an accessor binds its own name. Any call with an upper-case string is noted
under the callee's name, and counts once that name is bound.
"""

import re
from typing import NamedTuple

from synapses_graph.frameworks.settings._environment import Rank
from synapses_graph.languages.facts import Definition
from synapses_graph.model import CALLABLE_KINDS, Confidence
from synapses_graph.wiring.settings import ScannedFile

# This matches a name that is passed on, alone or after a literal prefix.
PASSED_NAME = (
    r"""(?:["'](?P<prefix>\w+)["']\s*\+\s*|(?:[f$]["']|`)(?P<template>\w+)\$?\{|&)?"""
    r"""(?P<passed>[A-Za-z_][\w.:]*)(?:\.(?:upper|toUpperCase|as_ref|c_str)\(\))?(?:\}["'`])?\s*(?:as [\w .]+)?[,)\]]"""
)
_CALLEE = re.compile(r"(?:(\w+)(?:\(\))?\s*(?:\??\.|::|->)\s*)?(\w+)!?(?:(?:::)?<[^()]*>|\[[\w.*]+\])?$")
_OPENING = re.compile(r"\(\s*(?:([&*]?[\w.]+),\s*)?$")
_ends_argument = re.compile(r"\s*[,)]").match
_is_never_a_wrapper = re.compile(r"assert|expect|to[A-Z]|print|Equal|append$|startswith$|equals$|Error").match
# So many types have a method of this name that the receiver must be named like the wrapper's class or file too.
_is_common_method = re.compile(r"(?i)get|has|set|pop|read|load|fetch|find|lookup|value|str(?:ing)?|int|bool").fullmatch
_MAX_WRAPPER_DEPTH = 4


class WrittenCall(NamedTuple):
    receiver: str
    name: str
    position: int  # This is the position of the string among the arguments.


def callee_before(file: ScannedFile, offset: int) -> tuple[str, str]:
    """Return the receiver and the name that are written before a bracket."""
    written = file.before(offset, 60)
    found = _CALLEE.search(written, written.rfind(" ") + 1 if written[-1:] != ">" else 0)
    return (found[1] or "", found[2]) if found else ("", "")


def call_around(file: ScannedFile, string: re.Match[str]) -> WrittenCall | None:
    """Return the call that has a string as its first argument, or as its second if it has several words."""
    before = file.before(string.start(), 60)
    opening = _OPENING.match(before, max(before.rfind("("), 0)) if _ends_argument(file.text, string.end()) else None
    if opening is None or (opening[1] and "_" not in string[0]):
        return None
    receiver, name = callee_before(file, string.start() - len(opening[0]))
    return WrittenCall(receiver, name, 1 if opening[1] else 0) if name and not _is_never_a_wrapper(name) else None


def add_possible_wrapper_call(file: ScannedFile, offset: int, key: str, call: WrittenCall) -> None:
    file.add(offset, "", key, via=_function_binding(file, *call), rank=Rank.READ, confidence=Confidence.LIKELY)


def constant_binding(file: ScannedFile, name: str) -> str:
    return f"{file.family} constant {re.split('[.:]', name)[-1]}"


def _function_binding(file: ScannedFile, receiver: str, name: str, position: int) -> str:
    owner = receiver.lower().replace("_", "") if _is_common_method(name) else ""
    return f"{file.family} {owner}.{name} {position}"


def bind_passed_name(file: ScannedFile, found: re.Match[str], namespace: str, prefix: str = "", depth: int = 0) -> None:
    """Bind the function whose parameter `PASSED_NAME` has found, or else the constant."""
    function, passed = file.definition_at(found.start()), found["passed"]
    prefix += found["prefix"] or found["template"] or ""
    # A decorator reads its factory's parameter in a nested function.
    while (position := _position_of(passed, function)) is None and function.parent:
        function = file.definitions[function.parent]
    if position is None:
        if not passed.rpartition(".")[2].islower():
            file.bind(constant_binding(file, passed), namespace, prefix)
        return
    if function.is_constructor and function.parent:
        name, owners = file.definitions[function.parent].name, {""}
    else:
        stems = (file.name.partition(".")[0], file.folder.rstrip("/").rpartition("/")[2])
        name, owners = function.name, {function.qualified_name.rpartition(".")[0], *stems}
    bindings = sorted({_function_binding(file, owner, name, position) for owner in owners})
    are_new = [file.bind(binding, namespace, prefix) for binding in bindings]
    if any(are_new) and depth < _MAX_WRAPPER_DEPTH and not _is_common_method(name):
        skipped = r"[^,()]+,\s*" * position
        for call in file.find(rf"{re.escape(name)}(?<!\w{re.escape(name)})(?:::<\w+>)?\(\s*{skipped}{PASSED_NAME}"):
            if file.definition_at(call.start()).name != function.name:
                bind_passed_name(file, call, namespace, prefix, depth + 1)


def _position_of(name: str, function: Definition) -> int | None:
    if function.kind not in CALLABLE_KINDS:
        return None
    after_name = function.signature.partition(function.name)[2]
    flat = re.sub(r"<[^<>()]*>|\[[^\[\]()]*\]", "", after_name)
    written = flat.partition("(")[2].partition(")")[0] if "(" in flat else flat.lstrip(" =")
    parameters = [re.findall(r"\w+", parameter.partition("=")[0]) for parameter in written.split(",")]
    passed = (words for words in parameters if {"self", "cls", "this"}.isdisjoint(words))
    return next((position for position, words in enumerate(passed) if name in words), None)
