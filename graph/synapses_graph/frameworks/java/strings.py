"""The standard library's ways to build strings, lists and URIs."""

import re
from collections.abc import Sequence
from itertools import count

from synapses_graph.frameworks.java._urls import CHAINED_CALL
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.strings import hole
from synapses_graph.wiring.values import Lazy, Value, as_text

_CONVERSION = re.compile(r"%(?:(\d+)\$)?([-#+ 0,(\d.]*)([a-zA-Z%])")


def _formatted(template: str, arguments: Sequence[Lazy]) -> str:
    positions = count()

    def convert(found: re.Match[str]) -> str:
        if found[3] in "%n":
            return "%" if found[3] == "%" else "\n"
        position = int(found[1]) - 1 if found[1] else next(positions)
        is_plain = found[3] in "sd" and not found[2] and 0 <= position < len(arguments)
        return as_text(arguments[position].value()) if is_plain else hole()

    return _CONVERSION.sub(convert, template)


def _format(call: Call) -> Value:
    first = call.positional[0].label() if call.positional else ""
    start = 1 if "locale" in first.lower() and not isinstance(call.argument("0"), str) else 0
    return _formatted(call.text(str(start)), call.positional[start + 1 :])


def _message_format(call: Call) -> Value:
    return re.sub(r"\{(\d+)[^{}]*\}", lambda found: call.text(str(int(found[1]) + 1)) or hole(), call.text("0"))


def _replace(call: Call) -> Value:
    old = call.known_text("0")
    return call.text("this").replace(old, call.text("1")) if old and isinstance(call.receiver, str) else call.result()


def _uri(call: Call) -> Value:
    return call.argument("0") if len(call.positional) == 1 else call.result()


FRAMEWORK = Framework(
    name="Java's strings",
    rules=[
        CHAINED_CALL,
        Custom("String.format", _format, is_pure=True),
        Custom("String().formatted", lambda call: _formatted(call.text("this"), call.positional), is_pure=True),
        Custom("java.text.MessageFormat.format", _message_format, is_pure=True),
        Custom("String().concat", lambda call: call.text("this") + call.text("0"), is_pure=True),
        Custom("String().replace", _replace, is_pure=True),
        Custom("String().{toString,trim,toURI,toURL}", lambda call: call.receiver, is_pure=True),
        Custom("String.join", lambda call: call.text("0").join(map(as_text, call.items("1:"))), is_pure=True),
        Custom("{String.valueOf,{java.net.,}{URI,URI.create,URL}}", _uri, is_pure=True),
        Custom("{java.util.,}{List.of,Set.of,Arrays.asList}", lambda call: call.argument("0:"), is_pure=True),
    ],
)
