"""What a name means on a value of any kind, and what the variable or function that it names gives."""

from msgspec.structs import replace

from synapses_graph.languages.facts import ANY_TYPE, SELF, STATIC, area_key, part_key
from synapses_graph.model import Kind
from synapses_graph.resolve.classes import Classes
from synapses_graph.resolve.generics import substitute
from synapses_graph.resolve.memo import Memo
from synapses_graph.resolve.names import Evaluate, Names
from synapses_graph.resolve.packages import Packages
from synapses_graph.resolve.values import (
    OPAQUE,
    OUTSIDE,
    Alias,
    Bindings,
    Foreign,
    Function,
    Member,
    Namespace,
    Object,
    Overloads,
    Parameter,
    Super,
    Value,
    Values,
    Variable,
    as_doubtful,
    as_inferred,
    functions_in,
    gathered,
    is_informative,
    is_outside,
    union,
)
from synapses_graph.resolve.workspace import Entity, Unit

# `Pin<Box<Guard<T>>>` takes three steps. A type may also forward to itself.
_MAX_FORWARDS = 5


class Members:
    def __init__(self, memo: Memo, names: Names, areas: Packages, classes: Classes, value: Evaluate) -> None:
        self._memo = memo
        self._names = names
        self._areas = areas
        self._classes = classes
        self._value = value

    def declared_value(self, entity: Entity, row: int) -> Values:
        """Evaluate a part of a declaration: its value, its result or one of its parameters."""
        return self._memo.get((entity, row), lambda: self._value(entity.unit, row), ()) if row else ()

    def specialised(self, member: Member, row: int, inferred_types: Bindings | None = None) -> Values:
        """Evaluate a part of a member's declaration for its receiver."""
        values = self.declared_value(member.entity, row)
        if values:
            bindings = self._classes.receiver_bindings(member.owner, member.receiver)
            for name, inferred in (inferred_types or {}).items():
                if not bindings.get(name) or (name in member.entity.declaration.type_parameters and name != SELF):
                    bindings[name] = inferred
            values = substitute(values, bindings)
        return as_inferred(values) if member.inferred else values

    def result(self, member: Member, inferred_types: Bindings | None = None) -> Values:
        """Return what a variable holds or a function returns."""
        return self.specialised(member, member.entity.declaration.value, inferred_types)

    def read(self, values: Values) -> Values:
        """Replace variables by what they hold."""
        for value in values:
            if type(value) is Variable:
                return union([self._held(v) if type(v) is Variable else (v,) for v in values])
        return values

    def _held(self, variable: Variable) -> Values:
        held = self.result(variable)
        return (Object(variable.entity), *held) if variable.entity.declaration.members else held

    def of(self, receiver: Value, name: str, viewer: Unit) -> Values:
        found = self.declared_on(receiver, name, viewer)
        if viewer.language.is_typed and not isinstance(receiver, Namespace | Super):
            found = self._or_added(found, receiver, name, viewer)
        if isinstance(receiver, Foreign) and receiver.held and found == OPAQUE:
            found = self._passed_on(receiver.held, name, viewer) or found
        if receiver.doubtful:
            return as_doubtful(functions_in(found) or found)
        return as_inferred(found) if receiver.inferred else found

    def _passed_on(self, held: Values, name: str, viewer: Unit) -> Values:
        """An outside `Lazy<Db>` or `Mocked<Db>` has the members of a `Db`, and an outside `List<Db>` has not."""
        if name == ".0":  # Of a Rust tuple struct, such as `State<Db>`.
            return as_inferred(held)
        found = [member for value in held for member in self.of(value, name, viewer)]
        methods = [function for function in functions_in(found) if not function.entity.is_library]
        return as_doubtful(methods) or as_inferred(tuple([value for value in found if isinstance(value, Variable)]))

    def declared_on(self, receiver: Value, name: str, viewer: Unit) -> Values:
        if isinstance(receiver, Object):
            is_static = receiver.level and receiver.entity.member_row(STATIC + name) is not None
            return self._classes.member(receiver, STATIC + name if is_static else name, receiver)
        if isinstance(receiver, Parameter):
            return self._on_bounds(receiver, receiver.bound, name)
        if isinstance(receiver, Namespace):
            module = receiver.module
            if module.area is None:
                return self._names.in_module(viewer.language, module, name)
            found = self._areas.member(viewer, module.area, name)
            return found or (self._names.in_library(viewer.language, name) if viewer.language.has_open_areas else ())
        if isinstance(receiver, Alias):
            return receiver.target if name == receiver.name else ()
        if isinstance(receiver, Super):
            above = self._classes.lineage(receiver.above).ancestors[:1]
            found = self._classes.member(above[0], name, receiver.receiver, skip_own=True) if above else ()
            # Every class has a constructor somewhere above it, so a miss is the language's own.
            return found or (OPAQUE if name in viewer.language.constructors or viewer.language.is_typed else ())
        if isinstance(receiver, Foreign):
            if receiver.in_library and receiver.level:
                return self._names.under_library(viewer.language, name)
            return (Foreign(name, holds_ours=receiver.holds_ours, level=1),) if receiver.level else OPAQUE
        if isinstance(receiver, Function) and receiver.entity.member_row(name) is not None:
            return self._classes.member(Object(receiver.entity), name, receiver)
        return ()

    def _on_bounds(self, receiver: Parameter, bounds: Values, name: str) -> Values:
        found = [
            self._classes.member(bound, name, receiver)
            if isinstance(bound, Object)
            else self._on_bounds(receiver, bound.bound, name)
            if isinstance(bound, Parameter)
            else OPAQUE
            for bound in bounds
        ]
        return found[0] if len(found) == 1 else union([f for f in found if is_informative(f)] or found)

    def _or_added(self, found: Values, receiver: Value, name: str, viewer: Unit) -> Values:
        """Try what a type gets from elsewhere: from the language, from what it points to, or from an extension."""
        language = viewer.language
        is_declared = is_informative(found) and not isinstance(receiver, Foreign)
        if is_declared and language.forwarder and _only_passes_on(receiver, found):
            found = self._forwarded(receiver, name, viewer) or found
        elif not is_declared and (added := self._added(receiver, name, viewer)):
            found, is_declared = added, True
        if language.has_extension_methods and not receiver.level and (functions_in(found) or not is_declared):
            extensions = self._areas.published(language, area_key(ANY_TYPE, name))
            if extensions:
                is_open = bool(found) and (
                    not is_declared or any(isinstance(v, Overloads) and v.is_open for v in found)
                )
                return (Overloads((*functions_in(found), *(Function(e, receiver) for e in extensions)), is_open),)
        return OUTSIDE if found == OPAQUE and is_outside((receiver,)) else found

    def _added(self, receiver: Value, name: str, viewer: Unit) -> Values:
        language = viewer.language
        if isinstance(receiver, Foreign) and (found := self._on_parts(receiver, receiver.name, name, viewer)):
            return found
        if language.root_type and isinstance(receiver, Object | Parameter | Foreign):
            for root in self._names.in_library(language, language.root_type):
                if isinstance(root, Object) and is_informative(found := self._classes.member(root, name, receiver)):
                    return found
        return self._forwarded(receiver, name, viewer) or as_inferred(self._on_parts(receiver, ANY_TYPE, name, viewer))

    def _forwarded(self, receiver: Value, name: str, viewer: Unit) -> Values:
        for _ in range(_MAX_FORWARDS if viewer.language.forwarder and not receiver.level else 0):
            forwarders = functions_in(self.declared_on(receiver, viewer.language.forwarder, viewer))
            if not forwarders or not (targets := self.result(forwarders[0])):
                break
            receiver = targets[0]
            if isinstance(receiver, Foreign):
                return self.of(receiver, name, viewer)
            found = union([self.declared_on(target, name, viewer) for target in targets])
            if is_informative(found) and not _only_passes_on(receiver, found):
                return found
        return ()

    def _on_parts(self, receiver: Value, type_name: str, name: str, viewer: Unit) -> Values:
        """Look in the project's parts for an outside type of this name, or in those for all types."""
        language = viewer.language
        found: list[Value] = []
        for part in self._areas.published(language, part_key(type_name)) if language.has_parts and type_name else ():
            verdicts = [self._extends(target, receiver) for target in self._classes.extended_by(part)]
            if any(verdict is not False for verdict in verdicts):
                members = functions_in(self._classes.member(Object(part), name, receiver))
                is_sure = any(verdicts) and (not members or self._is_in_scope(part, viewer))
                found += [replace(m, doubtful=not is_sure) for m in members if not m.entity.is_library]
        return gathered([function for function in found if not function.doubtful] or found)

    def _is_in_scope(self, part: Entity, viewer: Unit) -> bool:
        """An interface lends its methods only to files that have imported it."""
        modules = [d for d in viewer.outline.declarations if d.kind in (Kind.FILE, Kind.MODULE)]
        names = {"_", *self._classes.base_names(part)}
        return any(module.wildcards or not names.isdisjoint(module.members or ()) for module in modules)

    def _extends(self, target: Value, receiver: Value) -> bool | None:
        """A part for all types may ask for interfaces. If one is from outside, there is no telling."""
        if not isinstance(target, Parameter):
            return isinstance(target, Foreign)
        known = [bound.entity for bound in target.bound if isinstance(bound, Object)]
        if not all(self._classes.view_as(receiver, entity) for entity in known):
            return False
        return True if known or not target.bound else None


def _only_passes_on(receiver: Value, found: Values) -> bool:
    """Whether this is the project's method on a wrapper from the library, as in `impl Read for Box<T>`."""
    functions = functions_in(found)
    is_wrapper = isinstance(receiver, Object) and receiver.entity.is_library
    return is_wrapper and bool(functions) and not functions[0].entity.is_library
