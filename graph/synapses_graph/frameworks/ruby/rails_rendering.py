"""What Rails renders: an action's own template, the templates and partials that code names, and layouts."""

from collections.abc import Iterator

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.frameworks.ruby._controllers import is_controller, is_mailer
from synapses_graph.frameworks.ruby._records import records_in
from synapses_graph.frameworks.ruby._urls import enclosing_renderer, is_bare, written_name
from synapses_graph.frameworks.ruby._views import as_partial, folders_of, render_rows, templates_named
from synapses_graph.languages.ruby.conventions import view_name
from synapses_graph.languages.ruby.inflections import pluralize
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RenderRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Lazy, Value

_SIDECAR_ENDINGS = (".html.erb", ".html.haml", ".html.slim")


def _render(call: Call) -> Value:
    if call.rows is not None:
        call.emit(*_rendered(call))
    return call.result()


def _rendered(call: Call) -> Iterator[RenderRow]:
    """A bare name is a template in a controller, and a partial in a view or a helper."""
    path, name = call.evaluator.file.path, written_name(call)
    is_in_view = bool(view_name(path)) or "app/helpers/" in path or "app/components/" in path
    is_render = name.startswith("render") or name == "partial!"
    yield from _named(call, call.keywords.lazy("partial"), is_partial=True)
    yield from _named(call, call.keywords.lazy("spacer_template"), is_partial=True)
    if not is_render:
        return
    first = next(iter(call.positional), None)
    if is_bare(call) or name == "partial!" or (first and "/" in call.text("0")):
        yield from _named(call, first, is_partial=is_in_view or name == "partial!")
    for option in ("action", "template"):
        yield from _named(call, call.keywords.lazy(option), is_partial=False)
    if isinstance(layout := call.argument("layout"), str):
        is_partial = is_in_view or call.keywords.lazy("partial") is not None
        yield from _rows(call, as_partial(layout) if is_partial else f"layouts/{layout.removeprefix('layouts/')}")


def _named(call: Call, argument: Lazy | None, *, is_partial: bool) -> Iterator[RenderRow]:
    value, resolver = argument.value() if argument else None, call.evaluator.resolver
    if isinstance(value, str):
        yield from _rows(call, as_partial(value) if is_partial else value)
    elif argument is not None:
        for record in records_in(resolver, argument.types()):
            folder, _, last = classes.full_name(record.entity).rpartition("/")
            partial = f"{folder}/{pluralize(last)}/_{last}".lstrip("/")
            yield from render_rows(resolver, _in_modules(call, partial), call.frame.file.path, Confidence.LIKELY)


def _in_modules(call: Call, partial: str) -> list[str]:
    """A record's partial is in the module of the controller, if that has one."""
    renderer = enclosing_renderer(call)
    module = classes.full_name(renderer).rpartition("/")[0] if renderer and is_controller(renderer) else ""
    return [f"{module}/{partial}", partial] if module else [partial]


def _rows(call: Call, name: str) -> Iterator[RenderRow]:
    resolver, path = call.evaluator.resolver, call.evaluator.file.path
    name = name if has_hole(name) else name.partition(".")[0]
    if "/" in name:
        return render_rows(resolver, [name.lstrip("/")], path, Confidence.EXACT)
    renderer, own = enclosing_renderer(call), view_name(path).rpartition("/")[0]
    folders = [*([own] if own else []), *(folders_of(resolver, renderer) if renderer else [])]
    if "app/helpers/" in path and renderer:
        folders = [classes.full_name(renderer).removesuffix("_helper")]
    names = [f"{folder}/{name}" for folder in dict.fromkeys([*folders, "application"])]
    return render_rows(resolver, names, path, Confidence.LIKELY if "app/helpers/" in path else Confidence.EXACT)


def _mail(call: Call) -> Value:
    """A mailer's method may name another template than its own."""
    name, folder = call.known_text("template_name"), call.known_text("template_path")
    if call.rows is not None and (name or folder):
        name = name or call.evaluator.file.entity(call.evaluator.owner).declaration.name
        call.emit(*_rows(call, f"{folder}/{name}" if folder else name))
    return call.result()


def _read_conventions(source: SourceFile) -> None:
    resolver = source.evaluator.resolver
    for entity in classes.declared_in(source.evaluator.file) if "app/" in source.path else ():
        if is_controller(entity) or is_mailer(resolver, entity):
            _read_renderer(source, entity)
        elif "app/components/" in source.path:
            stem = source.path.removesuffix(".rb")
            stems = (stem, f"{stem}/{stem.rpartition('/')[2]}")
            names = tuple(stem + ending for stem in stems for ending in _SIDECAR_ENDINGS)
            source.emit(source.evaluator.definition_of(entity), RenderRow(names))


def _read_renderer(source: SourceFile, renderer: DeclarationRef) -> None:
    resolver, definition = source.evaluator.resolver, source.evaluator.definition_of(renderer)
    folders = folders_of(resolver, renderer)
    for method in definition.own_members(SymbolKind.METHOD):
        names = [f"{folder}/{method.name}" for folder in folders]
        if classes.method_named(resolver, renderer, method.name) is method.entity:
            is_there = templates_named(resolver, names, source.path)
            source.emit(method, *render_rows(resolver, names, source.path, Confidence.EXACT) if is_there else ())
    layout = classes.literal(renderer, "layout")
    names = [f"layouts/{name}" for name in ([layout] if layout else folders[:1] if layout is None else [])]
    if layout or templates_named(resolver, names, source.path):
        source.emit(definition, *render_rows(resolver, names, source.path, Confidence.EXACT))


FRAMEWORK = Framework(
    name="Rails' rendering",
    callees="partial!$",
    typed_calls=r"\brender",
    read_file=_read_conventions,
    rules=[
        Custom("**.{render,render_to_string,partial!}", _render),
        Custom("**.mail", _mail),
        Custom("*.*", _render, when=lambda call: call.keywords.lazy("partial") is not None),
    ],
)
