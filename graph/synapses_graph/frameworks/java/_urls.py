"""What Java's HTTP clients share: URI templates, and builders whose methods return the builder."""

import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Rule
from synapses_graph.wiring.rows import RequestRow
from synapses_graph.wiring.strings import HOLE_START, hole
from synapses_graph.wiring.values import Object, Value

UNKNOWN_BASE = hole("base")
_VARIABLE = re.compile(r"\{\*?([\w.-]*)(?:\s*:(?:[^{}]|\{[^{}]*\})*)?\}")
_PLACEHOLDER = re.compile(r"\$\{([^${}:]*)(?::([^${}]*))?\}")
_EXPRESSION = re.compile(r"#\{[^{}]*\}")
_CHAINED = "builder.chained"

CHAINED_CALL: Rule = Custom(_CHAINED, lambda call: call.receiver, is_pure=True)


def builder_member(evaluator: TermEvaluator, member: Object, _name: str) -> Value:
    """A builder's method that has no rule, such as one that sets a header, returns the builder unchanged."""
    return member if evaluator.models.knows(member.path) else replace(member, path=_CHAINED)


def changed(call: Call, path: str = "", /, **options: Value) -> Object:
    """Return the call's receiver with more options, and with another access path if one is given."""
    receiver = call.receiver if isinstance(call.receiver, Object) else Object()
    return call.result(path or receiver.path, **(receiver.options | options))


def expand_template(template: str, values: Sequence[Value] = (), named: Mapping[str, Value] | None = None) -> str:
    """Fill in the variables of `/users/{id}`, by keys such as `{id}` or in order. The rest become holes."""
    remaining = iter(values)

    def fill(variable: re.Match[str]) -> str:
        value = named[variable[0]] if named and variable[0] in named else next(remaining, None)
        return value if isinstance(value, str) and re.fullmatch(r"[\w.@-]+", value) else hole(variable[1])

    return _VARIABLE.sub(fill, template)


def url_in(call: Call, position: int = 0, named: Mapping[str, Value] | None = None) -> str:
    """Return the URL of a call that takes a template and then the values of its variables."""
    template = call.text(str(position))
    values = call.positional[position + 1 :] if "{" in template else []
    return expand_template(template, [value.value() for value in values], named)


def with_defaults(text: str) -> str:
    """Replace each `${property:default}` by its default, or by a hole if it has none."""
    while found := _PLACEHOLDER.search(text):
        text = text[: found.start()] + (hole(found[1]) if found[2] is None else found[2]) + text[found.end() :]
    return _EXPRESSION.sub(hole(), text)


def join_url(*parts: str) -> str:
    url = ""
    for part in filter(None, parts):
        url = f"{url.removesuffix('/')}/{part.removeprefix('/')}" if url else part
    return url


def send(call: Call, base: str, url: str, methods: Iterable[str]) -> None:
    """Emit a request. The base does not apply to a URL that names its host, or that may do so."""
    is_absolute = "://" in url.partition("?")[0] or (url.startswith(HOLE_START) and base in ("/", UNKNOWN_BASE))
    call.emit(*(RequestRow(url if is_absolute else join_url(base, url), method) for method in methods))
