"""Look up a constant or a method in a language whose classes are open, and whose modules call their includers."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from synapses_graph.languages.facts import SELF_TYPE, STATIC_PREFIX
from synapses_graph.languages.open_classes import (
    AS_SAMPLE,
    OWN_CLASS,
    ROOT_CLASS,
    function_key,
)
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.heirs import HeirLookup
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.values import (
    OPAQUE,
    CallableType,
    ExternalValue,
    FunctionValue,
    Member,
    SuperValue,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    as_ambiguous,
    as_inferred,
    function_values,
    has_known_value,
    union,
)

if TYPE_CHECKING:
    from synapses_graph.resolve.evaluator import Resolver

_CLASS_OF_CLASSES = "Class"
_ROOT_ANCESTORS = (ROOT_CLASS, _CLASS_OF_CLASSES, "Module", "Kernel", "BasicObject")


class OpenMemberLookup:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._classes = resolver.classes
        self._constants = resolver.constants
        self.heirs = HeirLookup(resolver, self._method)

    def constant(self, nesting: ValueSet, name: str, file: LoadedFile) -> ValueSet:
        """Look in the openings around a use, then in the innermost one's ancestors, and then at the top level."""
        openings = [value.entity for value in nesting if isinstance(value, TypeOrInstance)]
        if file.file_id is None:
            return self._resolver.modules.lookup_free_name(file, name)
        if any("." in full_name for full_name in self._constants.full_names(file.language, name)):
            for opening in openings:
                if found := self._own_constant(opening, name, file):
                    return found
            if openings and (found := self._inherited_constant(openings[0], name, file)):
                return found
        return self._constants.in_namespace("", name, file) or self._constants.external(name, file.language)

    def _own_constant(self, opening: DeclarationRef, name: str, file: LoadedFile) -> ValueSet:
        found = (self._constants.in_namespace(namespace, name, file) for namespace in opening.declaration.full_names)
        return next(filter(None, found), ())

    def _inherited_constant(self, opening: DeclarationRef, name: str, file: LoadedFile) -> ValueSet:
        groups = self._classes.ancestry(opening).lookup_groups
        # The ancestors are still unknown while an `include` is being resolved, but the superclass's are known.
        for superclass in () if groups else self._classes.superclass(opening):
            groups = self._classes.ancestry(superclass.entity).lookup_groups
        return next(filter(None, (self._own_constant(group[0].entity, name, file) for group in groups)), ())

    def member(self, receiver: Value, name: str, file: LoadedFile) -> ValueSet | None:
        """Return None if the receiver is looked into as in any other language."""
        is_constant = receiver.type_level and name[:1].isupper()
        if name == AS_SAMPLE:
            return _as_sample(receiver)
        if isinstance(receiver, TypeOrInstance):
            return self._member_of_class(receiver, name, file)
        if isinstance(receiver, TypeVariable):
            bounds = [bound for bound in receiver.bound if isinstance(bound, TypeOrInstance)]
            if is_constant and bounds and (found := self._nested_constant(bounds[0].entity, name, file)):
                return found
            return union([self._method_of_self(bound, name, receiver, file) for bound in bounds])
        if isinstance(receiver, SuperValue):
            return self._overridden(receiver, name, file)
        if isinstance(receiver, CallableType | FunctionValue):
            return self._member_of_function(receiver, name, file)
        if isinstance(receiver, ExternalValue) and receiver.type_level:
            if name == file.language.allocator:
                return (receiver,)
            return (is_constant and self._constants.in_namespace(receiver.access_path, name, file)) or None
        return None

    def _member_of_class(self, receiver: TypeOrInstance, name: str, file: LoadedFile) -> ValueSet:
        if name == OWN_CLASS:
            return (replace(receiver, entity=self._constants.class_of(receiver.entity)),)
        is_constant = receiver.type_level and name[:1].isupper()
        if is_constant and (found := self._nested_constant(receiver.entity, name, file)):
            return found
        members = self._method(receiver, name, receiver, file)
        if is_constant and not has_known_value(members):
            return self._constants.external(f"{_access_path(receiver.entity)}.{name}", file.language)
        return self._for_related_classes(members, name) if receiver.is_sample else members

    def _for_related_classes(self, members: ValueSet, name: str) -> ValueSet:
        """A related class shares the method that the sample's overrides, and may have one that the sample lacks."""
        method = members[0] if members else None
        if type(method) is not FunctionValue or method.receiver is None or method.declaring_class is None:
            return members if has_known_value(members) else ()
        if method.receiver.type_level:
            return members
        for group in self._classes.ancestry(method.declaring_class.entity).lookup_groups[:0:-1]:
            is_own_class = group[0].entity.declaration.kind is SymbolKind.CLASS and not group[0].entity.is_library
            if is_own_class and any(opening.entity.member_row(name) for opening in group):
                return self._classes.member(group[0], name, method.receiver)
        return members

    def _member_of_function(self, function: CallableType | FunctionValue, name: str, file: LoadedFile) -> ValueSet:
        if name in file.language.call_methods:
            return (function,)
        signature = self._constants.signature_of(function.entity) if isinstance(function, FunctionValue) else None
        return self._resolver.members.declared_value(signature, signature.member_row(name) or 0) if signature else ()

    def with_signature(self, function: FunctionValue) -> FunctionValue:
        """Replace a method by its declaration in a signature file, if that says more."""
        signature = self._constants.signature_of(function.entity)
        is_typed = signature and (signature.declaration.value or signature.declaration.parameters)
        return replace(function, entity=signature) if signature and is_typed else function

    def _declared_field(self, owner: DeclarationRef, key: str) -> ValueSet:
        for group in self._classes.ancestry(owner).lookup_groups:
            for declared in self._constants.signatures(group[0].entity):
                if row := declared.member_row(key):
                    return self._resolver.members.declared_value(declared, row)
        return ()

    def _nested_constant(self, entity: DeclarationRef, name: str, file: LoadedFile) -> ValueSet:
        if not self._constants.full_names(file.language, name):
            return ()
        if entity.file.access_paths:
            return self._constants.in_namespace(entity.access_path, name, file)
        return self._inherited_constant(entity, name, file)

    def _method(self, owner: TypeOrInstance, name: str, receiver: Value, file: LoadedFile) -> ValueSet:
        key = STATIC_PREFIX + name if receiver.type_level else name
        if name.startswith("@") and (declared := self._declared_field(owner.entity, key)):
            return declared
        members = self._classes.member(owner, key, receiver)
        if has_known_value(members) and not _is_hidden_from(file, members[0]):
            return members
        missing = members if members == OPAQUE or not owner.entity.is_library else OPAQUE
        found = self._unwritten_method(owner, name, receiver, file)
        return found or (() if has_known_value(missing) else missing)

    def _unwritten_method(self, owner: TypeOrInstance, name: str, receiver: Value, file: LoadedFile) -> ValueSet:
        """Return a method that a framework generates, or that every object or every class has."""
        if receiver.type_level and name == file.language.allocator:
            return () if owner.entity.declaration.kind is SymbolKind.MODULE else (receiver,)
        if name.startswith("@"):
            return ()
        if generated := self._resolver.members.generated_for(owner, receiver, name):
            return generated
        for root in self._constants.in_namespace("", _CLASS_OF_CLASSES if receiver.type_level else ROOT_CLASS, file):
            if isinstance(root, TypeOrInstance):
                members = self._classes.member(root, name, receiver)
                if has_known_value(members) and not _is_hidden_from(file, members[0]):
                    return _from_root(members, receiver)
        return ()

    def _method_of_self(self, bound: TypeOrInstance, name: str, receiver: TypeVariable, file: LoadedFile) -> ValueSet:
        members = self._method(bound, name, receiver, file)
        if has_known_value(members) or receiver.name != SELF_TYPE:
            return members
        if receiver.inferred:  # A block in a class's body may run on an instance, or on the class.
            other = replace(receiver, type_level=1 - min(receiver.type_level, 1))
            if has_known_value(found := self._method(bound, name, other, file)):
                return found
        if found := self._function(name, file):
            return found
        is_module = bound.entity.declaration.kind is SymbolKind.MODULE
        if bound.entity.is_library or (members == OPAQUE and not is_module):
            return members
        return _agreed(self.heirs.members(bound.entity, name, is_static=bool(receiver.type_level))) or members

    def _function(self, name: str, file: LoadedFile) -> ValueSet:
        """Find a function at the top level of this file, of one that it requires, or of the tests' helpers."""
        language = file.language
        paths = self._resolver.loader.lookup(f"{language.family}:{function_key(name)}")
        if not paths:
            return ()
        if found := self._resolver.modules.lookup_in_file(file, name):
            return found
        # A script's functions are its own, but some other file loads those of a library or of the tests' helpers.
        shared = [path for path in paths if language.shares_functions(path, file.path)]
        functions = self._resolver.packages.declarations_for_key(language, function_key(name)) if shared else ()
        return _agreed(tuple(FunctionValue(function) for function in functions if function.file.path in shared))

    def _overridden(self, receiver: SuperValue, name: str, file: LoadedFile) -> ValueSet:
        owner, value = TypeOrInstance(receiver.subclass), receiver.receiver
        key = STATIC_PREFIX + name if value.type_level else name
        members = self._classes.member(owner, key, value, skip_own=True)
        if has_known_value(members):
            return members
        if owner.entity.declaration.kind is SymbolKind.MODULE:
            return _agreed(self.heirs.next_after(owner.entity, name, is_static=bool(value.type_level))) or OPAQUE
        return self._unwritten_method(owner, name, value, file) or OPAQUE


