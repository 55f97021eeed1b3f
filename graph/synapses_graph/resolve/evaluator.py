"""Evaluate the rows of an expression table to their possible values, which is a light form of type inference."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from synapses_graph.languages.facts import SHARED_IMPORTS_PREFIX, Expr, Op
from synapses_graph.languages.language import Module
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.calls import CallResolver
from synapses_graph.resolve.constants import ConstantLookup
from synapses_graph.resolve.dependency_types import DependencyTypesByFamily
from synapses_graph.resolve.generics import substitute
from synapses_graph.resolve.global_imports import GlobalImports
from synapses_graph.resolve.implicit_calls import ImplicitCalls
from synapses_graph.resolve.members import MemberLookup
from synapses_graph.resolve.memo import ResolverCache
from synapses_graph.resolve.modules import ModuleLookup
from synapses_graph.resolve.open_classes import OpenClassLookup
from synapses_graph.resolve.open_members import OpenMemberLookup
from synapses_graph.resolve.outline_loader import DeclarationRef, FactStore, LoadedFile, OutlineLoader
from synapses_graph.resolve.packages import PackageLookup
from synapses_graph.resolve.scoped.evaluator import ScopedEvaluator
from synapses_graph.resolve.values import (
    UNKNOWN_EXTERNAL,
    CallableType,
    ExternalValue,
    FunctionValue,
    Namespace,
    Overloads,
    SuperValue,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    Variable,
    as_ambiguous,
    as_inferred,
    entity_value,
    function_values,
    has_known_value,
    is_fully_external,
    merge_same_name,
    shift_pointer_depth,
    shift_type_level,
    union,
    with_confidence_of,
)

OperandRows = tuple[int, ...]
_UNKNOWN_EXTERNALS = (UNKNOWN_EXTERNAL, as_inferred(UNKNOWN_EXTERNAL))


class Resolver:
    """The lookups and caches that all files of one linking run share."""

    def __init__(self, store: FactStore, root_name: str, dependency_types: DependencyTypesByFamily) -> None:
        self.dependency_types = dependency_types
        self.memo = memo = ResolverCache()
        self.loader = loader = OutlineLoader(store, memo, root_name)
        self.modules = ModuleLookup(loader, memo, self._outline_referents, dependency_types)
        self.packages = PackageLookup(loader, memo, self.modules)
        self.constants = ConstantLookup(loader, memo, self.packages, self.modules)
        evaluators = self._outline_referents, self._evaluate_outline_row, self._complete_base
        self.classes = OpenClassLookup(memo, self.packages, *evaluators, self.constants, self.modules)
        self.open_members = OpenMemberLookup(self)
        self.members = MemberLookup(memo, self.modules, self.packages, self.classes, self._evaluate_outline_row, self)
        self.calls = CallResolver(self.classes, self.members)
        self.implicit_calls = ImplicitCalls(loader, self.packages, self.classes, self.members, self.calls)
        self.global_imports = GlobalImports(loader, memo, self.packages, self.members)
        self.scoped = ScopedEvaluator(self)

    def _complete_base(self, subclass: DeclarationRef, base: TypeOrInstance) -> TypeOrInstance:
        finders = self.dependency_types(subclass.file.language.family).type_argument_finders
        if finders and not base.type_arguments and self.classes.ancestry(base.entity).type_parameters:
            for find in finders:
                if arguments := find(self, subclass, base):
                    return replace(base, type_arguments=arguments)
        return base

    def _outline_referents(self, file: LoadedFile, row: int) -> ValueSet:
        return Evaluator(self, file, file.outline.expressions).referents(row)

    def _evaluate_outline_row(self, file: LoadedFile, row: int) -> ValueSet:
        return Evaluator(self, file, file.outline.expressions).evaluate(row)


class _LazyArguments(Sequence[ValueSet]):
    """A call's arguments, each evaluated only on access, because most calls never need them."""

    __slots__ = ("_evaluator", "_rows")

    def __init__(self, evaluator: "Evaluator", rows: OperandRows) -> None:
        self._evaluator = evaluator
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, position: Any) -> Any:
        return self._evaluator.evaluate(self._rows[position])


