"""Choose the overload or the extension method that a call means."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from synapses_graph.languages.facts import ANY_TYPE, package_key
from synapses_graph.languages.paths import path_proximity
from synapses_graph.languages.terms import TYPE_ARGUMENT, TermOp
from synapses_graph.resolve import values as resolved
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.values import Lazy, Object, Value

_STRING_TYPE = re.compile(r"[sS]tring")
_FUNCTION_TYPE = re.compile(r"\w*Delegate\b|Func<|Action\b")


def with_chosen_overload(call: Call, arguments: Sequence[Lazy]) -> Call:
    """An extension method gets its receiver as its first argument, as if it were called on its class."""
    callee, written = call.callee, call.lazy.operands[0] if call.lazy.term[0] == TermOp.CALL else None
    overloads = callee.typed if isinstance(callee, Definition) else None
    own = (
        [f for f in overloads.candidates if not f.passes_receiver] if isinstance(overloads, resolved.Overloads) else []
    )
    fitting = [function for function in own if _accepts(function.entity, arguments)]
    may_be_extension = call.frame.file.language.has_extension_methods and (overloads or isinstance(callee, Object))
    if may_be_extension and not fitting and written is not None and written.term[0] == TermOp.MEMBER:
        extended = [*written.operands, *arguments]
        if extension := _extension_method(call, written.term[1], extended):
            return Call(call.lazy, call.evaluator.definition_of(extension), extended, call.decorated)
    if isinstance(callee, Definition) and (chosen := next(iter(fitting or own), None)):
        call.callee = replace(callee, entity=chosen.entity, typed=chosen)
    return call


def _extension_method(call: Call, name: str, arguments: Sequence[Lazy]) -> DeclarationRef | None:
    file, packages = call.frame.file, call.evaluator.resolver.packages
    candidates = packages.declarations_for_key(file.language, package_key(ANY_TYPE, name))
    fitting = [c for c in candidates if _accepts(c, arguments) and _extends(call, c, arguments[0].value())]
    fitting = [candidate for candidate in fitting if not _passes_string_for_class(call, candidate, arguments)]
    nearest = sorted(fitting, key=lambda candidate: -path_proximity(candidate.file.path, file.path))
    return next(iter(nearest), None)


def _passes_string_for_class(call: Call, function: DeclarationRef, arguments: Sequence[Lazy]) -> bool:
    """An extension that wraps the external method of its own name is not the one that it calls."""
    members = call.evaluator.resolver.members
    for row, argument in zip(function.declaration.parameters, arguments, strict=False):
        declared = call.evaluator.members.from_resolved(members.declared_value(function, row), "")
        if isinstance(declared, Definition) and isinstance(argument.value(), str):
            return True
    return False


def _extends(call: Call, extension: DeclarationRef, receiver: Value) -> bool:
    """An external type may implement any interface, so a mismatch counts only if a model knows the method."""
    evaluator = call.evaluator
    values = evaluator.resolver.members.declared_value(extension, extension.declaration.parameters[0])
    extended = evaluator.members.from_resolved(values, "")
    if isinstance(receiver, Definition):
        is_subclass = isinstance(extended, Definition) and extended.entity in [a.entity for a in receiver.ancestors()]
        return not receiver.is_class and (is_subclass or isinstance(extended, Object))
    if not isinstance(extended, Object):
        return False
    is_same_type = isinstance(receiver, Object) and receiver.path == extended.path
    return is_same_type or extended.is_unknown or not evaluator.models.has_rules_for(call)


def _accepts(function: DeclarationRef, arguments: Sequence[Lazy]) -> bool:
    declaration = function.declaration
    arguments = [argument for argument in arguments if argument.term[:2] != (TermOp.KEYWORD, TYPE_ARGUMENT)]
    has_room = len(arguments) <= len(declaration.parameter_types) or declaration.is_variadic
    pairs = zip(declaration.parameter_types, arguments, strict=False)
    return has_room and len(arguments) >= declaration.required_count and all(_fits(*pair) for pair in pairs)


def _fits(parameter_type: str, argument: Lazy) -> bool:
    """Tell only strings from functions, which is what overloads that take a path and a handler differ in."""
    if _STRING_TYPE.fullmatch(parameter_type):
        return argument.term[0] != TermOp.FUNCTION and not (
            argument.term[0] in (TermOp.NAME, TermOp.MEMBER) and isinstance(argument.value(), Definition)
        )
    if _FUNCTION_TYPE.match(parameter_type):
        value = argument.value()
        return not isinstance(value, str) and not (isinstance(value, Object) and value.path == "String()")
    return True
