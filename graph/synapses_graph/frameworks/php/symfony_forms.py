"""The properties that Symfony's forms read and write, and the types that build them."""

from msgspec.structs import replace

from synapses_graph.frameworks.php._symfony import (
    ACCESSORS,
    CONTROLLER,
    accessors,
    header_argument,
    members_named,
    method_of,
    type_argument,
)
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve import values as resolved
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import ValueSet, instances, union
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.values import Value
from synapses_graph.wiring.written_names import NameUse, edges_to

_VIEW_MEMBERS = ("vars", "parent", "children")
_BUILDERS = ("FormBuilderInterface", "FormInterface")


def _data_of(use: NameUse) -> ValueSet:
    """A form is given its data where it is made. A form type names the class in the option `data_class`."""
    resolver, receivers = use.resolver, instances(use.subject(0))
    if any(not (value.entity.is_library and value.entity.declaration.name in _BUILDERS) for value in receivers):
        return ()
    given = union([type_argument(resolver, use.subject(0), builder) for builder in _BUILDERS])
    types = (a.entity for own in instances(use.subject(1)) for a in resolver.classes.ancestry(own.entity).ancestors)
    return given or next(filter(None, (header_argument(resolver, entity, "data_class") for entity in types)), ())


def _read_field(use: NameUse) -> None:
    """An accessor is preferred to the property, which is then only a guess."""
    owners, (*outer, last) = _data_of(use), use.text.split(".")
    for position, name in enumerate([*outer, last]):
        prefixes = ACCESSORS if position == len(outer) else ACCESSORS[:-1]
        methods, fields = (
            accessors(use.resolver, owners, name, prefixes),
            members_named(use.resolver, owners, f"${name}"),
        )
        use.emit(*edges_to(tuple(methods), Confidence.EXACT, EdgeKind.CALLS))
        use.use_all(tuple(fields), Confidence.LIKELY if methods else Confidence.EXACT)
        owners = union([use.resolver.members.result_of(member) for member in (*fields, *methods[:1])])


def _read_child(resolver: Resolver, form: resolved.Value, name: str, members: ValueSet) -> ValueSet:
    """In a template, a form's field is named after the property that it edits, and may be a form itself."""
    if not isinstance(form, resolved.TypeOrInstance) or not form.is_builtin("FormInterface") or name in _VIEW_MEMBERS:
        return members
    children = []
    for field in members_named(resolver, union(form.type_arguments), f"${name}"):
        child = replace(form, type_arguments=(resolver.members.result_of(field),))
        children.append(resolved.Variable(field.entity, generated_values=(child,), inferred=True))
    return tuple(children)


def _build(call: Call) -> Value:
    call.use(method_of(call.argument("0|type"), "buildForm"), kind=EdgeKind.CALLS, is_likely=True)
    return call.result()


FRAMEWORK = Framework(
    name="Symfony's forms",
    rules=[Custom(f"{CONTROLLER}().createForm", _build)],
    name_readers={"form field": _read_field},
    read_template_member=_read_child,
)
