"""Look up a member on any kind of value, and find the value of a variable or the result of a function."""

import re
from typing import TYPE_CHECKING

from msgspec.structs import replace

from synapses_graph.languages.facts import ANY_TYPE, SELF_TYPE, STATIC_PREFIX, extension_key, package_key
from synapses_graph.languages.language import Language
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.classes import ClassLookup
from synapses_graph.resolve.generics import substitute
from synapses_graph.resolve.memo import ResolverCache
from synapses_graph.resolve.modules import ModuleLookup, RowEvaluator
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.packages import PackageLookup
from synapses_graph.resolve.values import (
    OPAQUE,
    UNKNOWN_EXTERNAL,
    ExternalValue,
    FunctionValue,
    GlobalUsingAlias,
    Member,
    Namespace,
    Overloads,
    SuperValue,
    TypeBindings,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    Variable,
    as_ambiguous,
    as_inferred,
    function_values,
    has_known_value,
    is_fully_external,
    merge_same_name,
    reached_through,
    union,
    with_confidence_of,
)
from synapses_graph.resolve.virtual_members import awaits_implementation, with_virtual_members

if TYPE_CHECKING:
    from synapses_graph.resolve.evaluator import Resolver

# `Pin<Box<Guard<T>>>` takes three steps. The limit is needed because a type may dereference to itself.
_MAX_DEREF_STEPS = 5
_DISTINCTIVE_NAME = re.compile(r"(?=\w{12})(?:[A-Z]+[a-z\d]+){2,}[A-Z]*")


