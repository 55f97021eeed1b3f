"""Read the strings and types of a C# call or attribute, and tie its strings to members."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from synapses_graph.languages.csharp.written_names import MEMBER_MARK, Subject
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import Member, TypeOrInstance, ValueSet, Variable
from synapses_graph.wiring.models import Stub
from synapses_graph.wiring.written_names import NameUse, edges_to


def stub(name: str, *exports: str) -> Stub:
    """An export `*.Name` is an extension method, and `**.Name` is a generic method of any unknown receiver."""
    return Stub(Path(__file__).with_name("stubs") / f"{name}.stub.cs", exports)


def strings(use: NameUse, *arguments: str) -> list[str]:
    """Return the strings of these keywords or positions, or of all positions if none is given."""
    pairs = (line.partition("=") for line in use.text.splitlines())
    return [text for key, _, text in pairs if (key in arguments if arguments else key.isdigit())]


def anonymous_members(use: NameUse) -> list[str]:
    pairs = (line.partition("=") for line in use.text.splitlines())
    return [text for key, _, text in pairs if key.endswith(MEMBER_MARK)]


def argument(use: NameUse, position: int) -> ValueSet:
    return use.subject(Subject.ARGUMENTS + position)


def project_class(values: ValueSet) -> TypeOrInstance | None:
    return next((v for v in values if isinstance(v, TypeOrInstance) and v.entity.symbol_key is not None), None)


def type_arguments(resolver: Resolver, values: ValueSet, stub_type: str) -> tuple[ValueSet, ...]:
    """Return what a value binds the type parameters of a stub's type to, if it is of that type."""
    for value in values:
        for ancestor in resolver.classes.ancestry(value.entity).ancestors if isinstance(value, TypeOrInstance) else ():
            if ancestor.is_builtin(stub_type) and (base := resolver.classes.upcast(value, ancestor.entity)):
                return base.type_arguments
    return ()


def first_type_argument(use: NameUse, values: ValueSet, *stub_types: str) -> TypeOrInstance | None:
    found = (type_arguments(use.resolver, values, stub_type) for stub_type in stub_types)
    return next((project_class(arguments[0]) for arguments in found if arguments), None)


def element_or_self(resolver: Resolver, values: ValueSet) -> ValueSet:
    return next(iter(type_arguments(resolver, values, "IEnumerable")), values)


def decorated(use: NameUse) -> DeclarationRef | None:
    """Return the definition that has an attribute."""
    return next((v.entity for v in use.referents(Subject.RECEIVER) if isinstance(v, Member | TypeOrInstance)), None)


def class_of_attribute(use: NameUse) -> TypeOrInstance | None:
    """Return the class that has an attribute, or whose member has it."""
    for value in use.referents(Subject.RECEIVER):
        if isinstance(value, Member | TypeOrInstance):
            is_member = isinstance(value, Member)
            return TypeOrInstance(use.resolver.classes.declaring_type(value.entity) if is_member else value.entity)
    return None


def members_named(use: NameUse, owner: TypeOrInstance | None, name: str) -> ValueSet:
    return use.resolver.classes.member(owner, name, owner) if owner else ()


def use_members(
    use: NameUse, owner: TypeOrInstance | None, names: Iterable[str], kind: EdgeKind = EdgeKind.REFERENCES
) -> None:
    """Use each member on the line where its name is written. A name with dots goes on through the members' types."""
    for path in names:
        current = owner
        for name in path.strip().split("."):
            members = members_named(use, current, name)
            use.emit(*(replace(edge, word=name) for edge in edges_to(members, Confidence.EXACT, kind)))
            current = project_class(element_or_self(use.resolver, use.resolver.members.variables_to_values(members)))


def call_members(use: NameUse, owner: TypeOrInstance | None, names: Iterable[str]) -> None:
    for name in names:
        use.emit(*edges_to(members_named(use, owner, name), Confidence.LIKELY, EdgeKind.CALLS))


def properties(resolver: Resolver, owner: TypeOrInstance) -> Iterator[Variable]:
    """Yield a class's properties, with those that it inherits within the project."""
    ancestors = [a.entity for a in resolver.classes.ancestry(owner.entity).ancestors if not a.entity.is_library]
    names = (name for entity in ancestors for name in entity.declaration.members or () if name.isidentifier())
    for name in dict.fromkeys(names):
        for value in resolver.classes.member(owner, name, owner):
            if isinstance(value, Variable) and value.entity.declaration.is_property:
                yield value