class Evaluator:
    __slots__ = ("_file", "_referents_by_row", "_resolver", "_rows")

    def __init__(self, resolver: Resolver, file: LoadedFile, rows: list[Expr]) -> None:
        self._resolver = resolver
        self._file = file
        self._rows = rows
        self._referents_by_row: dict[int, ValueSet] = {0: ()}

    @property
    def file(self) -> LoadedFile:
        return self._file

    @property
    def rows(self) -> list[Expr]:
        return self._rows

    def referents(self, row: int) -> ValueSet:
        """Return what an expression refers to. Unlike `evaluate`, do not replace variables by their values."""
        values = self._referents_by_row.get(row)
        if values is None:
            op, name, number, operands = self._rows[row]
            values = self._referents_by_row[row] = _EVALUATOR_BY_OP[op](self, name, number, operands)
        return values

    def evaluate(self, row: int) -> ValueSet:
        return self._resolver.members.variables_to_values(self.referents(row))

    def lazy_arguments(self, rows: OperandRows) -> Sequence[ValueSet]:
        return _LazyArguments(self, rows) if rows else ()

    def _evaluate_non_generic(self, row: int) -> ValueSet:
        """If a generic and a non-generic type share a name, the bare name means the non-generic one."""
        values = self.evaluate(row)
        if len(values) > 1 and self._rows[row][0] in (Op.LOOKUP, Op.MEMBER) and self._file.language.is_statically_typed:
            return _filter_by_generic_arity(values, 0)
        return values

    # Each operation of `Op` has an `_eval_*` method, which is found by its name.

    def _eval_unknown(self, _name: str, _number: int, _operands: OperandRows) -> ValueSet:
        return ()

    _eval_call_site = _eval_list = _eval_unknown

    def _eval_symbol(self, _name: str, number: int, _operands: OperandRows) -> ValueSet:
        return (entity_value(self._file.entity(number)),)

    def _eval_name(self, name: str, _number: int, _operands: OperandRows) -> ValueSet:
        resolver, file = self._resolver, self._file
        if values := resolver.modules.lookup_free_name(file, name):
            return values
        for find in resolver.dependency_types(file.language.family).global_finders:
            if values := find(resolver, file, name):
                return values
        return ()

    def _eval_module(self, name: str, _number: int, _operands: OperandRows) -> ValueSet:
        values = self._resolver.modules.resolve_import(self._file, name)
        return as_ambiguous(values) if any(type(v) is Namespace and v.module.is_ambiguous for v in values) else values

    def _eval_package(self, name: str, _number: int, _operands: OperandRows) -> ValueSet:
        if self._file.file_id is None:  # A project's own `List` must not replace the library stub's.
            return ()
        if not name.startswith(SHARED_IMPORTS_PREFIX):
            return (Namespace(Module((), package=name)),)
        return self._resolver.global_imports.scopes_imported_into(self._file, name)

    def _eval_builtin(self, name: str, _number: int, _operands: OperandRows) -> ValueSet:
        return self._resolver.modules.lookup_in_library(self._file.language, name)

    def _eval_search_path(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        return tuple([entry for row in operands for entry in self.evaluate(row) if type(entry) is not ExternalValue])

    def _eval_lookup(self, name: str, types_only: int, operands: OperandRows) -> ValueSet:
        resolver, file, may_be_shadowed = self._resolver, self._file, False
        if file.language.has_open_classes:
            return resolver.open_members.constant(self.referents(operands[0]), name, file)
        for entry in self.referents(operands[0]):
            if isinstance(entry, Namespace) and entry.module.package is not None:
                values = resolver.packages.member(file, entry.module.package, name)
                if not values and file.language.ignores_case and (types_only or name.endswith("()")):
                    values = resolver.packages.member(file, entry.module.package.lower(), name.lower())
            else:
                values = resolver.members.lookup_declared(entry, name, file)
            if types_only:
                values = tuple([value for value in values if _is_type(value)])
            if has_known_value(values):
                is_guess = may_be_shadowed and type(entry) is TypeOrInstance
                return with_confidence_of(replace(entry, inferred=True) if is_guess else entry, values)
            may_be_shadowed = may_be_shadowed or bool(values)  # An inner class's external base may have the name.
        if len(operands) == 1:
            return self._eval_name(name, 0, ())
        fallback = self.referents(operands[1])
        functions = function_values(fallback) if file.language.wildcards_shadow else []
        return as_ambiguous(functions) if functions and self._has_external_wildcard(operands[0]) else fallback

    def _has_external_wildcard(self, search_path: int) -> bool:
        """Return whether a search path has a dependency's module, whose names are unknown. An enum does not count."""
        op, _, _, operands = self._rows[search_path]
        if op == Op.SEARCH_PATH:
            return any(map(self._has_external_wildcard, operands))
        external = [v for v in self.evaluate(search_path) if type(v) is ExternalValue and not v.in_library_stub]
        return any(self._file.language.could_be_namespace(value.name) for value in external)

    def _eval_member(self, name: str, _number: int, operands: OperandRows) -> ValueSet:
        receivers, members = self._evaluate_non_generic(operands[0]), self._resolver.members
        may_be_extended = self._file.language.has_extension_methods and operands[0]
        if may_be_extended and (extensions := members.distinctive_extensions(receivers, name, self._file)):
            return extensions
        if len(receivers) == 1:
            return members.lookup(receivers[0], name, self._file)
        return union([members.lookup(receiver, name, self._file) for receiver in receivers])

    def _eval_operator(self, names: str, _number: int, operands: OperandRows) -> ValueSet:
        members, found = self._resolver.members, []
        for receiver in self.evaluate(operands[0]):
            is_own = (
                not receiver.entity.is_library if type(receiver) is TypeOrInstance else type(receiver) is TypeVariable
            )
            for name in names.split() if is_own and not receiver.type_level else ():
                if has_known_value(values := members.lookup(receiver, name, self._file)):
                    found.append(values)
                    break
        return union(found) if found else ()

    def _eval_call(self, _name: str, is_new: int, operands: OperandRows) -> ValueSet:
        if self._rows[operands[0]][0] == Op.SCOPED_CALLEE:
            return self._resolver.scoped.result(self, operands)
        callees, arguments = self.callees(operands[0]), self.lazy_arguments(operands[1:])
        return self._resolver.calls.call_results(callees, arguments, self._file, is_new=bool(is_new))

    def callees(self, row: int) -> ValueSet:
        """Evaluate a callee. An interface that shares its name with a value or a function is not the one called."""
        values = self._evaluate_non_generic(row)
        if len(values) > 1 and self._rows[row][0] != Op.MARK_INFERRED:
            return tuple([value for value in values if not _is_uncallable_type(value, values)])
        return values

    def _eval_expected_argument(self, _name: str, position: int, operands: OperandRows) -> ValueSet:
        if self._rows[operands[0]][0] == Op.SCOPED_CALLEE:
            return self._resolver.scoped.expected_argument(self, position, operands)
        callees, result = self.callees(operands[0]), self.evaluate(operands[1])
        arguments = self.lazy_arguments(operands[2:])
        return self._resolver.calls.expected_argument(callees, arguments, position, result, self._file)

    def _eval_parameter(self, _name: str, position: int, operands: OperandRows) -> ValueSet:
        callables = filter(None, map(self._resolver.calls.as_callable, self.evaluate(operands[0])))
        return union([c.parameters[position] for c in callables if position < len(c.parameters)])

    def _eval_scope(self, _name: str, is_lambda: int, operands: OperandRows) -> ValueSet:
        return self._resolver.scoped.scope(self, bool(is_lambda), operands)

    def _eval_scoped_name(self, name: str, form: int, operands: OperandRows) -> ValueSet:
        return self._resolver.scoped.name(self, name, form, operands)

    def _eval_scoped_callee(self, name: str, form: int, operands: OperandRows) -> ValueSet:
        return self._resolver.scoped.callee(self, name, form, operands)

    def _eval_lambda_parameter(self, _name: str, position: int, operands: OperandRows) -> ValueSet:
        return self._resolver.scoped.lambda_parameter(self, position, operands)

    def _eval_labelled(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        return self.evaluate(operands[0])

    def _eval_narrowed(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        return self._resolver.scoped.receivers.narrowed(self.evaluate(operands[0]), self.evaluate(operands[1]))

    def _eval_implicit_method(self, name: str, _number: int, operands: OperandRows) -> ValueSet:
        receivers, arguments = self.evaluate(operands[0]), self.lazy_arguments(operands[1:])
        return self._resolver.implicit_calls.methods(name, receivers, arguments, self._file)

    def _eval_operator_overload(self, name: str, _number: int, operands: OperandRows) -> ValueSet:
        return self._resolver.implicit_calls.operators(name, self.lazy_arguments(operands), self._file)

    def _eval_conversion(self, _name: str, is_cast: int, operands: OperandRows) -> ValueSet:
        values = self.lazy_arguments(operands)
        return self._resolver.implicit_calls.conversions(values, self._file, is_explicit=bool(is_cast))

    def _eval_pointer(self, _name: str, levels: int, operands: OperandRows) -> ValueSet:
        return shift_pointer_depth(self.evaluate(operands[0]), levels)

    def _eval_index(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        results: list[ValueSet] = []
        subjects = self.referents(operands[0])
        for subject in _filter_by_generic_arity(subjects, len(operands) - 1) if len(subjects) > 1 else subjects:
            parameters = subject.entity.declaration.type_parameters if isinstance(subject, Variable) else ()
            for value in self._resolver.members.variables_to_values((subject,)):
                if parameters:  # The subject is a generic type alias.
                    bindings = dict(zip(parameters, self._instances_of_types(operands[1:]), strict=False))
                    results.append(substitute((value,), bindings))
                else:
                    results.append(self._index_value(value, operands[1:]))
        return union(results)

    def _index_value(self, subject: Value, arguments: OperandRows) -> ValueSet:
        if isinstance(subject, FunctionValue):
            return (replace(subject, type_arguments=self._instances_of_types(arguments)),)
        if isinstance(subject, Overloads):
            types = self._instances_of_types(arguments)
            generic = [f for f in subject.candidates if len(f.entity.declaration.type_parameters) >= len(types)]
            candidates = tuple(replace(f, type_arguments=types) for f in generic or subject.candidates)
            return (replace(subject, candidates=candidates),)
        if isinstance(subject, ExternalValue) and subject.type_level and arguments:
            types = self._instances_of_types(arguments)
            has_project_types = subject.has_project_type_arguments or not all(map(is_fully_external, types))
            return (replace(subject, has_project_type_arguments=has_project_types, first_type_argument=types[0]),)
        if not subject.type_level:
            return self._resolver.calls.operator_result(subject, self._file.language.index_operator, (), self._file)
        if isinstance(subject, TypeOrInstance) and not subject.type_arguments:
            return (replace(subject, type_arguments=self._instances_of_types(arguments)),)
        return (subject,)

    def _instances_of_types(self, rows: OperandRows) -> tuple[ValueSet, ...]:
        return tuple([shift_type_level(self._evaluate_non_generic(row), -1) for row in rows])

    def _eval_tuple_item(self, _name: str, number: int, operands: OperandRows) -> ValueSet:
        results = []
        for subject in self.evaluate(operands[0]):
            if isinstance(subject, TypeOrInstance) and len(subject.type_arguments) > 1 and subject.is_tuple():
                item = subject.type_arguments[number] if number < len(subject.type_arguments) else ()
                results.append(as_inferred(item) if subject.inferred else item)
        return union(results) if results else self.evaluate(operands[1])

    def _eval_instance(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        return shift_type_level(self._evaluate_non_generic(operands[0]), -1)

    def _eval_type_of(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        return shift_type_level(self.evaluate(operands[0]), 1)

    def _eval_either(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        return union([self.referents(operand) for operand in operands])

    def _eval_overload_set(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        return merge_same_name([value for operand in operands for value in self.referents(operand)])

    def _eval_first(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        fallback: ValueSet = ()
        for values in map(self.evaluate, operands):
            if values in _UNKNOWN_EXTERNALS:
                fallback = values
            elif has_known_value(values):
                return values
        return fallback

    def _eval_value_of(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        return self._evaluate_non_generic(operands[0])

    def _eval_build_specific(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        return as_ambiguous(self.referents(operands[0]))

    def _eval_mark_inferred(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        return as_inferred(self.evaluate(operands[0]))

    def _eval_type_parameter(self, name: str, _number: int, operands: OperandRows) -> ValueSet:
        return (TypeVariable(name, union(self._instances_of_types(operands)), type_level=1),)

    def _eval_function_type(self, _name: str, has_receiver: int, operands: OperandRows) -> ValueSet:
        result, *parameters = self._instances_of_types(operands)
        return (CallableType(result, tuple(parameters), bool(has_receiver), type_level=1),)

    def _eval_super(self, _name: str, _number: int, operands: OperandRows) -> ValueSet:
        classes = [value.entity for value in self.evaluate(operands[0]) if isinstance(value, TypeOrInstance)]
        return tuple(SuperValue(subclass, receiver) for subclass in classes for receiver in self.evaluate(operands[1]))


def _is_type(value: Value) -> bool:
    if isinstance(value, Variable):
        return value.entity.declaration.kind is SymbolKind.TYPE
    return bool(value.type_level) or isinstance(value, Namespace)


def _is_uncallable_type(value: Value, same_name: ValueSet) -> bool:
    if not isinstance(value, TypeOrInstance) or not value.type_level:
        return False
    return value.entity.is_interface or any(type(v) in (FunctionValue, Overloads) for v in same_name)


def _filter_by_generic_arity(values: ValueSet, count: int) -> ValueSet:
    """Among types that differ only in their number of type parameters, keep those that have `count` of them."""
    types = [value for value in values if isinstance(value, TypeOrInstance) and value.type_level]
    fitting = [value for value in types if len(value.entity.declaration.type_parameters) == count]
    return tuple([value for value in values if value in fitting or value not in types]) if fitting else values


_EVALUATOR_BY_OP: dict[int, Callable[[Evaluator, str, int, OperandRows], ValueSet]] = {
    number: getattr(Evaluator, f"_eval_{name.lower()}") for name, number in vars(Op).items() if name.isupper()
}
