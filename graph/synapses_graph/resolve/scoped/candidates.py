"""List the definitions that a name may mean, in groups from the nearest to the farthest."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.facts import (
    EXTENSION_PROPERTY_PREFIX,
    FOREIGN_SPECIFIER,
    MEMBER_SPECIFIER,
    MULTIPLATFORM_SPECIFIER,
    OVERRIDE_SPECIFIER,
    SINGLETON_SPECIFIER,
)
from synapses_graph.resolve.members import MemberLookup
from synapses_graph.resolve.modules import ModuleLookup
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.packages import PackageLookup
from synapses_graph.resolve.scoped.receivers import POSSIBLE_RECEIVER, UNKNOWN_RECEIVER, Receivers
from synapses_graph.resolve.values import (
    OPAQUE,
    ExternalValue,
    FunctionValue,
    Member,
    Namespace,
    Overloads,
    SuperValue,
    TypeOrInstance,
    UnknownValue,
    Value,
    ValueSet,
    Variable,
    function_values,
)


class ScopedName(Struct):
    name: str
    is_call: bool
    file: LoadedFile
    scope: ValueSet  # These are the implicit receivers and enclosing types from the innermost, and then the packages.
    imports: list[tuple[Value, str]]  # Each is a package or type, and the name that is imported from it.
    receiver: Value | None = None
    local: ValueSet = ()  # These are the local functions and the local variable of this name.
    is_assigned: bool = False


class Group(Struct):
    """Candidates that are equally near. An unknown or external value among them says that there may be more."""

    values: ValueSet
    is_imported: bool = False
    is_opaque: bool = False  # It stands for the members of an implicit receiver that has an unknown or external type.


class Candidates:
    def __init__(
        self, modules: ModuleLookup, packages: PackageLookup, members: MemberLookup, receivers: Receivers
    ) -> None:
        self._modules = modules
        self._packages = packages
        self._members = members
        self._receivers = receivers

    def groups(self, use: ScopedName) -> Iterator[Group]:
        """The groups are made one by one, because most uses end at the first."""
        if use.receiver is not None:
            yield from self._on_receiver(use, use.receiver)
            return
        if local := tuple([value for value in _flattened(use.local) if not _is_extension(value)]):
            yield Group(local)
        extensions = None
        for entry in use.scope:
            if type(entry) is Namespace:
                break
            is_opaque = type(entry) is ExternalValue or entry is UNKNOWN_RECEIVER
            yield Group(self._members_of(use, entry) + self._stubbed_members(use, entry), is_opaque=is_opaque)
            if not entry.type_level:
                extensions = self._extensions(use) if extensions is None else extensions
                yield from _applied_to(extensions, entry)
        yield Group(tuple([v for owner, name in use.imports for v in self._imported(use, owner, name)]), True)
        packages = [entry for entry in use.scope if type(entry) is Namespace]
        for nearest in (packages[:1], packages[1:]):
            yield Group(tuple([value for package in nearest for value in self._published(use, package)]))
        yield Group(tuple([v for key in _keys(use) for v in self._in_library(use, key) if not _is_extension(v)]))

    def _imported(self, use: ScopedName, owner: Value, name: str) -> ValueSet:
        values = self._members_of(use, owner, name)
        if type(owner) is TypeOrInstance and (singleton := self._receivers.as_object(owner)) is not owner:
            values = values or self._members_of(use, singleton, name)
        is_external = self._is_external_import(use, owner, name)
        return values if is_external else tuple([v for v in values if type(v) not in (ExternalValue, UnknownValue)])

    def _is_external_import(self, use: ScopedName, owner: Value, name: str) -> bool:
        if type(owner) is not Namespace:
            return type(owner) is ExternalValue
        keys = (name, f"{name}()", EXTENSION_PROPERTY_PREFIX + name)
        return not any(self._packages.member(use.file, owner.module.package or "", key) for key in keys)

    def _on_receiver(self, use: ScopedName, receiver: Value) -> Iterator[Group]:
        receiver = self._for_platform(use, receiver)
        yield Group(self._members_of(use, receiver) + self._stubbed_members(use, receiver))
        if receiver.type_level:
            if (instance := self._receivers.as_object(receiver)).type_level:
                return
            receiver = instance
            if type(receiver) is TypeOrInstance:
                yield Group(self._members_of(use, receiver))
        if type(receiver) not in (Namespace, SuperValue):
            yield from _applied_to(self._extensions(use), receiver)

    def _for_platform(self, use: ScopedName, receiver: Value) -> Value:
        """Shared code gives a value the shared declaration of its class. A platform's code sees its own."""
        if type(receiver) is TypeOrInstance and MULTIPLATFORM_SPECIFIER in receiver.entity.declaration.specifiers:
            package, _, name = receiver.entity.declaration.full_names[0].rpartition(".")
            for own in self._packages.member(use.file, package, name):
                if type(own) is TypeOrInstance:
                    return replace(receiver, entity=own.entity)
        return receiver

    def _stubbed_members(self, use: ScopedName, receiver: Value) -> ValueSet:
        if not use.is_call or type(receiver) is not TypeOrInstance or not receiver.entity.is_library:
            return ()
        functions = function_values(self._in_library(use, f"{use.name}()"))
        entities = [f.entity for f in functions if MEMBER_SPECIFIER in f.entity.declaration.specifiers]
        return tuple([FunctionValue(entity, receiver) for entity in entities])

    def _members_of(self, use: ScopedName, owner: Value, name: str = "") -> ValueSet:
        if type(owner) is UnknownValue:
            return OPAQUE
        name, found = name or use.name, []
        if not use.is_call and (accessor := self._accessor(use, owner, name)):
            return accessor
        for key in (f"{name}()", name) if use.is_call else (name,):
            for value in self._members.lookup_declared(owner, key, use.file):
                if type(value) is Overloads:
                    found += [*value.candidates, *(OPAQUE if value.may_be_external else ())]
                elif type(value) is not ExternalValue or key == name:
                    found.append(value)
        is_static_scope = owner.type_level and use.receiver is None and not use.imports
        visible = [v for v in found if is_visible(v, use.file) and not _is_extension(v)]
        if is_static_scope:
            visible = [value for value in visible if type(value) is not UnknownValue]
        if owner.type_level and type(owner) is TypeOrInstance:
            visible = [value for value in visible if not _needs_instance(value)]
        return tuple([replace(value, inferred=True) for value in visible] if owner.inferred else visible)

    def _accessor(self, use: ScopedName, owner: Value, name: str) -> ValueSet:
        """Java's getter or setter is used as a property, even where the class has a private field of that name."""
        if owner.type_level or type(owner) in (Namespace, ExternalValue) or not name[0].islower():
            return ()
        is_flag = name.startswith("is") and name[2:3].isupper()
        capitalized = name[2:] if is_flag else name[0].upper() + name[1:]
        getters = [f"{name}()" if is_flag else f"get{capitalized}()"]
        for key in [f"set{capitalized}()", *getters] if use.is_assigned else getters:
            for method in _flattened(self._members.lookup_declared(owner, key, use.file)):
                if type(method) is not FunctionValue or not _may_be_accessor(method.entity):
                    continue
                entity = method.entity
                if len(entity.declaration.parameter_types) == (key[0] == "s") and not self._has_property(use, owner):
                    return (Variable(entity, method.receiver, method.declaring_class, inferred=owner.inferred),)
        return ()

    def _has_property(self, use: ScopedName, owner: Value) -> bool:
        values = self._members.lookup_declared(owner, use.name, use.file)
        return any(type(value) is Variable and value.entity.declaration.is_property for value in values)

    def _published(self, use: ScopedName, package: Namespace) -> list[Value]:
        values = [v for key in _keys(use) for v in self._in_package(use, package, key)]
        return [value for value in values if not _is_extension(value) and type(value) is not Namespace]

    def _in_package(self, use: ScopedName, package: Namespace, key: str) -> list[Value]:
        values = self._packages.member(use.file, package.module.package or "", key)
        return [value for value in _flattened(values) if is_visible(value, use.file)] if values else []

    def _in_library(self, use: ScopedName, key: str) -> list[Value]:
        values = self._modules.lookup_free_name(use.file, key)
        return [value for value in _flattened(values) if type(value) is not ExternalValue]

    def _extensions(self, use: ScopedName) -> list[Group]:
        """Return the extensions in scope. A variable of a function type with a receiver is called like one."""
        key = _extension_key(use, use.name)
        groups = [Group(tuple(_flattened(use.local)))]
        packages = []
        for entry in use.scope:
            if type(entry) is Namespace:
                packages.append(Group(tuple(self._in_package(use, entry, key))))
            elif not entry.type_level and type(entry) not in (UnknownValue, ExternalValue):
                groups.append(Group(tuple(_flattened(self._members.lookup_declared(entry, key, use.file)))))
        imported: list[Value] = []
        for owner, name in use.imports:
            found = _flattened(self._members.lookup_declared(owner, _extension_key(use, name), use.file))
            is_external = self._is_external_import(use, owner, name)
            imported += [value for value in found if is_external or type(value) is FunctionValue]
        groups += [Group(tuple(imported), True), *packages]
        groups.append(Group(tuple(self._in_library(use, key))))
        kept = []
        for group in groups:
            if values := [
                v for v in group.values if _is_extension(v) or (group.is_imported and type(v) is ExternalValue)
            ]:
                kept.append(Group(tuple([v for v in values if is_visible(v, use.file)]), group.is_imported))
        return kept


