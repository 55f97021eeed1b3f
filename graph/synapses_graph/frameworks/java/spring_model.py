"""The attributes that Spring's handlers give their views, and the properties that the views read from them."""

from collections.abc import Iterator

from synapses_graph.model import SymbolKind
from synapses_graph.resolve import values as resolved
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ContextRow, Variable
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.type_refs import type_refs
from synapses_graph.wiring.values import Value

_MODEL = "org.springframework.{ui.Model,ui.ModelMap,web.servlet.ModelAndView}()"


def _attributes(name: str, values: resolved.ValueSet) -> Iterator[Variable]:
    """Without a name, an attribute is named after its class, or for a collection after its items' class."""
    for value in (value for value in values if isinstance(value, resolved.TypeOrInstance)):
        items = [item for group in value.type_arguments[-1:] for item in group] if value.entity.is_library else [value]
        if own := [item for item in items if isinstance(item, resolved.TypeOrInstance) and not item.entity.is_library]:
            default = own[0].entity.declaration.name + ("List" if value.entity.is_library else "")
            yield Variable(name or default[0].lower() + default[1:], type_refs((value,)))


def _add_attribute(call: Call) -> Value:
    if call.rows is not None and call.positional:
        name = call.known_text("0") if len(call.positional) > 1 else ""
        if (name or len(call.positional) == 1) and (variables := [*_attributes(name, call.positional[-1].types())]):
            call.emit(ContextRow(tuple(variables), scope="rendered"))
    return call.receiver


def _is_on_model(call: Call) -> bool:
    return "model" in call.lazy.label().lower().rpartition(".")[0]


def _read_handlers(source: SourceFile) -> None:
    decorated = source.evaluator.frame_of(source.evaluator.file).terms.decorators
    for method in source.definitions(SymbolKind.METHOD) if decorated else ():
        if method.entity.ordinal in decorated and (variables := tuple(_declared_attributes(method))):
            source.emit(method, ContextRow(variables, scope="rendered"))


def _declared_attributes(method: Definition) -> Iterator[Variable]:
    """Spring binds a handler's parameter from the request and puts it in the model, as it does a method's result."""
    members, entity = method.evaluator.resolver.members, method.entity
    for annotation in method.decorators():
        if annotation.name == "ModelAttribute":
            name = annotation.known_text("value|name")
            yield from _attributes(name, members.declared_value(entity, entity.declaration.value))
        elif annotation.name.endswith("Mapping") and (found := method.function()):
            for row, parameter in zip(entity.declaration.parameters, found[2].parameters, strict=False):
                values = members.declared_value(entity, row)
                yield from (*_attributes("", values), *_attributes(parameter.name, values))


def _read_property(resolver: Resolver, bean: resolved.Value, name: str, fields: resolved.ValueSet) -> resolved.ValueSet:
    """A view reads a property through its getter, and may call a method by its own name."""
    if not isinstance(bean, resolved.TypeOrInstance):
        return fields
    capitalized = name[:1].upper() + name[1:]
    methods = (
        resolver.members.lookup(bean, f"{n}()", bean.entity.file)
        for n in (f"get{capitalized}", f"is{capitalized}", name)
    )
    found = next(filter(resolved.has_known_value, methods), ())
    getters = [f for f in resolved.function_values(found) if f.accepts_arity(0)]
    return (*fields, *(getters or found))


FRAMEWORK = Framework(
    name="Spring's model",
    # Each alternative starts with a letter, which lets `re` skip ahead.
    typed_calls=r"addAttribute|addObject|model\[|put\b(?<=[mM]odel\.put)|put(?<=^put)(?:\(\))?$",
    rules=[
        Custom(f"{_MODEL}.{{addAttribute,addObject}}", _add_attribute),
        Custom("*.{addAttribute,put}", _add_attribute, when=_is_on_model),
    ],
    read_file=_read_handlers,
    read_template_member=_read_property,
)
