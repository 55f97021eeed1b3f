"""The standard library's functions that build strings, paths and URLs."""

import re
from collections.abc import Callable

from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework, Rule
from synapses_graph.wiring.strings import has_hole, hole
from synapses_graph.wiring.values import Record, Value, as_text

_VERB = re.compile(r"%%|%[-+# \d.]*(?:\[(\d+)\])?[a-zA-Z]")
_REPEATED_SLASH = re.compile(r"(?<!:)//+")


def _texts(call: Call, selector: str) -> list[str]:
    return [as_text(item) for item in call.items(selector)]


def _format(call: Call) -> Value:
    position = 0

    def fill(verb: re.Match[str]) -> str:
        nonlocal position
        if verb[0] == "%%":
            return "%"
        position = int(verb[1][:3]) if verb[1] else position + 1
        return hole() if (value := call.argument(str(position))) is None else as_text(value)

    return _VERB.sub(fill, call.text("0"))


def _join_url(call: Call, *selectors: str) -> str:
    return _REPEATED_SLASH.sub("/", "/".join(text for s in selectors for text in _texts(call, s) if text))


def _join_path(call: Call) -> Value:
    joined = _REPEATED_SLASH.sub("/", "/".join(filter(None, _texts(call, ":"))))
    return joined.removesuffix("/") or joined


def url_text(value: Value) -> str:
    """Return a string, or a `url.URL` literal, as a string."""
    if not isinstance(value, Record):
        return as_text(value)
    host, path = value.get("Host"), value.get("Path")
    return ("" if host is None else f"http://{as_text(host)}") + ("" if path is None else as_text(path))


def _with_path(call: Call) -> Value:
    """This is the URL after an assignment to its `Path`."""
    url = call.argument("0")
    is_url = isinstance(url, str) or getattr(getattr(url, "instance", url), "path", "") == "net/url.URL()"
    if not is_url:
        return url
    origin = re.match(r"\w+://[^/]*", text := url_text(url))
    return f"{origin[0] if origin else hole() if has_hole(text) else ''}/{call.text('1').removeprefix('/')}"


def _replace(call: Call) -> Value:
    text, old, count = call.text("0"), call.known_text("1"), call.known_text("3")
    return text.replace(old, call.text("2"), int(count[:3]) if count.isdecimal() else -1) if old else hole()


def _editing(name: str, edit: Callable[[str, str], str]) -> Rule:
    return Custom(f"strings.{name}", lambda call: edit(call.text("0"), call.known_text("1")), is_pure=True)


def _pure(call: str, function: Callable[[Call], Value]) -> Rule:
    return Custom(call, function, is_pure=True)


FRAMEWORK = Framework(
    name="Go's strings",
    rules=[
        _pure("fmt.Sprintf", _format),
        _pure("fmt.Sprint", lambda call: "".join(_texts(call, ":"))),
        _pure("{path,path/filepath}.Join", _join_path),
        _pure("net/url.JoinPath", lambda call: _join_url(call, ":")),
        _pure("{String,net/url.URL}().JoinPath", lambda call: _join_url(call, "this", ":")),
        _pure("strings.Join", lambda call: call.text("1").join(_texts(call, "0"))),
        _pure("strings.{Replace,ReplaceAll}", _replace),
        _pure("net/url.{Parse,ParseRequestURI}", lambda call: call.text("0")),
        _pure("{path,path/filepath}.Clean", lambda call: call.text("0")),
        _pure("{strings.TrimSpace,strconv.Itoa,html/template.URL}", lambda call: call.text("0")),
        _pure("String().String", lambda call: call.receiver),
        _pure("net/url.URL().String", lambda call: url_text(call.receiver)),
        _pure("*._with_path", _with_path),
        _pure("strings.ToLower", lambda call: text if has_hole(text := call.text("0")) else text.lower()),
        _pure("strings.ToUpper", lambda call: text if has_hole(text := call.text("0")) else text.upper()),
        _editing("TrimSuffix", str.removesuffix),
        _editing("TrimPrefix", str.removeprefix),
        _editing("TrimRight", str.rstrip),
        _editing("TrimLeft", str.lstrip),
        _editing("Trim", str.strip),
    ],
)
