"""The resources of JAX-RS, which Jersey, RESTEasy, Quarkus and Dropwizard implement."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.java._annotations import (
    Annotated,
    AnnotatedClass,
    annotated_classes,
    by_bare_name,
    place_of,
)
from synapses_graph.frameworks.java._urls import UNKNOWN_BASE, expand_template, join_url
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, expand
from synapses_graph.wiring.patterns import Path, PathSyntax
from synapses_graph.wiring.rows import HTTP_METHODS, MountRow, RequestRow, RouteRow, RouterRow, Row
from synapses_graph.wiring.source_file import SourceFile

_PACKAGE = "{jakarta,javax}.ws.rs"
_PATH = set(expand(f"{_PACKAGE}.Path"))
_APPLICATION_PATH = set(expand(f"{_PACKAGE}.ApplicationPath"))
_VERBS = set(expand(f"{_PACKAGE}.{{{','.join(HTTP_METHODS)},HttpMethod}}"))
_REST_CLIENT = {"org.eclipse.microprofile.rest.client.inject.RegisterRestClient"}
_NAME_BINDING = set(expand(f"{_PACKAGE}.NameBinding"))  # A project's annotation that has this selects a filter.
_GUARDS = {*expand("{jakarta,javax}.annotation.security.{RolesAllowed,DenyAll}"), "io.quarkus.security.Authenticated"}
_PERMIT_ALL = set(expand("{jakarta,javax}.annotation.security.PermitAll"))
_ALL = _PATH | _APPLICATION_PATH | _VERBS | _REST_CLIENT | _NAME_BINDING | _GUARDS | _PERMIT_ALL
_SYNTAX = PathSyntax(parameter=r"\{\s*\w[\w.-]*\s*(?::\s*(?P<type>(?:[^{}]|\{[^{}]*\})+?)\s*)?\}", has_regex_types=True)


def _read_file(source: SourceFile) -> None:
    # An application's path applies to the resources of its own Maven or Gradle module.
    module, is_in_module, _ = f"/{source.path}".rpartition("/src/")
    root = RouterRow(f"jaxrs:{module if is_in_module else ''}", is_application=True)
    for owner in annotated_classes(source):
        if owner.definition.entity.is_interface and owner.first(_REST_CLIENT):
            for method in owner.methods():
                source.emit(place_of(method, owner), *_requests(owner, method))
        elif owner.is_concrete and owner.first(_APPLICATION_PATH):
            prefix = _SYNTAX.parse(_value(owner, _APPLICATION_PATH).removesuffix("/*"))
            source.emit(owner.definition, root, MountRow("", root.id, prefix))
        elif owner.is_concrete and not owner.first(_REST_CLIENT):
            _add_resource(source, root, owner)


def _add_resource(source: SourceFile, root: RouterRow, resource: AnnotatedClass) -> None:
    """A class without a path is a sub-resource, whose prefix is unknown until a locator returns it."""
    router = RouterRow(resource.definition.id, needs_mount=True)
    mounts: list[Row] = [router]
    if resource.first(_PATH):
        mounts += [root, MountRow(root.id, router.id, _path(resource))]
    for method in resource.methods():
        # A method that has a path or a verb of its own inherits neither.
        declared = next((a.declared for a in method.all(_PATH | _VERBS)), None)
        if declared is None:
            continue
        mapped, rows = Annotated([declared]), list[Row]()
        steps = method.steps(_GUARDS) or (() if method.first(_PERMIT_ALL) else resource.steps(_GUARDS))
        steps += resource.steps(_NAME_BINDING) + method.steps(_NAME_BINDING)
        if verbs := _verbs(mapped):
            handler = method.definition.key
            rows = [RouteRow(router.id, "", _path(mapped), verbs, handler=handler, steps=steps, is_unordered=True)]
        elif mapped.first(_PATH):
            located = _located_classes(method.definition)
            rows = [MountRow(router.id, child, _path(mapped), steps=steps) for child in located]
        if rows:
            source.emit(place_of(method, resource), *mounts, *rows)


def _value(annotated: Annotated, paths: set[str]) -> str:
    return "".join(annotation.texts("value")[:1]) if (annotation := annotated.first(paths)) else ""


def _path(annotated: Annotated) -> Path:
    return _SYNTAX.parse(_value(annotated, _PATH))


def _verbs(method: Annotated) -> tuple[str, ...]:
    """A project can define a method of its own with `@HttpMethod`. Retrofit's `@GET` differs in having a value."""
    verb = method.first(_VERBS)
    if verb is not None and verb.name == "HttpMethod":
        return tuple(re.findall(r"[A-Z]{3,}", "".join(verb.texts("value")))[-1:])
    return (verb.name,) if verb and not verb.attribute("value") else ()


def _located_classes(locator: Definition) -> list[str]:
    found = [result for result in locator.results() if isinstance(result, Definition) and not result.is_function]
    if not found and locator.typed is not None:
        evaluator = locator.evaluator
        declared = evaluator.resolver.calls.call_results((locator.typed,), (), evaluator.file)
        found = [result] if isinstance(result := evaluator.members.from_resolved(declared, ""), Definition) else []
    return list(dict.fromkeys(definition.id for definition in found))


def _requests(client: AnnotatedClass, method: Annotated) -> Iterator[RequestRow]:
    base = next((uri for annotation in client.all(_REST_CLIENT) for uri in annotation.texts("baseUri")), UNKNOWN_BASE)
    for verb in _verbs(method):
        yield RequestRow(expand_template(join_url(base, _value(client, _PATH), _value(method, _PATH))), verb)


FRAMEWORK = Framework(
    name="JAX-RS",
    aliases=by_bare_name(_ALL),
    read_file=_read_file,
)
