"""The handlers of Razor Pages. A page's own file gives them their pattern (`templates/razor.py`)."""

import re

from synapses_graph.frameworks.csharp import _actions
from synapses_graph.frameworks.csharp._routing import TEMPLATES
from synapses_graph.frameworks.templates._razor_names import page_name, page_router, place_of
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.values import TypeOrInstance
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RenderRow, RouteRow, RouterRow, SupersedesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.values import Object

_HANDLER = re.compile(r"On(Get|Post|Put|Patch|Delete|Head|Options)([A-Z]\w*?)??(?:Async)?")


def _read_page_model(file: SourceFile) -> None:
    if not file.path.endswith(".cshtml.cs"):
        return
    for model in file.definitions(SymbolKind.CLASS):
        if any(base.endswith("PageModel") for base in model.external_bases()) and not _actions.attributes(
            model, "abstract"
        ):
            _declare_handlers(file, model)


def _declare_handlers(file: SourceFile, model: Definition) -> None:
    view, place, parts = file.path.removesuffix(".cs"), place_of(file.path), _actions.parts_of(model)
    router, steps = page_router(view), tuple(_actions.guards(parts))
    handlers = [
        (method, found[1].upper(), found[2] or "")
        for method, *_ in _actions.methods_with_overridden(parts)
        if (found := _HANDLER.fullmatch(method.name)) and not _actions.attributes(method, "NonHandler")
    ]
    # A page that has no handler for GET is still shown, by the route that its own file declares.
    if any((verb, name) == ("GET", "") for _, verb, name in handlers):
        file.emit(model, SupersedesRow(router))
    file.emit(model, RouterRow(router, needs_mount=True))
    for method, verb, name in handlers:
        aliases, query = (page_name(place.area, place.name, name),), f"handler={name}" if name else ""
        route = RouteRow(router, "", TEMPLATES.parse(""), (verb,), "", method.key, steps, aliases=aliases, query=query)
        # A handler that returns nothing shows the page. Any other does so by calling `Page`.
        renders = [RenderRow((view,))] if _returns_nothing(method) else []
        file.emit(method if method.path == file.path else model, route, *renders)


def _returns_nothing(method: Definition) -> bool:
    members = method.evaluator.members
    results = method.evaluator.resolver.members.declared_value(method.entity, method.entity.declaration.value)
    is_generic = any(isinstance(result, TypeOrInstance) and result.type_arguments for result in results)
    result = members.from_resolved(results, "")
    return isinstance(result, Object) and result.path in ("Void()", "Task()") and not is_generic


FRAMEWORK = Framework(name="Razor Pages", read_file=_read_page_model)
