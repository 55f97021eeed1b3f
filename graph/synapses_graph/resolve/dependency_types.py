"""What the resolver is told about the types of one family's dependencies, such as an ORM's queries and fields."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.values import TypeOrInstance, ValueSet, Variable

if TYPE_CHECKING:
    from synapses_graph.resolve.evaluator import Resolver

# It is given a class or an instance, and a name that the class does not declare. It returns that member, or nothing.
MemberGenerator = Callable[["Resolver", TypeOrInstance, str], ValueSet]
# It is given a field and its declared values. It returns what reading the field gives, or None to leave them.
FieldReader = Callable[["Resolver", Variable, ValueSet], ValueSet | None]
# It is given a class and a generic base that is written without type arguments. It returns them, or nothing.
TypeArgumentFinder = Callable[["Resolver", DeclarationRef, TypeOrInstance], tuple[ValueSet, ...]]
# It is given a file, and a name that neither the file nor the language binds. It returns what the name means there.
GlobalFinder = Callable[["Resolver", LoadedFile, str], ValueSet]
StubLoader = Callable[[], LoadedFile]


class DependencyTypes(Struct, frozen=True):
    stubbed_names: Mapping[str, tuple[StubLoader, str]] = {}  # It maps an access path to a stub and a name in it.
    member_generators: Sequence[MemberGenerator] = ()
    field_readers: Sequence[FieldReader] = ()
    type_argument_finders: Sequence[TypeArgumentFinder] = ()
    global_finders: Sequence[GlobalFinder] = ()


DependencyTypesByFamily = Callable[[str], DependencyTypes]