def _keys(use: ScopedName) -> tuple[str, ...]:
    return (f"{use.name}()", use.name) if use.is_call else (use.name,)


def _extension_key(use: ScopedName, name: str) -> str:
    return f"{name}()" if use.is_call else EXTENSION_PROPERTY_PREFIX + name


def _applied_to(extensions: list[Group], receiver: Value) -> Iterator[Group]:
    for group in extensions:
        values = [
            FunctionValue(v.entity, receiver, v.declaring_class, inferred=v.inferred or receiver.inferred)
            if type(v) is FunctionValue
            else OPAQUE[0]
            for v in group.values
            if not (receiver is POSSIBLE_RECEIVER and type(v) is FunctionValue and v.entity.is_library)
        ]
        yield Group(tuple(values), group.is_imported)


def _flattened(values: ValueSet) -> Iterator[Value]:
    for value in values:
        if type(value) is Overloads:
            yield from value.candidates
        else:
            yield value


def _is_extension(value: Value) -> bool:
    return type(value) is FunctionValue and value.entity.declaration.takes_receiver


def _may_be_accessor(method: DeclarationRef) -> bool:
    """A language that has properties treats only another language's methods as accessors, and their overrides."""
    return not method.file.language.has_scoped_names or OVERRIDE_SPECIFIER in method.declaration.specifiers


def _needs_instance(value: Value) -> bool:
    """A type's name reaches only static members. Those of a language with companions are its enum entries."""
    if not isinstance(value, Member) or not value.entity.file.language.has_scoped_names:
        return False
    entity = value.entity
    is_of_object = value.declaring_class is None or SINGLETON_SPECIFIER in entity.parent.declaration.specifiers
    return not is_of_object and (type(value) is FunctionValue or entity.declaration.is_property)


def is_visible(value: Value, file: LoadedFile) -> bool:
    if not isinstance(value, Member):
        return True
    declaration = value.entity.declaration
    is_hidden = declaration.has_internal_linkage and value.entity.file is not file
    return not is_hidden and FOREIGN_SPECIFIER not in declaration.specifiers