class MemberLookup:
    def __init__(
        self,
        memo: ResolverCache,
        modules: ModuleLookup,
        packages: PackageLookup,
        classes: ClassLookup,
        evaluate: RowEvaluator,
        resolver: "Resolver",
    ) -> None:
        self._resolver = resolver
        self._memo = memo
        self._modules = modules
        self._packages = packages
        self._classes = classes
        self._evaluate = evaluate

    def declared_value(self, entity: DeclarationRef, row: int) -> ValueSet:
        """Evaluate one row of a declaration, such as its value, its result or a parameter."""
        return self._memo.cached((entity, row), lambda: self._evaluate(entity.file, row), ()) if row else ()

    def value_for_receiver(self, member: Member, row: int, inferred_types: TypeBindings | None = None) -> ValueSet:
        """Evaluate one row of a member's declaration, with the receiver's type arguments substituted."""
        values = self.declared_value(member.entity, row)
        if values:
            bindings = self._classes.receiver_bindings(member.declaring_class, member.receiver)
            for name, inferred in (inferred_types or {}).items():
                is_own = name in member.entity.declaration.type_parameters and name != SELF_TYPE
                if is_own or not bindings.get(name):
                    bindings[name] = inferred
            values = substitute(values, bindings)
        return as_inferred(values) if member.inferred else values

    def typed(self, function: FunctionValue) -> FunctionValue:
        """Return the function that has the types of this one, which may be its declaration in a signature file."""
        has_signatures = function.entity.file.language.has_open_classes
        return self._resolver.open_members.with_signature(function) if has_signatures else function

    def result_of(self, member: Member, inferred_types: TypeBindings | None = None) -> ValueSet:
        """Return what a variable holds or a function returns."""
        return self.value_for_receiver(member, member.entity.declaration.value, inferred_types)

    def variables_to_values(self, values: ValueSet) -> ValueSet:
        for value in values:
            if type(value) is Variable:
                return union([self._variable_value(v) if type(v) is Variable else (v,) for v in values])
        return values

    def _variable_value(self, variable: Variable) -> ValueSet:
        if (generated := variable.generated_values) is not None:
            return as_inferred(generated) if variable.inferred else generated
        values = self.result_of(variable)
        if variable.declaring_class is not None:
            for read in self._resolver.dependency_types(variable.entity.file.language.family).field_readers:
                if (read_values := read(self._resolver, variable, values)) is not None:
                    return as_inferred(read_values) if variable.inferred else read_values
        return (TypeOrInstance(variable.entity), *values) if variable.entity.declaration.members else values

    def lookup(self, receiver: Value, name: str, from_file: LoadedFile) -> ValueSet:
        members = self.lookup_declared(receiver, name, from_file)
        if from_file.language.is_statically_typed and not isinstance(receiver, (Namespace, SuperValue)):
            members = self._with_implicit_members(members, receiver, name, from_file)
        if isinstance(receiver, ExternalValue) and receiver.first_type_argument and members == OPAQUE:
            members = self._lookup_on_wrapped_type(receiver.first_type_argument, name, from_file) or members
        return with_confidence_of(receiver, members)

    def distinctive_extensions(self, receivers: ValueSet, name: str, from_file: LoadedFile) -> ValueSet:
        """Guess that a long name is the project's extension of an external type, where the receiver's type is unknown.

        An external name with a dot, such as `Guard.Against`, may be a value as well as a type.
        """
        is_unknown = all(type(v) is ExternalValue and v.type_level and "." in v.access_path for v in receivers)
        if not is_unknown or not _DISTINCTIVE_NAME.fullmatch(name):
            return ()
        extensions = self._packages.declarations_for_key(from_file.language, package_key(ANY_TYPE, name))
        extended = [v for e in extensions for row in e.declaration.parameters[:1] for v in self.declared_value(e, row)]
        if not extended or any(isinstance(value, TypeOrInstance) for value in extended):
            return ()
        candidates = tuple([FunctionValue(extension, UNKNOWN_EXTERNAL[0]) for extension in extensions])
        return (Overloads(candidates, may_be_external=True, inferred=True),)

    def _lookup_on_wrapped_type(self, wrapped: ValueSet, name: str, from_file: LoadedFile) -> ValueSet:
        """An external `Lazy<Db>` has the members of `Db`, but `List<Db>` does not, so the members are only guesses."""
        if name == ".0":  # This is the field of a Rust tuple struct, such as `State<Db>`.
            return as_inferred(wrapped)
        members = [member for value in wrapped for member in self.lookup(value, name, from_file)]
        methods = [function for function in function_values(members) if not function.entity.is_library]
        return as_ambiguous(methods) or as_inferred(tuple([value for value in members if isinstance(value, Variable)]))

    def lookup_declared(self, receiver: Value, name: str, from_file: LoadedFile) -> ValueSet:
        language = from_file.language
        found = self._resolver.open_members.member(receiver, name, from_file) if language.has_open_classes else None
        if found is not None:
            return found
        if isinstance(receiver, TypeOrInstance):
            is_static = receiver.type_level and receiver.entity.member_row(STATIC_PREFIX + name) is not None
            members = self._classes.member(receiver, STATIC_PREFIX + name if is_static else name, receiver)
            if members and members != OPAQUE:
                return members
            return self._generated(receiver, name) or (() if awaits_implementation(receiver, name) else members)
        if isinstance(receiver, TypeVariable):
            return self._lookup_on_bounds(receiver, receiver.bound, name)
        if isinstance(receiver, Namespace):
            module = receiver.module
            if module.package is None:
                return self._modules.lookup_in_module(language, module, name)
            members = self._packages.member(from_file, module.package, name)
            if members or not language.has_open_packages:
                return members
            members = reached_through(module.package, name, self._modules.lookup_in_library(language, name))
            return self._modules.with_stubs(language, members)
        if isinstance(receiver, GlobalUsingAlias):
            return receiver.target if name == receiver.name else ()
        if isinstance(receiver, SuperValue):
            members = self._inherited(receiver, name)
            # Every class inherits some constructor, so one that is not found belongs to the language itself.
            return members or (OPAQUE if name in language.constructors or language.is_statically_typed else ())
        if isinstance(receiver, ExternalValue):
            return self._external_member(receiver, name, language) if receiver.type_level else OPAQUE
        if isinstance(receiver, FunctionValue) and receiver.entity.member_row(name) is not None:
            return self._classes.member(TypeOrInstance(receiver.entity), name, receiver)
        return ()

    def _external_member(self, receiver: ExternalValue, name: str, language: Language) -> ValueSet:
        if receiver.in_library_stub:
            members = self._modules.lookup_in_stdlib_namespace(language, name)
        else:
            members = (ExternalValue(name, False, receiver.has_project_type_arguments, type_level=1),)
        return self._modules.with_stubs(language, reached_through(receiver.access_path, name, members))

    def _inherited(self, receiver: SuperValue, name: str) -> ValueSet:
        for subclass in self._classes.ancestry(receiver.subclass).ancestors[:1]:
            if (members := self._classes.member(subclass, name, receiver.receiver, skip_own=True)) != OPAQUE:
                return members
            return self._generated(replace(subclass, type_level=receiver.receiver.type_level), name) or members
        return ()

    def _generated(self, receiver: TypeOrInstance, name: str) -> ValueSet:
        language = receiver.entity.file.language
        members: ValueSet = ()
        for generate in self._resolver.dependency_types(language.family).member_generators:
            if members := generate(self._resolver, receiver, name):
                break
        if language.has_virtual_members and not receiver.entity.is_library:
            return with_virtual_members(self._resolver, receiver, name, members)
        return members

    def generated_for(self, owner: TypeOrInstance, receiver: Value, name: str) -> ValueSet:
        """Return what a framework generates for a class. The receiver may be a type variable that the class bounds."""
        generated = self._generated(replace(owner, type_level=receiver.type_level), name)
        if isinstance(receiver, TypeVariable) and receiver.type_level:
            return _for_subclasses(generated, owner, receiver)
        return generated

    def _lookup_on_bounds(self, receiver: TypeVariable, bounds: ValueSet, name: str) -> ValueSet:
        members = []
        for bound in bounds:
            if isinstance(bound, TypeOrInstance):
                found = self._classes.member(bound, name, receiver)
                if not found or found == OPAQUE:
                    found = self.generated_for(bound, receiver, name) or found
                members.append(found)
            elif isinstance(bound, TypeVariable):
                members.append(self._lookup_on_bounds(receiver, bound.bound, name))
            else:
                members.append(OPAQUE)
        return members[0] if len(members) == 1 else union([f for f in members if has_known_value(f)] or members)

    def _with_implicit_members(self, members: ValueSet, receiver: Value, name: str, from_file: LoadedFile) -> ValueSet:
        """Add the members that a type gets from the root type, by dereferencing, or from extensions."""
        language = from_file.language
        is_declared = has_known_value(members) and not isinstance(receiver, ExternalValue)
        if is_declared and language.deref_method and _is_impl_on_library_wrapper(receiver, members):
            members = self._lookup_via_deref(receiver, name, from_file) or members
        elif not is_declared and (implicit := self._lookup_implicit(receiver, name, from_file)):
            members, is_declared = implicit, True
        if language.has_extension_methods and not receiver.type_level and (function_values(members) or not is_declared):
            extensions = self._packages.declarations_for_key(language, package_key(ANY_TYPE, name))
            if extensions:
                is_open = any(not is_declared or (isinstance(v, Overloads) and v.may_be_external) for v in members)
                candidates = function_values(members) + [FunctionValue(extension, receiver) for extension in extensions]
                return (Overloads(tuple(candidates), is_open),)
        return UNKNOWN_EXTERNAL if members == OPAQUE and is_fully_external((receiver,)) else members

    def _lookup_implicit(self, receiver: Value, name: str, from_file: LoadedFile) -> ValueSet:
        language = from_file.language
        external_name = receiver.name if isinstance(receiver, ExternalValue) else ""
        if members := self._lookup_in_extensions(receiver, external_name, name, from_file):
            return members
        if language.root_type and isinstance(receiver, (TypeOrInstance, TypeVariable, ExternalValue)):
            for root in self._modules.lookup_in_library(language, language.root_type):
                members = self._classes.member(root, name, receiver) if isinstance(root, TypeOrInstance) else ()
                if has_known_value(members):
                    return members
        members = self._lookup_via_deref(receiver, name, from_file)
        return members or as_inferred(self._lookup_in_extensions(receiver, ANY_TYPE, name, from_file))

    def _lookup_via_deref(self, receiver: Value, name: str, from_file: LoadedFile) -> ValueSet:
        for _ in range(_MAX_DEREF_STEPS if from_file.language.deref_method and not receiver.type_level else 0):
            derefs = function_values(self.lookup_declared(receiver, from_file.language.deref_method, from_file))
            if not derefs or not (targets := self.result_of(derefs[0])):
                break
            receiver = targets[0]
            if isinstance(receiver, ExternalValue):
                return self.lookup(receiver, name, from_file)
            members = union([self.lookup_declared(target, name, from_file) for target in targets])
            if has_known_value(members) and not _is_impl_on_library_wrapper(receiver, members):
                return members
        return ()

    def _lookup_in_extensions(self, receiver: Value, type_name: str, name: str, from_file: LoadedFile) -> ValueSet:
        """Look in the project's extensions of the external type `type_name`, or in those that extend all types."""
        if not (from_file.language.has_type_extensions and type_name):
            return ()
        members: list[Value] = []
        for extension in self._extensions_with_member(from_file.language, type_name, name):
            verdicts = [self._extension_applies(t, receiver) for t in self._classes.types_extended_by(extension)]
            if any(verdict is not False for verdict in verdicts):
                declared = self._classes.member(TypeOrInstance(extension), name, receiver)
                if from_file.language.has_extension_methods:  # These extensions need no interface to be imported.
                    members += declared if any(verdicts) else ()
                    continue
                methods = function_values(declared)
                is_certain = any(verdicts) and (not methods or self._is_interface_imported(extension, from_file))
                members += [replace(m, ambiguous=not is_certain) for m in methods if not m.entity.is_library]
        return merge_same_name([function for function in members if not function.ambiguous] or members)

    def _extensions_with_member(self, language: Language, type_name: str, name: str) -> list[DeclarationRef]:
        """Every failed lookup comes here, so the extensions that lack the name are ruled out once."""

        def find() -> list[DeclarationRef]:
            instances = map(TypeOrInstance, self._packages.declarations_for_key(language, extension_key(type_name)))
            return [item.entity for item in instances if has_known_value(self._classes.member(item, name, item))]

        return self._memo.cached(("extensions", language.family, type_name, name), find, [])

    def _is_interface_imported(self, extension: DeclarationRef, from_file: LoadedFile) -> bool:
        """The methods of an interface's extension can be called only in files that import the interface."""
        modules = [d for d in from_file.outline.declarations if d.kind in (SymbolKind.FILE, SymbolKind.MODULE)]
        names = {"_", *self._classes.base_names(extension)}
        return any(module.wildcards or not names.isdisjoint(module.members or ()) for module in modules)

    def _extension_applies(self, target: Value, receiver: Value) -> bool | None:
        """An extension of all types may require interfaces. Return None if it requires only external ones."""
        if not isinstance(target, TypeVariable):
            return isinstance(target, ExternalValue)
        interfaces = [bound.entity for bound in target.bound if isinstance(bound, TypeOrInstance)]
        if not all(self._classes.upcast(receiver, entity) for entity in interfaces):
            return False
        return True if interfaces or not target.bound else None


def _for_subclasses(generated: ValueSet, bound: TypeOrInstance, receiver: TypeVariable) -> ValueSet:
    """What is generated for `cls`, such as the query `cls.objects`, is of the class that the method is called on."""
    own = ((replace(receiver, type_level=0),),)
    return tuple(
        replace(value, type_arguments=own)
        if type(value) is TypeOrInstance and value.type_arguments == ((bound,),)
        else value
        for value in generated
    )


def _is_impl_on_library_wrapper(receiver: Value, members: ValueSet) -> bool:
    """Recognize a project method on a library wrapper type, as in `impl Read for Box<T>`."""
    functions = function_values(members)
    is_wrapper = isinstance(receiver, TypeOrInstance) and receiver.entity.is_library
    return is_wrapper and bool(functions) and not functions[0].entity.is_library
