"""Twig as PHP sees it: renders and their variables, the project's functions and filters, and components."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.frameworks.php._symfony import (
    CONTROLLER,
    GETTERS,
    attributed_classes,
    attributes,
    callable_of,
    full_name,
    members_named,
    method_of,
)
from synapses_graph.frameworks.php._symfony_imports import bundle_folders
from synapses_graph.frameworks.templates._jinja_names import FILTERS, GLOBALS, TESTS
from synapses_graph.frameworks.templates._twig_syntax import COMPONENTS
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.resolve import values as resolved
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, expand
from synapses_graph.wiring.rows import ContextRow, EntryPointRow, ProvidesRow, RenderRow, TemplateRootRow, Variable
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.type_refs import type_refs
from synapses_graph.wiring.values import Record, Value, as_text
from synapses_graph.wiring.written_names import NameUse

_EMAIL = "Symfony.Bridge.Twig.Mime.{Templated,Notification}Email()"
_TEMPLATE = "{Symfony.Bridge.Twig.Attribute,Sensio.Bundle.FrameworkExtraBundle.Configuration}.Template"
_COMPONENT = set(expand("Symfony.UX.{TwigComponent.Attribute.AsTwig,LiveComponent.Attribute.AsLive}Component"))
_NAMESPACES = {"Function": GLOBALS, "Filter": FILTERS, "Test": TESTS}
_KINDS = "{Function,Filter,Test}"


def _variables(context: Value) -> tuple[Variable, ...]:
    fields = context.entries() if isinstance(context, Record) else ()
    return tuple(Variable(name, types) for name, value in fields if (types := type_refs(value.types())))


def _emit_render(call: Call, names: list[Value], contexts: list[Value]) -> None:
    """The row goes on the line of the name, where any string that ends in `.twig` has one already."""
    if texts := tuple(map(as_text, names)):
        call.emit(replace(RenderRow(texts), word=texts[0]))
        call.emit(*(ContextRow(variables, RenderRow(texts)) for variables in map(_variables, contexts) if variables))


def _render(call: Call) -> Value:
    if call.rows is not None:
        context = call.argument("parameters|context|" + ("2" if "Block" in call.name else "1"))
        _emit_render(call, call.items("0|view|name"), [context])
    return call.result()


def _names_twig_file(call: Call) -> bool:
    return call.text("0").endswith(".twig")


def _render_result(call: Call) -> Value:
    if call.decorated is not None and call.rows is not None:
        _emit_render(call, call.items("0|template"), call.decorated.results())
    return None


def _build_email(call: Call) -> Value:
    if call.name != "context":
        _emit_render(call, call.items("0"), [])
    elif variables := _variables(call.argument("0")):
        call.emit(ContextRow(variables, scope="rendered"))
    return call.receiver


def _register(call: Call) -> Value:
    """A closure is no symbol, so the method that it is written in stands for it."""
    namespace = next(namespace for kind, namespace in _NAMESPACES.items() if call.name.endswith(kind))
    function = call.decorated or callable_of(call, "1|callable")
    if name := call.known_text("0|name"):
        is_named = function is not None and not function.is_anonymous
        call.emit(ProvidesRow(namespace, name, function.key if function and is_named else None))
        call.emit(*([EntryPointRow("Twig", function.key)] if function and is_named else []))
    return call.result()


def _add_component(source: SourceFile, owner: Definition, mark: Call) -> None:
    """Its template has the instance as `this`, and each property as a variable."""
    below_namespace = re.split(r"\\Components?\\", full_name(owner.entity), maxsplit=1)[1:] or [owner.name]
    name = mark.known_text("0|name") or below_namespace[0].replace("\\", ":")
    render = RenderRow((mark.known_text("1|template") or f"components/{name.replace(':', '/')}.html.twig",))
    fields = (field for ancestor in owner.ancestors()[::-1] for field in ancestor.own_members(SymbolKind.VARIABLE))
    properties = {field.name[1:]: field for field in fields if field.name.startswith("$")}
    this = type_refs((resolved.TypeOrInstance(owner.entity),))
    variables = (Variable("this", this), Variable("computed", this), *_typed_properties(source, properties))
    hooks = filter(None, [method_of(owner, "mount")])
    source.emit(owner, ProvidesRow(COMPONENTS, name), *(EntryPointRow("Twig", hook.key) for hook in hooks))
    source.emit(owner, *(ProvidesRow(COMPONENTS, f"{name} {key}", field.key) for key, field in properties.items()))
    source.emit_at_decorator(mark, replace(render, word=render.names[0]), ContextRow(variables, render))


def _typed_properties(source: SourceFile, properties: dict[str, Definition]) -> Iterator[Variable]:
    members = source.evaluator.resolver.members
    for name, field in properties.items():
        if types := type_refs(members.declared_value(field.entity, field.entity.declaration.value)):
            yield Variable(name, types)


def _read_file(source: SourceFile) -> None:
    for owner in attributed_classes(source):
        for mark in attributes(owner, _COMPONENT):
            _add_component(source, owner, mark)
    for owner in source.definitions(SymbolKind.CLASS):
        if owner.name.endswith("Bundle"):
            folders = (f + views for f in bundle_folders(source.path) for views in ("Resources/views/", "templates/"))
            name = owner.name.removesuffix("Bundle")
            source.emit(owner, *(TemplateRootRow(p, f, 2) for f in folders for p in (f"@{name}/", f"@!{name}/")))
        if owner.entity.member_row("getGlobals()") and (method := method_of(owner, "getGlobals")):
            contexts = filter(None, map(_variables, method.results()))
            source.emit(method, *(ContextRow(variables, scope="global") for variables in contexts))


def _read_attribute(
    resolver: Resolver, owner: resolved.Value, name: str, plain: resolved.ValueSet
) -> resolved.ValueSet:
    """Twig takes a public property, a method or a getter. Behind a getter, the property is only a guess."""
    fields = tuple(members_named(resolver, (owner,), f"${name}"))
    names = (name, *(prefix + name[:1].upper() + name[1:] for prefix in GETTERS))
    methods = next(filter(None, (members_named(resolver, (owner,), f"{method}()") for method in names)), [])
    if methods:
        return *resolved.as_inferred(fields), *methods
    if fields or not isinstance(owner, resolved.TypeOrInstance):
        return fields
    keys = (f"${name}", f"{name}()", f"get{name[:1].upper()}{name[1:]}()", f"[{name}]")
    found = (resolver.members.lookup(owner, key, owner.entity.file) for key in keys)
    return next(filter(resolved.has_known_value, found), plain)


def _read_template_name(use: NameUse) -> None:
    use.emit(RenderRow((use.text,), Confidence.LIKELY))


FRAMEWORK = Framework(
    name="Twig",
    aliases={"Twig_Environment()": "Twig.Environment()"},
    rules=[
        Custom(f"{CONTROLLER}().{{render,renderView,renderForm,renderBlock,renderBlockView,stream}}", _render),
        Custom("Twig.Environment().render", _render),
        Custom("*.{render,renderView}", _render, when=_names_twig_file),
        Custom(_TEMPLATE, _render_result),
        Custom(f"{_EMAIL}.{{htmlTemplate,textTemplate,context}}", _build_email),
        Custom(f"{_EMAIL}.{{from,to,cc,bcc,replyTo,sender,subject,locale}}", lambda call: call.receiver, is_pure=True),
        Custom(f"{{Twig.Twig,Twig_Simple,Twig.Attribute.AsTwig}}{_KINDS}", _register),
    ],
    typed_calls=r"\.twig|TemplatedEmail|getGlobals",
    read_file=_read_file,
    name_readers={"Twig template": _read_template_name},
    read_template_member=_read_attribute,
)
