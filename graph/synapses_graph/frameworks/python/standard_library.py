"""The functions of the standard library that URLs, templates' names and tables of routes are built with."""

import re
from collections.abc import Callable
from itertools import count

from synapses_graph.frameworks.python._settings import import_string
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework, Rule
from synapses_graph.wiring.rows import RenderRow
from synapses_graph.wiring.strings import HOLE, ROUTE_NAME_START, has_hole, hole
from synapses_graph.wiring.values import ListValue, Object, Record, Value, as_text

_FORMAT_FIELD = re.compile(r"\{\{|\}\}|\{(?P<name>\w*)(?P<rest>[^{}]*)\}")
_PERCENT_FIELD = re.compile(r"%%|%(?:\((?P<name>\w+)\))?[-#0 +]*\d*(?:\.\d+)?[sdirfxa]")
_ORIGIN = re.compile(rf"(?:\w+:)?//[^/]*|{HOLE.pattern}")
_TEMPLATE_FILE = re.compile(r"\.(?:html?|jinja2?|j2|tmpl|mako)$")
_PATH = "pathlib.Path()"


def _format(call: Call) -> Value:
    positions = count()

    def fill(field: re.Match[str]) -> str:
        if field["name"] is None:
            return field[0][0]
        value = call.argument(field["name"] or str(next(positions)))
        return (
            hole(field["name"] + field["rest"]) if value is None or field["rest"][:1] in (".", "[") else as_text(value)
        )

    return _FORMAT_FIELD.sub(fill, call.text("this"))


def _percent(call: Call) -> Value:
    given, positions, members = call.argument("0"), count(), call.evaluator.members

    def fill(field: re.Match[str]) -> str:
        if field[0] == "%%":
            return "%"
        if field["name"]:
            return as_text(members.of(given, field["name"]))
        position = next(positions)
        if isinstance(given, ListValue):
            return as_text(members.at(given, str(position), call.context)) if position < len(given.parts) else hole()
        return hole() if position else as_text(given)

    return _PERCENT_FIELD.sub(fill, call.text("this"))


def _join(call: Call) -> Value:
    return call.text("this").join(map(as_text, call.items("0")))


def _string_method(call: Call) -> Value:
    """Apply the method itself. It leaves a hole's ends alone, and must not change a route's name."""
    text, arguments = call.text("this"), [as_text(argument.value()) for argument in call.positional]
    if ROUTE_NAME_START in text:
        return text
    try:
        return call.result("*") if any(map(has_hole, arguments[:1])) else str(getattr(text, call.name)(*arguments))
    except TypeError:
        return call.result("*")


def _urljoin(call: Call) -> Value:
    base, url = call.text("0|base"), call.text("1|url")
    if "://" in url or url.startswith(ROUTE_NAME_START):
        return url
    origin = found[0] if (found := _ORIGIN.match(base)) else ""
    return origin + url if url.startswith("/") else f"{origin}{base[len(origin) :].rpartition('/')[0]}/{url}"


def _join_path(call: Call) -> Value:
    return "/".join(as_text(part).removesuffix("/") for part in call.items("0:-1")) + "/" + call.text("-1")


def _environment(call: Call) -> Value:
    """A variable's default is the only value that the project knows."""
    default = call.argument("1|default")
    return default if isinstance(default, str) else Object(label=call.known_text("0"))


def _getattr(call: Call) -> Value:
    name = call.known_text("1")
    found = call.evaluator.members.of(call.argument("0"), name) if name else call.result("*")
    default = call.argument("2")
    return default if isinstance(found, Object) and isinstance(default, str) and name.isupper() else found


def _import_module(call: Call) -> Value:
    name = call.known_text("0|name")
    return call.evaluator.imported(name) if name[:1].isidentifier() else call.result("*")


def _import_string(call: Call) -> Value:
    return import_string(call.evaluator, call.known_text("0").replace(":", ".")) or call.result("*")


def _first_argument(call: Call) -> Value:
    return call.result("*") if (value := call.argument("0")) is None else value


def _enumerate(call: Call) -> Value:
    item = call.evaluator.members.one_item(call.argument("0"), call.context)
    return ListValue((ListValue((Object(), item)),))


def _test_case(call: Call) -> Value:
    return call.argument("0" if len(call.positional) == 1 else "0:")


def _record_view(call: Call) -> Value:
    entries = call.receiver.entries() if isinstance(call.receiver, Record) else ()
    pairs = [(key or hole(), value) for key, value in entries]
    if call.name == "items":
        return ListValue(tuple(map(ListValue, pairs)))
    return ListValue(tuple(key if call.name == "keys" else value for key, value in pairs))


def _record_get(call: Call) -> Value:
    record, key = call.receiver, call.known_text("0")
    if key and isinstance(record, Record) and record.lazy(key) is None:
        return call.argument("1") or call.result("*")
    return call.evaluator.members.at(record, call.argument("0"), call.context)


def _child_path(call: Call) -> Value:
    """Keep the known end of a file's path, by which a template is found."""
    parts = [
        call.argument("this.text") or (call.receiver if isinstance(call.receiver, str) else None),
        *call.items("0:"),
    ]
    names = [as_text(part) for part in parts if part is not None]
    return call.result(_PATH, text="/".join(names[1:] if names and HOLE.fullmatch(names[0]) else names))


def _read_text(call: Call) -> Value:
    name = call.text("this.text")
    if _TEMPLATE_FILE.search(name):
        call.emit(RenderRow((name,), Confidence.LIKELY))
    return call.result()


def _pure(paths: str, function: Callable[[Call], Value]) -> Rule:
    return Custom(paths, function, is_pure=True)


FRAMEWORK = Framework(
    name="Python's standard library",
    rules=[
        _pure("String().format", _format),
        _pure("String().__mod__", _percent),
        _pure("String().join", _join),
        _pure("String().{strip,lstrip,rstrip,removeprefix,removesuffix,replace,lower,upper}", _string_method),
        _pure("urllib.parse.urljoin", _urljoin),
        _pure("{os.path,posixpath}.join", _join_path),
        _pure("os.{getenv,environ.get}", _environment),
        _pure(
            "{decouple.config,environ.Env(),environ.Env().str,starlette.config.Config()}",
            lambda call: call.argument("default") or call.result("*"),
        ),
        _pure("enumerate", _enumerate),
        _pure("dict", lambda call: call.argument("0") if call.positional else call.keywords),
        _pure("pytest.param", _test_case),
        _pure("importlib.import_module", _import_module),
        _pure("{werkzeug.utils,django.utils.module_loading}.import_string", _import_string),
        _pure("getattr", _getattr),
        _pure("{str,list,tuple,sorted,reversed}", _first_argument),
        _pure("Record().{items,keys,values}", _record_view),
        _pure("Record().get", _record_get),
        _pure("{pathlib.Path,*.__truediv__,*.joinpath}", _child_path),
        Custom(f"{_PATH}.read_text", _read_text),
    ],
)
