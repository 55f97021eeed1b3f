"""PHP's own functions that build strings, paths and arrays."""

import posixpath
import re
from collections.abc import Callable
from itertools import count

from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.strings import hole
from synapses_graph.wiring.values import Lazy, ListValue, Record, Spread, Value, as_text

_CONVERSION = re.compile(r"%(?:(\d+)\$)?([-+ 0\d.']*)([a-zA-Z%])")


def _formatted(call: Call) -> Value:
    positions = count(1)

    def convert(found: re.Match[str]) -> str:
        if found[3] == "%":
            return "%"
        value = call.argument(found[1] or str(next(positions)))
        return as_text(value) if found[3] in "sd" and not found[2] else hole()

    return _CONVERSION.sub(convert, call.text("0"))


def _imploded(call: Call) -> Value:
    if not isinstance(array := call.argument("1"), ListValue):
        return hole()
    return call.text("0").join(as_text(part.value()) if isinstance(part, Lazy) else hole() for part in array.parts)


def _trimmed(strip: Callable[[str, str | None], str]) -> Callable[[Call], Value]:
    return lambda call: strip(call.text("0"), call.known_text("1") or None)


def _replaced(call: Call) -> Value:
    old, subject = call.known_text("0"), call.argument("2")
    return subject.replace(old, call.text("1")) if old and isinstance(subject, str) else call.result()


def _folder(call: Call) -> Value:
    path, levels = call.known_text("0"), call.known_text("1")
    for _ in range(int(levels) if levels.isdecimal() and len(levels) < 3 else 1):
        path = posixpath.dirname(path)
    return path.rstrip("/") if call.known_text("0") else call.result()


def _merged(call: Call) -> Value:
    arrays = [argument.value() for argument in call.positional]
    if records := [array for array in arrays if isinstance(array, Record)]:
        return Record(tuple(field for record in records for field in record.fields))
    return ListValue(tuple(map(Spread, arrays)))


FRAMEWORK = Framework(
    name="PHP's strings",
    rules=[
        Custom("sprintf", _formatted, is_pure=True),
        Custom("{implode,join}", _imploded, is_pure=True),
        Custom("trim", _trimmed(str.strip), is_pure=True),
        Custom("ltrim", _trimmed(str.lstrip), is_pure=True),
        Custom("rtrim", _trimmed(str.rstrip), is_pure=True),
        Custom("str_replace", _replaced, is_pure=True),
        Custom("dirname", _folder, is_pure=True),
        Custom("{urlencode,rawurlencode,strval,realpath}", lambda call: call.argument("0"), is_pure=True),
        Custom("array_merge()", _merged, is_pure=True),
    ],
)
