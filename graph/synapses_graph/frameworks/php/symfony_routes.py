"""Symfony's routes: those of attributes and annotations, and those of route files in any format."""

import re
from collections.abc import Iterator
from functools import reduce

from msgspec import json
from msgspec.structs import replace

from synapses_graph.frameworks.descriptors._symfony_routing import RouteImport, Routing
from synapses_graph.frameworks.php._symfony import (
    attributes,
    callable_of,
    controller_named,
    full_name,
    with_parameters,
)
from synapses_graph.frameworks.php._symfony_arguments import fields_in_mappings, fields_in_paths
from synapses_graph.frameworks.php._symfony_configurator import (
    CONFIGURATOR,
    declared_routes,
    keys_of,
    listed_routings,
    localized,
    options_of,
    requirements_in,
)
from synapses_graph.frameworks.php._symfony_imports import BUNDLE, by_locale, imported
from synapses_graph.languages.php.symfony import is_abstract
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.wiring.calls import Call, method_in_name, step_of_call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, expand
from synapses_graph.wiring.patterns import ANY_SEGMENT, Path, parameter, unknown_part
from synapses_graph.wiring.rows import RouteRow, RouterRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import HOLE, has_hole
from synapses_graph.wiring.values import as_text
from synapses_graph.wiring.written_names import NameUse

_SENSIO = "Sensio.Bundle.FrameworkExtraBundle.Configuration"
_ROUTES = {
    *expand("Symfony.Component.Routing.{Attribute,Annotation}.Route"),
    f"{_SENSIO}.Route",
    *expand("FOS.RestBundle.Controller.Annotations.{Route,Get,Post,Put,Patch,Delete,Head,Options}"),
}
_GUARDS = {
    *expand("Symfony.Component.Security.Http.Attribute.{IsGranted,IsCsrfTokenValid}"),
    *expand(f"{_SENSIO}.{{IsGranted,Security}}"),
}
_PARAMETER = re.compile(r"(\.(?=\{[^/]*\}$))?\{(!?)(\w++)(?::[\w.]++)?(?:<(.*?)>)?(\?[^}]*+)?\}")
_APPLICATION = RouterRow("Symfony's router", is_application=True)


def _pattern(resolver: Resolver, path: str, route: Routing) -> Path:
    """The parameters at the end that have defaults may be left out. They are shown as the router lists them."""
    path = "/" + with_parameters(resolver, path).strip().lstrip("/")
    pattern, end, is_optional = "", len(path), True
    for found in reversed(list(_PARAMETER.finditer(path))):
        dot, forced, name, inline, default = found.groups("")
        after = path[found.end() : end]
        is_optional = is_optional and after == ("/" if pattern and after else "") and not forced
        is_optional = is_optional and bool(default or name in route.defaults)
        required = with_parameters(resolver, inline or route.requirements.get(name, "")).strip("^$")
        regex = required if required and not has_hole(required) else ANY_SEGMENT
        encoded = parameter(f"{dot}{{{forced}{name}}}", rf"\.(?:{regex})" if dot else regex, is_optional=is_optional)
        pattern, end = encoded + after + pattern, found.start()
    pattern = HOLE.sub(lambda found: unknown_part(found[1]), path[:end] + pattern)
    return Path(pattern, is_appended=True, takes_first_match=not route.has_priority)


def _rows(resolver: Resolver, file: str, route: Routing, *, is_attribute: bool = False) -> Iterator[RouteRow]:
    for copy in imported(resolver, file, route, is_attribute=is_attribute):
        for locale, path in copy.paths.items():
            name, aliases = (f"{copy.name}.{locale}", (copy.name,)) if locale else (copy.name, ())
            pattern = _pattern(resolver, path, copy)
            yield RouteRow(_APPLICATION.id, "", pattern, copy.methods, name, aliases=(*aliases, *copy.aliases))


def _listed_rows(resolver: Resolver, file: LoadedFile, route: Routing) -> list[RouteRow]:
    handler = next((method.entity.symbol_key for method in controller_named(resolver, file, route.controller)), None)
    return [replace(row, handler=handler) for row in _rows(resolver, file.path, route)]


def _read_listed_route(use: NameUse) -> None:
    use.emit(_APPLICATION, *_listed_rows(use.resolver, use.file, json.decode(use.text, type=Routing)))


def _within(outer: Routing, route: Routing) -> Routing:
    return replace(
        route,
        name=outer.name + route.name,
        paths={locale: prefix + path for locale, prefix, path in by_locale(outer, route)},
        methods=tuple(dict.fromkeys(outer.methods + route.methods)),
        requirements=outer.requirements | route.requirements,
        defaults=outer.defaults + route.defaults,
        has_priority=outer.has_priority or route.has_priority,
    )


