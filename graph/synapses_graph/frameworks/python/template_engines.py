"""The filters, tags, tests and globals that a project gives its Django and Jinja templates, and Jinja's own API."""

import posixpath
from collections.abc import Callable
from functools import partial

from synapses_graph.frameworks.python._contexts import (
    context_rows,
    entries_of,
    returned_entries,
    returned_variables,
    variable_of,
    variables_in,
)
from synapses_graph.frameworks.templates._jinja_names import DJANGO_FILTERS, FILTERS, GLOBALS, TAGS, TESTS
from synapses_graph.wiring.calls import Call, handler_of
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, Rule
from synapses_graph.wiring.rows import ContextRow, ProvidesRow, RenderRow
from synapses_graph.wiring.strings import HOLE_END, has_hole, hole
from synapses_graph.wiring.values import Object, Value, as_text

_LIBRARY = "django.template.Library()"
_ENVIRONMENT = "jinja2.Environment"
_ANY_ENVIRONMENT = "*.{jinja_env,jinja_environment,env,environment,Environment()}"
_NAMESPACE_BY_WORD = {"filter": FILTERS, "test": TESTS, "global": GLOBALS}


class _Registration(Rule, frozen=True):
    """Its callee has a name as common as `filter` or `update`, so `callees` finds the calls, and not that name."""

    function: Callable[[Call], None]

    @property
    def has_effects(self) -> bool:
        return False

    def apply(self, call: Call) -> Value:
        if call.rows is not None:
            self.function(call)
        return call.result()


def _registered(call: Call, *, first_is_name: bool = True) -> tuple[Definition | None, str]:
    """Return the function and its name. Either may come first, and a decorator is given at most the name."""
    arguments = [call.argument(selector) for selector in ("@", "0", "1", "func|f|filter_func|compile_function")]
    function = next(filter(None, (handler_of(argument)[0] for argument in arguments)), None)
    names = [call.argument("name"), *(arguments[1:3] if first_is_name else ())]
    return function, next((name for name in names if isinstance(name, str)), function.name if function else "")


def _register_in_library(call: Call) -> None:
    is_inclusion = call.name == "inclusion_tag"
    function, name = _registered(call, first_is_name=not is_inclusion)
    if function is not None and function.key is not None:
        library = posixpath.basename(call.frame.file.path.removesuffix("/__init__.py")).removesuffix(".py")
        namespace = FILTERS if call.name == "filter" else TAGS
        call.emit(ProvidesRow(namespace, f"{library}:{name}", function.key))
        # A library in the settings' `builtins` needs no `{% load %}`. One that replaces Django's own filter does.
        if namespace == TAGS or name not in DJANGO_FILTERS:
            call.emit(ProvidesRow(namespace, name, function.key))
    if is_inclusion and (template := call.text("0|filename")):
        call.emit(render := RenderRow((template,)))
        call.emit(*context_rows(returned_variables(function), render) if function else ())


def _register(call: Call) -> None:
    function, name = _registered(call)
    _provide(call, next(found for word, found in _NAMESPACE_BY_WORD.items() if word in call.name), name, function)


def _add_to_table(namespace: str, call: Call) -> None:
    if call.name == "update":
        entries = [*entries_of(call.argument("0")), *entries_of(call.keywords)]
    else:
        entries = [(call.text("0"), value) for value in call.positional[1:2]]
    for name, value in entries:
        _provide(call, namespace, name, value.value())
    variables = (variable_of(name, value.types()) for name, value in entries if namespace == GLOBALS)
    if known := tuple(filter(None, variables)):
        call.emit(ContextRow(known, scope="global"))


def _process_context(call: Call) -> None:
    processor, _ = handler_of(call.argument("@|0"))
    for name, value in returned_entries(processor) if processor else ():
        _provide(call, GLOBALS, name, value.value())
    if processor and (variables := returned_variables(processor)):
        call.emit(ContextRow(tuple(variables), scope="global"))


def _provide(call: Call, namespace: str, name: str, value: Value) -> None:
    """A template calls a function by its name, and the methods of a class or an instance as `name.method`."""
    provided, _ = handler_of(value)
    if provided is None or not name or has_hole(name):
        return
    members = {} if provided.is_function else {f"{name}.{n}": method for n, method in provided.methods().items()}
    for key, definition in (members if provided.is_instance else {name: provided, **members}).items():
        if definition.key is not None and not definition.is_anonymous:
            call.emit(ProvidesRow(namespace, key, definition.key))


