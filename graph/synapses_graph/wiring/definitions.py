"""The project's own functions, classes and instances, as values."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.terms import Function, TermOp
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, SymbolKind
from synapses_graph.resolve import values as resolved
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.values import Frame, Lazy, Object, Record, Value

if TYPE_CHECKING:
    from synapses_graph.wiring.calls import Call
    from synapses_graph.wiring.evaluator import TermEvaluator


class Definition(Struct, kw_only=True, eq=False):
    evaluator: "TermEvaluator"
    entity: DeclarationRef  # For an anonymous function, this is the symbol around it.
    typed: resolved.Value | None = None  # This is the resolver's value, which knows the type arguments.
    is_instance: bool = False
    receiver: "Definition | None" = None  # A method was read from this class or instance.
    closure: tuple[Frame, int] | None = None  # These are the frame and number of a function that is written as a value.
    call: "Call | None" = None  # It is the result of this call.
    external: Object | None = None  # This is what the constructor of its external base class made.
    fields: Record | None = None  # An instance was made by this struct literal.

    @property
    def name(self) -> str:
        return self.entity.declaration.name.removesuffix("()")

    @property
    def path(self) -> str:
        return self.entity.file.path

    @property
    def id(self) -> str:
        return self.entity.id

    @property
    def key(self) -> int | None:
        return self.entity.symbol_key

    @property
    def is_function(self) -> bool:
        return self.closure is not None or self.entity.declaration.kind in CALLABLE_KINDS

    @property
    def is_anonymous(self) -> bool:
        return self.closure is not None and self.closure[0].terms.functions[self.closure[1]].is_anonymous

    @property
    def is_class(self) -> bool:
        return not self.is_function and not self.is_instance and self.entity.declaration.kind in CLASS_KINDS

    @property
    def declaring_class(self) -> "Definition | None":
        owner = self.evaluator.resolver.classes.declaring_type(self.entity)
        return self.evaluator.definition_of(owner) if owner.declaration.kind in CLASS_KINDS else None

    def instance(self) -> "Definition":
        typed = resolved.shift_type_level((self.typed,), -1) if self.typed else ()
        return self if self.is_instance else replace(self, is_instance=True, typed=next(iter(typed), None))

    def member(self, name: str) -> Value:
        return self.evaluator.members.of(self, name)

    def ancestors(self) -> list["Definition"]:
        """Return the class itself and its ancestors in the project, in lookup order."""
        ancestors = self.evaluator.resolver.classes.ancestry(self.entity).ancestors
        return [self.evaluator.definition_of(a.entity) for a in ancestors if not a.entity.is_library]

    def external_bases(self) -> list[str]:
        """Return the access paths of the external classes that it inherits from, directly or not."""
        members, entities = self.evaluator.resolver.members, [ancestor.entity for ancestor in self.ancestors()]
        bases = [base for e in entities for row in e.declaration.bases for base in members.declared_value(e, row)]
        return [self.evaluator.models.canonical(path) for path in map(_external_path, bases) if path]

    def methods(self) -> dict[str, "Definition"]:
        """Return a class's methods by name, with those that it inherits within the project."""
        found: dict[str, Definition] = {}
        for ancestor in self.ancestors():
            for method in ancestor.own_members(SymbolKind.METHOD):
                found.setdefault(method.name, replace(method, receiver=self.instance()))
        return found

    def constructor(self) -> "Definition | None":
        """Return a class's first constructor, which it may inherit. This is much faster than listing its methods."""
        names = self.entity.file.language.constructors
        for ancestor in self.ancestors():
            file, parent = ancestor.entity.file, ancestor.entity.ordinal
            for ordinal, declared in enumerate(file.outline.declarations):
                if declared.name in names and declared.parent == parent and declared.kind is SymbolKind.METHOD:
                    return replace(self.evaluator.definition_of(file.entity(ordinal)), receiver=self.instance())
        return None

    def own_members(self, *kinds: SymbolKind) -> Iterator["Definition"]:
        """Yield the definitions of these kinds that are directly inside a class or file, with every overload."""
        file, parent = self.entity.file, self.entity.ordinal
        for ordinal, declaration in enumerate(file.outline.declarations):
            if ordinal and declaration.parent == parent and declaration.kind in kinds:
                yield self.evaluator.definition_of(file.entity(ordinal))

    def decorators(self) -> list["Call"]:
        """Return its decorators or annotations, from the top. One without parentheses is a call with no arguments."""
        frame = self.evaluator.frame_of(self.entity.file)
        rows = frame.terms.decorators.get(self.entity.ordinal, ())
        return [self.evaluator.call_at(Lazy(frame, row), decorated=self) for row in rows]

    def function(self) -> tuple[Frame, int, Function] | None:
        """Return a function's frame, number and terms, unless it has nothing to do with wiring."""
        if self.closure:
            frame, number = self.closure
        else:
            frame = self.evaluator.frame_of(self.entity.file)
            number = self.evaluator.function_numbers(frame).get(self.entity.ordinal, -1)
        return (frame, number, frame.terms.functions[number]) if number >= 0 else None

    def results(self) -> list[Value]:
        """Return every value that a function may return."""
        if (found := self.function()) is None or not found[2].result:
            return []
        return self.evaluator.choices.every(Lazy(found[0], found[2].result).value)

    def parameter_values(self) -> Iterator[tuple[str, Lazy]]:
        """Yield each parameter's name with its default and with each of its annotations."""
        if found := self.function():
            for parameter in found[2].parameters:
                rows = (parameter.default, *parameter.annotations)
                yield from (
                    (parameter.name, Lazy(found[0], row))
                    for row in rows
                    if found[0].terms.rows[row][0] != TermOp.UNKNOWN
                )

    def parameter_identity(self, position: int) -> str:
        """Return the id of the router that a function is given at this position."""
        found = self.function()
        return parameter_identity(found[0], found[1], position) if found else ""


def _external_path(value: resolved.Value) -> str:
    if isinstance(value, resolved.TypeOrInstance) and value.entity.file.access_paths:
        return value.entity.access_path
    return value.access_path if isinstance(value, resolved.ExternalValue) else ""


def parameter_identity(frame: Frame, function: int, position: int) -> str:
    return f"{frame.file.path}#{function}({position})"


def interface_parameter_identity(method: Definition, position: int) -> str:
    return f"{method.id}#{position}"


def is_parameter_identity(identity: str) -> bool:
    return identity.endswith(")")


def is_variable_identity(identity: str) -> bool:
    """Return whether a router is known only by the field or variable that holds it."""
    return identity.rpartition("#")[2].startswith("v")
