"""html/template and text/template, and the renderers of Gin and Echo. `templates/go.py` reads the templates' text.

A template's name is either its file's, without the folder, or one that a `{{define}}` gives.
"""

import posixpath
import re

from synapses_graph.frameworks.go.template_data import pass_data
from synapses_graph.frameworks.templates.go import DEFINED_TEMPLATES, TEMPLATE_FUNCTIONS
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow, RenderRow, UsesRow
from synapses_graph.wiring.strings import HOLE, has_hole
from synapses_graph.wiring.values import ListValue, Record, Value, as_text

_PACKAGE = "{html,text}/template"
_TEMPLATE = "html/template.Template()"
_GIN = "github.com/gin-gonic/gin"
_ECHO = "github.com/labstack/echo{,/v4,/v5}"
_SUFFIXES = ("", ".html", ".tmpl", ".gohtml", ".html.tmpl", ".tpl")
# A path is relative to the folder that the program runs in, which the source does not say.
_UNKNOWN_FOLDER = re.compile(rf"^(?:{HOLE.pattern}/|\.\.?/)+")


def _files_of(call: Call) -> list[str]:
    return [as_text(path) for path in call.items("this.files")]


def _parse_files(call: Call) -> Value:
    written = [as_text(path) for path in call.items("1:" if call.name == "ParseFS" else ":")]
    paths = [_UNKNOWN_FOLDER.sub("", path) for path in written if "*" not in path]
    call.emit(*(RenderRow((path,)) for path in paths if not has_hole(path)))
    name = call.argument("this.name") if call.path.startswith(_TEMPLATE) else posixpath.basename("".join(written[:1]))
    return call.result(_TEMPLATE, name=name, files=ListValue((*_files_of(call), *paths)))


def _execute(call: Call) -> Value:
    name = call.text("1" if call.name == "ExecuteTemplate" else "this.name")
    files = _files_of(call)
    named = [path for path in files if posixpath.basename(path) == name]
    if named and call.name == "ExecuteTemplate":
        call.emit(RenderRow((named[-1],)))
        return None
    if has_hole(name) and call.name == "ExecuteTemplate" and "." in HOLE.sub("", name):
        return _render_named(call, name)
    # The files that were parsed with a layout fill in its blocks.
    others = Confidence.POSSIBLE if has_hole(name) else Confidence.LIKELY
    call.emit(*(RenderRow((path,), Confidence.EXACT if path in named else others) for path in files))
    if key := call.known_text("this.key"):  # It comes from a map that has a set of templates for each page.
        call.emit(RenderRow(tuple(key + suffix for suffix in _SUFFIXES), Confidence.LIKELY))
    is_named = call.name == "ExecuteTemplate" or not files
    return _render_named(call, name) if is_named and not call.argument("this.is_inline") else None


def _execute_with_data(call: Call) -> Value:
    result = _execute(call) if call.name.startswith("Execute") else _render_named(call, call.text("1"))
    pass_data(call)
    return result


def _render_named(call: Call, name: str) -> Value:
    if "." in HOLE.sub("", name):
        call.emit(RenderRow((name,)))
    if name and not has_hole(name):
        call.emit(UsesRow(DEFINED_TEMPLATES, name, EdgeKind.RENDERS))
    return None


def _add_functions(call: Call) -> Value:
    functions = call.argument("0")
    is_literal = call.name == "FuncMap"
    if not isinstance(functions, Record):
        return functions if is_literal else call.receiver
    # A `FuncMap` is registered where it is written, and any other map where it is used.
    is_new = is_literal or not getattr(functions.instance, "path", "").endswith(".FuncMap()")
    for name, lazy in functions.entries() if is_new and call.rows is not None else ():
        function = lazy.value()
        if isinstance(function, Definition) and function.is_function and function.key is not None:
            call.emit(ProvidesRow(TEMPLATE_FUNCTIONS, name, function.key))
    return functions if is_literal else call.receiver


FRAMEWORK = Framework(
    name="Go's templates",
    aliases={
        "text/template.Template()": _TEMPLATE,
        f"{_PACKAGE}.ParseGlob()": _TEMPLATE,
    },
    router_pattern="FuncMap",
    rules=[
        Custom(f"{_PACKAGE}.New", lambda call: call.result(_TEMPLATE, name=call.argument("0")), is_pure=True),
        Custom(f"{_PACKAGE}.Must", lambda call: call.argument("0"), is_pure=True),
        Custom(f"{{{_PACKAGE},{_TEMPLATE}}}.{{ParseFiles,ParseFS}}", _parse_files),
        Custom(f"{_TEMPLATE}.{{Clone,Option,Delims,ParseGlob}}", lambda call: call.receiver, is_pure=True),
        Custom(f"{_TEMPLATE}.Parse", lambda call: call.result(_TEMPLATE, is_inline="yes"), is_pure=True),
        Custom(f"{_TEMPLATE}.Lookup", lambda call: call.result(_TEMPLATE, name=call.argument("0")), is_pure=True),
        Custom(f"{_TEMPLATE}.{{Execute,ExecuteTemplate}}", _execute_with_data),
        Custom(f"{{{_PACKAGE}.FuncMap,{_TEMPLATE}.Funcs,gin.Router().SetFuncMap}}", _add_functions),
        Custom(f"{_GIN}.Context().HTML", _execute_with_data),
        Custom(f"{_ECHO}.Context().Render", _execute_with_data),
    ],
)
