"""The parts of .NET's own library that URLs are built with."""

import re
from collections.abc import Callable

from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Framework, Rule
from synapses_graph.wiring.strings import hole
from synapses_graph.wiring.values import ListValue, Object, Value, as_text

_Function = Callable[[Call], Value]
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d+)[^{}]*\}")


def _format(call: Call) -> Value:
    """The format string may follow a culture."""
    values = call.items("0:")
    template, *arguments = values[1:] if len(values) > 2 and "Culture" in call.positional[0].label() else values or [""]

    def filled(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        return as_text(arguments[int(found[1])]) if int(found[1]) < len(arguments) else hole()

    return _PLACEHOLDER.sub(filled, as_text(template))


def _join(call: Call) -> Value:
    is_known = len(call.positional) > 2 or isinstance(call.argument("1"), ListValue)
    return call.text("0").join(map(as_text, call.items("1:"))) if is_known else hole()


def _uri(call: Call) -> Value:
    first, second = call.text("0"), call.argument("1")
    if not isinstance(second, str) and not (second and "UriKind" not in call.positional[1].label()):
        return first
    relative = as_text(second)
    return relative if "://" in relative else f"{first.removesuffix('/')}/{relative.removeprefix('/')}"


def _is_implicit_uri(call: Call) -> bool:
    """In `BaseAddress = new("https://...")`, the type is that of an external property."""
    return isinstance(call.callee, Object) and "://" in call.text("0")


def _replace(call: Call) -> Value:
    old = call.known_text("0")
    return call.text("this").replace(old, call.text("1")) if old else hole()


def _type_of(call: Call) -> Value:
    subject = call.lazy.operands[0].operands
    value = subject[0].value() if subject else None
    # An instance of a base class is really of some subclass, so only `this` as it is passed along is certain.
    is_certain = isinstance(value, Definition) and call.frame.depth > 0 and value.entity.file is not call.frame.file
    return call.result("Type()", name=value.name if is_certain and isinstance(value, Definition) else None)


def _member_of_type(_evaluator: TermEvaluator, member: Object, name: str) -> Value:
    return member.receiver.options.get("name") if name == "Name" and isinstance(member.receiver, Object) else None


def _pure(paths: str, function: _Function) -> Rule:
    return Custom(paths, function, is_pure=True)


def _on_string(function: _Function) -> _Function:
    """A string that is only declared, and whose text is unknown, stays so."""
    return lambda call: function(call) if isinstance(call.receiver, str) else Object(label=call.lazy.label())


FRAMEWORK = Framework(
    name=".NET",
    aliases={"System.Uri": "Uri", "System.Text.StringBuilder": "StringBuilder", "{string,System.String}": "String"},
    member_readers={
        "String": lambda _evaluator, _member, name: "" if name == "Empty" else None,
        "Type()": _member_of_type,
    },
    rules=[
        _pure("String.Format", _format),
        _pure("String.Concat", lambda call: "".join(map(as_text, call.items("0:")))),
        _pure("String.Join", _join),
        _pure("Uri", _uri),
        Custom("**.new", _uri, is_pure=True, when=_is_implicit_uri),
        _pure("StringBuilder", lambda call: call.text("0") if not call.text("0").isdecimal() else ""),
        _pure("QueryHelpers.AddQueryString", lambda call: call.text("0")),
        _pure("String().Append", _on_string(lambda call: call.text("this") + call.text("0"))),
        _pure("String().{ToString,Trim}", _on_string(lambda call: call.receiver)),
        _pure("String().TrimEnd", _on_string(lambda call: call.text("this").rstrip(call.known_text("0") or None))),
        _pure("String().TrimStart", _on_string(lambda call: call.text("this").lstrip(call.known_text("0") or None))),
        _pure("String().{ToLower,ToLowerInvariant}", _on_string(lambda call: call.text("this").lower())),
        _pure("String().Replace", _on_string(_replace)),
        _pure("**.GetType", _type_of),
    ],
)