def _options(attribute: Call) -> Routing:
    shortcuts = tuple(f"_{key}" for key in ("locale", "format") if attribute.keywords.lazy(key))
    return Routing(
        name=attribute.known_text("name|1"),
        paths=localized(attribute.argument("0|path|value")),
        methods=attribute.methods("methods|6") or tuple(filter(None, [method_in_name(attribute.name)])),
        requirements=requirements_in(attribute.argument("requirements|2")),
        defaults=keys_of(attribute.argument("defaults|4")) + shortcuts,
        has_priority=attribute.keywords.lazy("priority") is not None,
        aliases=tuple(map(as_text, attribute.items("alias"))),
    )


def _default_name(class_name: str, method: str, count: int) -> str:
    name = f"{class_name}_{method}".replace("\\", "_").lower() + (f"_{count}" if count else "")
    name = re.sub(r"(?:bundle|controller)_", "_", name)
    name = re.sub(r"action(_\d+)?$", r"\1", name) if method.endswith(("Action", "_action")) else name
    return name.replace("__", "_")


def _add_action(source: SourceFile, owner: Definition, method: Definition, outer: Routing, marks: list[Call]) -> None:
    class_name, unnamed, resolver = full_name(owner.entity), 0, source.evaluator.resolver
    guards = tuple(dict.fromkeys(step_of_call(g) for d in (owner, method) for g in attributes(d, _GUARDS)))
    with_default = tuple(p.name[1:] for p in found[2].parameters if p.default) if (found := method.function()) else ()
    aliases = (f"{class_name}::{method.name}", *([class_name] if method.name == "__invoke" else ()))
    if method.entity.file is source.evaluator.file:
        source.emit(method, *fields_in_mappings(method))
    for mark in marks:
        own = _options(mark)
        name = own.name or _default_name(class_name, method.name, unnamed)
        unnamed += not own.name
        own = replace(own, name=name, defaults=own.defaults + with_default, aliases=own.aliases + aliases)
        routes = _rows(resolver, source.path, _within(outer, own), is_attribute=True)
        rows = [replace(row, handler=method.key, steps=guards) for row in routes]
        if mark.frame.file is source.evaluator.file:
            source.emit_at_decorator(mark, _APPLICATION, *rows, *fields_in_paths(method, own.paths.values()))
        else:
            source.emit(owner, _APPLICATION, *rows)


def _add_controller(source: SourceFile, owner: Definition) -> None:
    """A class's own attribute gives its methods a prefix. If none of them has a route, it is that of `__invoke`."""
    methods, own = owner.methods(), attributes(owner, _ROUTES)
    actions = [(method, marks) for method in methods.values() if (marks := attributes(method, _ROUTES))]
    for method, marks in actions:
        _add_action(source, owner, method, _options(own[0]) if own else Routing(), marks)
    if own and not actions and "__invoke" in methods:
        _add_action(source, owner, methods["__invoke"], Routing(), own)


def _add_configured_routes(source: SourceFile) -> None:
    for call, listed in listed_routings(source.evaluator):
        if not isinstance(listed, RouteImport):
            rows = _listed_rows(source.evaluator.resolver, source.evaluator.file, listed)
            source.emit_at_call(call.lazy, _APPLICATION, *(replace(row, word=listed.name) for row in rows))
    for call, own, collections in declared_routes(source.evaluator):
        route = reduce(lambda inner, outer: _within(outer, inner), collections, own)
        controller = options_of(call).get("controller")
        handler = callable_of(controller, "0") if controller else None
        for row in _rows(source.evaluator.resolver, source.path, route):
            source.emit_at_call(call.lazy, _APPLICATION, replace(row, handler=handler.key if handler else None))


def _read_file(source: SourceFile) -> None:
    evaluator = source.evaluator
    for owner in source.definitions(SymbolKind.CLASS):
        ancestors = owner.ancestors() if "Controller" in owner.name else [owner]
        has_attributes = any(evaluator.frame_of(ancestor.entity.file).terms.decorators for ancestor in ancestors)
        if has_attributes and not is_abstract(owner.entity.declaration):
            _add_controller(source, owner)
    if any(term[1] in ("add()", "config()") for term in evaluator.frame_of(evaluator.file).terms.rows):
        _add_configured_routes(source)


FRAMEWORK = Framework(
    name="Symfony's routes",
    indexed_patterns=(CONFIGURATOR, BUNDLE),
    read_file=_read_file,
    name_readers={"Symfony route": _read_listed_route},
)
