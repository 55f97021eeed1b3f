"""The annotated controllers of Spring MVC and WebFlux, and the interfaces from which Spring makes clients."""

from collections.abc import Iterator

from synapses_graph.frameworks.java._annotations import (
    Annotated,
    AnnotatedClass,
    Annotation,
    annotated_classes,
    by_bare_name,
    place_of,
)
from synapses_graph.frameworks.java._spring import APPLICATION, SYNTAX, view_rows
from synapses_graph.frameworks.java._urls import UNKNOWN_BASE, expand_template, join_url, with_defaults
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import method_in_name
from synapses_graph.wiring.models import Framework, expand
from synapses_graph.wiring.patterns import Path
from synapses_graph.wiring.rows import RequestRow, RouteRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import hole
from synapses_graph.wiring.values import Object

_WEB = "org.springframework.web.bind.annotation"
_MAPPINGS = {
    *expand(f"{_WEB}.{{Request,Get,Post,Put,Patch,Delete}}Mapping"),
    *expand("org.springframework.web.service.annotation.{Http,Get,Post,Put,Patch,Delete}Exchange"),
}
_RESPONSE_BODY = set(expand(f"{_WEB}.{{ResponseBody,RestController,RestControllerAdvice}}"))
_CONTROLLERS = {
    "org.springframework.stereotype.Controller",
    f"{_WEB}.RestController",
    *expand("org.springframework.data.rest.webmvc.{RepositoryRest,BasePathAware}Controller"),
}
_CALLBACKS = set(expand(f"{_WEB}.{{ModelAttribute,InitBinder}}"))
_EXCEPTION_HANDLER = {f"{_WEB}.ExceptionHandler"}
_FEIGN_CLIENT = set(expand("org.springframework.cloud.{openfeign,netflix.feign}.FeignClient"))
_GUARDS = {
    *expand("org.springframework.security.access.{prepost.PreAuthorize,prepost.PostAuthorize,annotation.Secured}"),
    *expand("{jakarta,javax}.annotation.security.{RolesAllowed,DenyAll}"),
}
_ALL = _MAPPINGS | _RESPONSE_BODY | _CONTROLLERS | _CALLBACKS | _EXCEPTION_HANDLER | _FEIGN_CLIENT | _GUARDS


def _read_file(source: SourceFile) -> None:
    for owner in annotated_classes(source):
        methods = owner.methods()
        if _is_controller(owner):
            _add_routes(source, owner, methods)
        for method in (m for m in methods if place_of(m, owner) is m.definition):
            if owner.definition.entity.is_interface:
                source.emit(method.definition, *_requests(owner, method))
            if method.first(_MAPPINGS | _EXCEPTION_HANDLER):
                _add_views(source, owner, method)


def _is_controller(owner: AnnotatedClass) -> bool:
    """Before Spring 6, a bean needed only a mapping. One that comes from an interface may be a client's."""
    mappings = [mapping.declared for mapping in owner.all(_MAPPINGS)]
    has_own_mapping = any(declared and not declared.entity.is_interface for declared in mappings)
    return owner.is_concrete and (has_own_mapping or owner.first(_CONTROLLERS) is not None)


def _add_routes(source: SourceFile, controller: AnnotatedClass, methods: list[Annotated]) -> None:
    outer = controller.first(_MAPPINGS)
    callbacks = [m.definition.key for m in methods if m.first(_CALLBACKS) and not m.first(_MAPPINGS)]
    # A build generates such an interface from an OpenAPI description, so its mappings are not in the repository.
    has_generated_api = any(base.endswith("Api") for base in controller.definition.external_bases())
    for method in methods:
        mapping = method.first(_MAPPINGS)
        is_generated = has_generated_api and len(method.declarations) == 1 and method.first({"Override"})
        if mapping is None and not is_generated:
            continue
        for prefix, path in _paths(outer, mapping, "" if mapping else hole(method.definition.name)):
            # Spring drops a prefix's last `/*` when a path follows it.
            outer_pattern = SYNTAX.parse(prefix.removesuffix("/*") if path else prefix).after("")
            route = RouteRow(
                APPLICATION.id,
                "",
                Path(SYNTAX.parse(path).after(outer_pattern)),
                _methods(outer, mapping),
                handler=method.definition.key,
                steps=method.steps(_GUARDS) or controller.steps(_GUARDS),
                callbacks=tuple(key for key in callbacks if key is not None),
                is_unordered=True,
            )
            source.emit(place_of(method, controller), APPLICATION, route)


def _paths(outer: Annotation | None, mapping: Annotation | None, default: str = "") -> list[tuple[str, str]]:
    prefixes, paths = (a.texts("value", "path", "url") if a else [] for a in (outer, mapping))
    return [(with_defaults(prefix), with_defaults(path)) for prefix in prefixes or [""] for path in paths or [default]]


def _methods(*mappings: Annotation | None) -> tuple[str, ...]:
    """The methods that a class's mapping names are added to those of each of its handlers."""
    names = []
    for mapping in filter(None, mappings):
        names += [mapping.name, *(v.path if isinstance(v, Object) else str(v) for v in mapping.values("method"))]
    return tuple(dict.fromkeys(filter(None, map(method_in_name, names))))


def _requests(interface: AnnotatedClass, method: Annotated) -> Iterator[RequestRow]:
    client, outer, mapping = interface.first(_FEIGN_CLIENT), interface.first(_MAPPINGS), method.first(_MAPPINGS)
    if mapping is None or not (client or mapping.name.endswith("Exchange")):
        return
    host, base = ("".join(client.texts(name)[:1]) if client else "" for name in ("url", "path"))
    for prefix, path in _paths(outer, mapping):
        url = join_url(with_defaults(host), with_defaults(base), prefix, path)
        url = url if host or "://" in url else join_url(UNKNOWN_BASE, url)
        yield RequestRow(expand_template(url), next(iter(_methods(mapping, outer)), "GET"))


def _add_views(source: SourceFile, owner: AnnotatedClass, method: Annotated) -> None:
    if not (owner.first(_RESPONSE_BODY) or method.first(_RESPONSE_BODY)):
        # A base class does not say whether its subclasses write the result to the response.
        confidence = Confidence.EXACT if owner.is_concrete else Confidence.LIKELY
        for result in method.definition.results():
            source.emit(method.definition, *view_rows(result, confidence))


FRAMEWORK = Framework(
    name="Spring",
    syntax=SYNTAX,
    aliases=by_bare_name(_ALL),
    read_file=_read_file,
)
