"""Find the functions that the language calls without their name being written: operators, conversions and the like.

An operator that is not a method of its first operand is published under the names of its parameters' types, and a
conversion under the name of the type that declares it. So a use reads only the files that concern its own types.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.languages.facts import EXPLICIT_CONVERSION, IMPLICIT_CONVERSION, operator_key
from synapses_graph.resolve.calls import Arguments, CallResolver
from synapses_graph.resolve.classes import ClassLookup
from synapses_graph.resolve.members import MemberLookup
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile, OutlineLoader
from synapses_graph.resolve.overloads import CONVERSION_COST, MISMATCH_COST
from synapses_graph.resolve.packages import PackageLookup
from synapses_graph.resolve.values import (
    ExternalValue,
    FunctionValue,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    as_ambiguous,
    as_inferred,
    function_values,
)


class ImplicitCalls:
    def __init__(
        self,
        loader: OutlineLoader,
        packages: PackageLookup,
        classes: ClassLookup,
        members: MemberLookup,
        calls: CallResolver,
    ) -> None:
        self._loader = loader
        self._packages = packages
        self._classes = classes
        self._members = members
        self._calls = calls

    def methods(self, name: str, receivers: ValueSet, arguments: Arguments, file: LoadedFile) -> ValueSet:
        """Return the method that a statement calls on a value, such as the one that disposes of it."""
        found: list[Value] = []
        for receiver in receivers:
            if not receiver.type_level and not _is_pointer(receiver):
                members = self._members.lookup(receiver, name, file)
                chosen = function_values(self._calls.choose_overloads(members, arguments, file.language))
                fitting = [function for function in chosen if function.accepts_arity(len(arguments))]
                found += [f for f in fitting if not f.ambiguous or _is_project_object(receiver)]
        return tuple(found)

    def operators(self, name: str, operands: Arguments, file: LoadedFile) -> ValueSet:
        found = self._best_operators(name, operands, file) if self._is_defined(name, file) else ()
        rewritten = file.language.rewritten_operators.get(name)
        return found or (self.operators(rewritten, operands, file) if rewritten else ())

    def _is_defined(self, name: str, file: LoadedFile) -> bool:
        """Most projects define few operators, and then no operand has to be evaluated."""
        return bool(self._loader.lookup(f"{file.language.family}:{operator_key(name)}"))

    def _best_operators(self, name: str, operands: Arguments, file: LoadedFile) -> ValueSet:
        passed = [operands[position] for position in range(len(operands))]
        objects = [value for values in passed for value in values if _is_project_object(value)]
        if not objects:
            return ()
        methods = [m for v in passed[0] if v in objects for m in self._members.lookup_declared(v, name, file)]
        candidates = [(method, passed[1:]) for method in function_values(methods)]
        for function in map(FunctionValue, self._published(name, objects, file)):
            if any(self._takes(function, position, values) for position, values in enumerate(passed)):
                candidates.append((function, passed))
        fitting = [(f, arguments) for f, arguments in candidates if f.accepts_arity(len(arguments))]
        costs = {f: self._calls.overloads.call_cost(f, arguments) for f, arguments in fitting}
        # C++ also converts an operand with any constructor.
        limit = MISMATCH_COST if file.language.has_includes else CONVERSION_COST
        if (lowest := min(costs.values(), default=limit)) >= limit:
            return ()
        best = _one_of([function for function, cost in costs.items() if cost == lowest])
        return as_inferred(best) if lowest >= CONVERSION_COST or any(value.inferred for value in objects) else best

    def _published(self, name: str, objects: list[Value], file: LoadedFile) -> Iterator[DeclarationRef]:
        types = [value.entity for value in objects if isinstance(value, TypeOrInstance)]
        ancestors = [ancestor.entity for entity in types for ancestor in self._classes.ancestry(entity).ancestors]
        for type_name in dict.fromkeys(entity.declaration.name for entity in ancestors if not entity.is_library):
            for function in self._packages.declarations_for_key(file.language, operator_key(name, type_name)):
                is_local = function.declaration.has_internal_linkage and not file.language.is_header(function.file.path)
                if function.file is file or not is_local:
                    yield function

    def _takes(self, function: FunctionValue, position: int, values: ValueSet) -> bool:
        rows = function.entity.declaration.parameters[position : position + 1]
        formals = [formal for row in rows for formal in self._members.declared_value(function.entity, row)]
        objects = filter(_is_project_object, values)
        return any(self._is_a(value, formal) for value in objects for formal in formals if _is_project_object(formal))

    def has_conversions(self, file: LoadedFile) -> bool:
        return self._is_defined(IMPLICIT_CONVERSION, file)

    def conversions(self, operands: Arguments, file: LoadedFile, *, is_explicit: bool = False) -> ValueSet:
        """Return the function that turns the first operand into a value like the second."""
        kinds = (IMPLICIT_CONVERSION, EXPLICIT_CONVERSION) if is_explicit else (IMPLICIT_CONVERSION,)
        names = [name for name in kinds if self._is_defined(name, file)]
        if not names or len(values := operands[0]) != 1 or len(expected := operands[1]) != 1:
            return ()
        value, wanted = values[0], expected[0]
        objects = [side for side in (value, wanted) if _is_project_object(side)]
        if not objects or value.type_level or self._is_a(value, wanted):
            return ()
        declared = dict.fromkeys(function for name in names for function in self._published(name, objects, file))
        ranks = {}
        for entity in declared:
            owner = self._classes.declaring_type(entity)
            for side in objects:
                if declaring_class := self._classes.upcast(side, owner):
                    function = FunctionValue(entity, side, declaring_class)
                    if (rank := self._conversion_rank(function, value, wanted)) is not None:
                        ranks[FunctionValue(entity, inferred=value.inferred)] = rank
        return _one_of([function for function, rank in ranks.items() if rank == min(ranks.values())])

    def _conversion_rank(self, function: FunctionValue, value: Value, wanted: Value) -> int | None:
        """Count the ends of a conversion that fit only through a base type. Return None if one does not fit."""
        rows = function.entity.declaration.parameters
        sources = self._members.value_for_receiver(function, rows[0]) if rows else (function.receiver,)
        pairs = [(value, next(iter(sources), None)), (next(iter(self._members.result_of(function)), None), wanted)]
        if not all(actual and formal and self._is_a(actual, formal) for actual, formal in pairs):
            return None
        return sum(_entity_of(actual) is not _entity_of(formal) for actual, formal in pairs)

    def _is_a(self, value: Value, formal: Value) -> bool:
        if isinstance(formal, TypeOrInstance):
            return _is_pointer(value) == _is_pointer(formal) and self._classes.upcast(value, formal.entity) is not None
        if isinstance(formal, ExternalValue):
            return isinstance(value, ExternalValue) and bool(value.name) and value.name == formal.name
        return isinstance(formal, TypeVariable) and isinstance(value, TypeVariable) and value.name == formal.name


def _entity_of(value: Value | None) -> DeclarationRef | None:
    return value.entity if isinstance(value, TypeOrInstance) else None


def _is_pointer(value: Value) -> bool:
    return isinstance(value, TypeOrInstance | TypeVariable) and value.pointer_depth > 0


def _is_project_object(value: Value) -> bool:
    return type(value) is TypeOrInstance and not (value.type_level or value.pointer_depth or value.entity.is_library)


def _one_of(functions: list[FunctionValue]) -> ValueSet:
    """Functions that fit equally well are variants of one, such as `const` and not, or else no choice can be made."""
    defined = [function for function in functions if not function.entity.declaration.is_prototype] or functions
    if len({function.entity.declaration.parameter_types for function in defined}) > 1:
        return as_ambiguous(defined)
    return (replace(defined[0], inferred=True), *as_ambiguous(defined[1:])) if len(defined) > 1 else tuple(defined)
