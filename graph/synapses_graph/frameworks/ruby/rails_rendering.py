"""What Rails renders: an action's own template, the templates and partials that code names, and layouts."""

from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.frameworks.ruby._controllers import is_controller, is_mailer, renderer_of
from synapses_graph.frameworks.ruby._records import records_in
from synapses_graph.frameworks.ruby._urls import enclosing_renderer, is_bare, written_name
from synapses_graph.frameworks.ruby._views import (
    as_partial,
    folders_of,
    render_rows,
    rows_in_any_folder,
    rows_in_heirs,
    templates_named,
)
from synapses_graph.languages.inflections import pluralize
from synapses_graph.languages.ruby.conventions import Place, view_name
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RenderRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Lazy, Value
from synapses_graph.wiring.written_names import NameUse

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


def _rows(call: Call, name: str) -> list[RenderRow]:
    evaluator = call.evaluator
    return _rows_from(evaluator.resolver, evaluator.file.entity(evaluator.owner), enclosing_renderer(call), name)


def _rows_from(resolver: Resolver, user: DeclarationRef, renderer: DeclarationRef | None, name: str) -> list[RenderRow]:
    path, name = user.file.path, name if has_hole(name) else name.partition(".")[0]
    if "/" in name:
        return list(render_rows(resolver, [name.lstrip("/")], path, Confidence.EXACT))
    own, is_helper = view_name(path).rpartition("/")[0], "app/helpers/" in path
    folders = [*([own] if own else []), *(folders_of(resolver, renderer) if renderer else [])]
    if is_helper and renderer:
        folders = [classes.full_name(renderer).removesuffix("_helper")]
    names = [f"{folder}/{name}" for folder in dict.fromkeys([*folders, "application"])]
    rows = list(render_rows(resolver, names, path, Confidence.LIKELY if is_helper else Confidence.EXACT))
    if own or is_helper:
        return rows if templates_named(resolver, names, path) else rows_in_any_folder(resolver, name, path) or rows
    return rows + (rows_in_heirs(resolver, renderer, name, user) if renderer else [])


def _read_partial_in_hash(use: NameUse) -> None:
    """A hash with a `partial` is kept to be rendered later, as a list of tabs is."""
    path = use.file.path
    own = next((value.entity for value in classes.instances(use.subject())), None)
    renderer = renderer_of(use.resolver, path) if view_name(path) else own
    rows = _rows_from(use.resolver, use.file.entity(0), renderer, as_partial(use.text))
    use.emit(*(replace(row, confidence=max(row.confidence, Confidence.LIKELY)) for row in rows))


def _mail(call: Call) -> Value:
    """A mailer's method may name another template than its own."""
    name, folder = call.known_text("template_name"), call.known_text("template_path")
    if call.rows is not None and (name or folder):
        name = name or call.evaluator.file.entity(call.evaluator.owner).declaration.name
        call.emit(*_rows(call, f"{folder}/{name}" if folder else name))
    return call.result()


def _read_conventions(source: SourceFile) -> None:
    resolver = source.evaluator.resolver
    is_concern = "controllers/concerns/" in source.path
    kinds = (SymbolKind.CLASS, SymbolKind.MODULE) if is_concern else (SymbolKind.CLASS,)
    for entity in (definition.entity for definition in source.definitions(*kinds) if "app/" in source.path):
        if is_concern or is_controller(entity) or is_mailer(resolver, entity):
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
            source.emit(method, *rows_in_heirs(resolver, renderer, method.name, method.entity))
    layout = classes.literal(renderer, "layout")
    names = [f"layouts/{name}" for name in ([layout] if layout else folders[:1] if layout is None else [])]
    if layout or templates_named(resolver, names, source.path):
        source.emit(definition, *render_rows(resolver, names, source.path, Confidence.EXACT))


FRAMEWORK = Framework(
    name="Rails' rendering",
    callees="partial!$",
    typed_calls=r"\brender",
    read_file=_read_conventions,
    name_readers={Place.PARTIAL: _read_partial_in_hash},
    rules=[
        Custom("**.{render,render_to_string,partial!}", _render),
        Custom("**.mail", _mail),
        Custom("*.*", _render, when=lambda call: call.keywords.lazy("partial") is not None),
    ],
)