def _from_root(members: ValueSet, receiver: Value) -> ValueSet:
    """A script includes a module at its top level to call the methods by their bare names, and on nothing else."""
    owner = members[0].entity.parent if isinstance(members[0], Member) else None
    if owner is None or owner.is_library or owner.declaration.name in _ROOT_ANCESTORS:
        return members
    return as_inferred(members) if isinstance(receiver, TypeVariable) else ()


def _as_sample(value: Value) -> ValueSet:
    """An external object says nothing of the others that may be in its place."""
    if type(value) is TypeOrInstance and not value.entity.is_library:
        return (replace(value, is_sample=True),)
    return (
        () if type(value) is ExternalValue or (type(value) is TypeOrInstance and not value.type_arguments) else (value,)
    )


def _access_path(entity: DeclarationRef) -> str:
    return entity.access_path if entity.is_library else next(iter(entity.declaration.full_names), "")


def _is_hidden_from(file: LoadedFile, member: Value) -> bool:
    """The product does not call a method that a test or a task adds to its class."""
    if not isinstance(member, Member) or member.entity.file is file:
        return False
    return not file.language.is_loaded_with(member.entity.file.path, file.path)


def _agreed(members: ValueSet) -> ValueSet:
    """A member is likely meant if it is the only candidate."""
    members = union([members])
    return as_inferred(members) if len(members) == 1 else as_ambiguous(function_values(members))
