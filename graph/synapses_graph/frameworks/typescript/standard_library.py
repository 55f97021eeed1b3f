"""The functions of JavaScript and Node.js that URLs and tables of routes are built with."""

import posixpath
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from synapses_graph.model import SymbolKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.members import unknown
from synapses_graph.wiring.models import Framework, Rule
from synapses_graph.wiring.strings import HOLE, HOLE_START, has_hole
from synapses_graph.wiring.values import Lazy, ListValue, Object, Record, Spread, Value, as_text

if TYPE_CHECKING:
    from synapses_graph.wiring.evaluator import TermEvaluator

_PATH_MODULE = "{path,node:path}{,.posix,/posix}"
_ORIGIN = re.compile(r"(?:[a-z]+:)?//[^/]*")
# Of all regular expressions, only those that tidy slashes or fill in a parameter are applied.
_SIMPLE_REGEX = re.compile(r"\^?(?:\\?/|[\w:]|\\[.{}\[\]])+(?:\+|\*|\?|\{2,\})?\$?")
_CASE_METHODS: dict[str, Callable[[str], str]] = {"toLowerCase": str.lower, "toUpperCase": str.upper}


def _pure(paths: str, function: Callable[[Call], Value]) -> Rule:
    return Custom(paths, function, is_pure=True)


def _argument(selector: str) -> Callable[[Call], Value]:
    return partial(Call.argument, selector=selector)


def _replace(call: Call) -> Value:
    subject, old, new = call.text("this"), call.argument("0"), call.text("1")
    if isinstance(old, str) and old and not has_hole(old):
        pattern, is_global = re.escape(old), call.name == "replaceAll"
    elif isinstance(old, Object) and _SIMPLE_REGEX.fullmatch(pattern := as_text(old.options.get("source"))):
        is_global = "g" in as_text(old.options.get("flags") or "")
    else:
        return unknown(call.lazy.label())
    done = 0

    def replaced(found: re.Match[str]) -> str:
        nonlocal done
        done += not found[0].startswith(HOLE_START)
        return found[0] if found[0].startswith(HOLE_START) or (done > 1 and not is_global) else new

    return re.sub(f"{HOLE.pattern}|{pattern}", replaced, subject)


def _change_case(call: Call) -> Value:
    return _CASE_METHODS[call.name](call.text("this"))


def _join(call: Call) -> Value:
    if not isinstance(call.receiver, ListValue):
        return unknown(call.lazy.label())
    return (call.text("0") if call.positional else ",").join(map(as_text, call.items("this")))


def _concatenate_lists(call: Call) -> Value:
    values = [call.receiver, *(argument.value() for argument in call.positional)]
    return ListValue(tuple(Spread(value) if isinstance(value, ListValue) else value for value in values))


def _join_paths(call: Call) -> Value:
    joined = re.sub(r"(?<!:)//+", "/", "/".join(filter(None, map(as_text, call.items("0:")))))
    # `..` cannot be resolved against an unknown part.
    return joined.replace("/./", "/") if has_hole(joined) or "://" in joined else posixpath.normpath(joined)


def _table(part: Callable[[str, Lazy], "Lazy | Value"], call: Call) -> Value:
    """Return a list with one item for each field of a record or member of an enum."""
    table = call.argument("0")
    if isinstance(table, Definition) and table.entity.declaration.kind is SymbolKind.ENUM:
        frame = call.evaluator.frame_of(table.entity.file)
        members = frame.terms.members.get(table.entity.ordinal, {})
        return ListValue(tuple(part(name, Lazy(frame, row)) for name, row in members.items()))
    if not isinstance(table, Record):
        return unknown(call.lazy.label())
    return ListValue(tuple(part(name, field) for name, field in table.entries()))


def _assign(call: Call) -> Value:
    values = [argument.value() for argument in call.positional]
    if not values or not isinstance(values[0], Record):
        return next(iter(values), None)
    return Record(tuple(field for value in values if isinstance(value, Record) for field in value.fields))


def _url(call: Call) -> Value:
    """A path that starts with a slash keeps only the origin of its base."""
    url, base = call.text("0"), call.text("1")
    if base and not _ORIGIN.match(url):
        origin = _ORIGIN.match(base) or HOLE.match(base)
        folder = base if HOLE.fullmatch(base) or _ORIGIN.fullmatch(base) else base.rpartition("/")[0]
        url = (origin[0] if origin else "") + url if url.startswith("/") else f"{folder}/{url.removeprefix('./')}"
    return call.result("URL()", text=url)


def _url_part(_: "TermEvaluator", member: Object, name: str) -> Value:
    url = member.receiver
    if not isinstance(url, Object) or "text" not in url.options or name not in ("href", "pathname"):
        return None
    return as_text(url) if name == "href" else _ORIGIN.sub("", as_text(url), count=1).partition("?")[0]


def _unset(_: "TermEvaluator", member: Object, _name: str) -> Value:
    """An environment variable, or a field that a record lacks, gives way to its default."""
    return Object(label=member.label)


FRAMEWORK = Framework(
    name="JavaScript's standard library",
    aliases={"{url,node:url}.URL": "URL"},
    member_readers={"URL()": _url_part, "{process.env,Record()}": _unset},
    rules=[
        _pure("{String,encodeURI,encodeURIComponent}", lambda call: call.text("0")),
        _pure("{String,URL}().{toString,trim}", lambda call: call.text("this")),
        _pure("String().{toLowerCase,toUpperCase}", _change_case),
        _pure("String().{replace,replaceAll}", _replace),
        _pure("String().concat", lambda call: call.text("this") + "".join(map(as_text, call.items("0:")))),
        _pure("List().join", _join),
        _pure("List().concat", _concatenate_lists),
        _pure("List().{filter,sort,toSorted,flat}", _argument("this")),
        _pure("{Object.freeze,Object.seal,Promise.resolve,Array.from}", _argument("0")),
        _pure("Object.assign", _assign),
        _pure("Object.keys", partial(_table, lambda name, _: name)),
        _pure("Object.values", partial(_table, lambda _, value: value)),
        _pure("Object.entries", partial(_table, lambda name, value: ListValue((name, value)))),
        _pure(f"{_PATH_MODULE}.{{join,resolve}}", _join_paths),
        _pure("url-join", _join_paths),
        _pure("URL", _url),
        _pure("RegExp", lambda call: call.result("RegExp()", source=call.text("0"), flags=call.text("1"))),
    ],
)