def _path_read(content: Value) -> str:
    """Return the path of the file that a text comes from, as in `path.read_text()` or `open(path).read()`."""
    call = content.call if isinstance(content, Object) else None
    if call is not None and call.name == "read":
        return _path_read(call.receiver)
    return call.text("this.text|0") if call is not None and call.name in ("read_text", "open") else ""


def _known_end(path: str) -> str:
    """Drop the folders of a path up to the last one that is unknown."""
    folders = path.split("/")[:-1]
    unknown = [n for n, folder in enumerate(folders) if HOLE_END in folder or folder in ("", ".", "..")]
    return "/".join(path.split("/")[max(unknown, default=-1) + 1 :])


def _get_template(call: Call) -> Value:
    receiver = call.receiver.external if isinstance(call.receiver, Definition) else call.receiver
    made = receiver.call if isinstance(receiver, Object) else None
    loader = made.argument("loader") if made else None
    folders = [hole()]
    if isinstance(loader, Object) and loader.call is not None and loader.call.name == "FileSystemLoader":
        folders = [*map(as_text, loader.call.items("0|searchpath")), *folders]
    elif isinstance(loader, Object) and loader.call is not None and loader.call.name == "PackageLoader":
        package = loader.call.text("0|package_name").replace(".", "/")
        folders = [f"{package}/{loader.call.text('1|package_path') or 'templates'}", *folders]
    elif isinstance(loader, Object) and loader.call is not None and loader.call.name == "DictLoader":
        return call.result()
    names = [as_text(name) for name in call.items("0|name|names|template_name_or_list")]
    prefixes = list(dict.fromkeys(_known_end(f"{folder.rstrip('/')}/") for folder in folders))
    if paths := tuple(p + name for name in names for p in (prefixes[:1] if has_hole(name) else prefixes)):
        call.emit(RenderRow(paths))
    return call.result()


def _render_loaded(call: Call) -> None:
    """`template.render(context)` gives its variables to the template that an earlier call loaded."""
    loading = call.receiver.call if isinstance(call.receiver, Object) else None
    if loading is not None and (variables := [*variables_in(call.argument("0|context")), *variables_in(call.keywords)]):
        again = call.evaluator.call_at(loading.lazy)
        again.rows = []
        call.evaluator.models.apply(again)
        call.emit(
            *(row for render in again.rows if type(render) is RenderRow for row in context_rows(variables, render))
        )


def _template_from_file(call: Call) -> Value:
    if path := _path_read(call.argument("0|source")):
        call.emit(RenderRow((_known_end(path),)))
    return call.result()


FRAMEWORK = Framework(
    name="Django's and Jinja's template engines",
    aliases={
        "django.template.{library,base}.Library()": _LIBRARY,
        "django.template.defaulttags.register": _LIBRARY,
        "django.template.defaultfilters.register": _LIBRARY,
        "jinja2.{environment.Environment,sandbox.SandboxedEnvironment,sandbox.ImmutableSandboxedEnvironment}()": (
            f"{_ENVIRONMENT}()"
        ),
    },
    # A project's own `send_mail("welcome")` is often given only a part of a template's name.
    callees=r"(?:register\.\w+|\.(?:filters|tests|globals)(?:\.update|\.setdefault)?|(?:render|mail|template)\w*)$",
    rules=[
        _Registration(f"{_LIBRARY}.{{filter,tag,simple_tag,simple_block_tag,inclusion_tag}}", _register_in_library),
        _Registration("django_jinja.library.{filter,test,global_function}", _register),
        *(
            rule
            for word, namespace in _NAMESPACE_BY_WORD.items()
            for rule in (
                Custom(f"*.{{,app_,add_,add_app_}}template_{word}", _register),
                _Registration(
                    f"{_ANY_ENVIRONMENT}.{word}s.{{__setitem__,setdefault,update}}", partial(_add_to_table, namespace)
                ),
            )
        ),
        _Registration(
            "*.{get_template,select_template,get_or_select_template,Template,from_string}().render", _render_loaded
        ),
        Custom("*.{context_processor,app_context_processor}", _process_context),
        Custom(f"{_ANY_ENVIRONMENT}.{{get_template,select_template,get_or_select_template}}", _get_template),
        Custom(f"{{jinja2.Template,django.template.Template,{_ENVIRONMENT}().from_string}}", _template_from_file),
    ],
)
