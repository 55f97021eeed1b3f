"""Follow the variables of templates from the code that renders them to the members that they read.

A scope is a template, a macro or a tag's function, and is known by its symbol's key. Context rows say what one scope
gives another. A variable's types are worked out backwards from its uses, so a variable that is not used costs nothing.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct

from synapses_graph.model import MAX_SYMBOLS_PER_FILE, ORDINAL_BITS, Confidence, EdgeKind, symbol_key
from synapses_graph.resolve.values import (
    ExternalValue,
    FunctionValue,
    Member,
    TypeOrInstance,
    Value,
    ValueSet,
    as_inferred,
)
from synapses_graph.wiring.join.names import Targets
from synapses_graph.wiring.join.template_members import ProjectTypes, Read, TemplateMembers
from synapses_graph.wiring.rows import (
    ALIAS,
    DECLARED,
    DOT,
    ELEMENT,
    RESULT_OF,
    ContextRow,
    FileRows,
    MemberPathRow,
    RenderRow,
    Row,
    UsesRow,
    Variable,
)
from synapses_graph.wiring.tables import Column, uses_column
from synapses_graph.wiring.type_refs import values_of

_MAX_TYPES = 24  # A layout gets the variables of every page.
_MAX_PASSES = 40  # A variable is followed through this many scopes.
_IN_TEMPLATE_FOLDER = re.compile(r"(?:templates?|jinja2)/")


class _Context(Struct, frozen=True):
    """What one scope is given by another."""

    file: FileRows
    source: int
    variables: dict[str, list[Variable]]
    inherits: bool
    is_sure: bool


class TemplateVariables:
    def __init__(
        self, files: Sequence[FileRows], project: ProjectTypes, targets_of: Callable[[FileRows, Row], Targets]
    ) -> None:
        """`targets_of` finds what a render or a use by name leads to."""
        self._members = TemplateMembers(project)
        self._resolver = project.resolver
        self._targets_of = targets_of
        self._paths = {file.file_id: file.path for file in files}
        self._contexts: dict[int | None, list[_Context]] = defaultdict(list)  # Every template gets those of None.
        self._types: dict[tuple[int | None, str], ValueSet] = {}
        self._depth = 0
        for file in files:
            for row in file.rows:
                if type(row) is ContextRow:
                    self._add_context(file, row)

    def _add_context(self, file: FileRows, row: ContextRow) -> None:
        variables = defaultdict(list)
        for variable in row.variables:
            variables[variable.name].append(variable)
        source = symbol_key(file.file_id, row.owner)
        for scope, confidence in self._receivers(file, row):
            is_sure = confidence is Confidence.EXACT
            self._contexts[scope].append(_Context(file, source, variables, row.inherits, is_sure))

    def _receivers(self, file: FileRows, row: ContextRow) -> Iterable[tuple[int | None, Confidence]]:
        if row.scope == "target":
            return self._targets_of(file, row.target) if row.target else []
        if row.scope == "rendered":
            # A function that renders nothing itself prepares the variables for others in its file.
            renders = list(filter(_is_render, file.rows))
            own = [render for render in renders if render.owner == row.owner]
            targets = dict(target for render in own or renders for target in self._targets_of(file, render))
            return [(key, confidence if own else Confidence.LIKELY) for key, confidence in targets.items()]
        return [(symbol_key(file.file_id) if row.scope == "own" else None, Confidence.EXACT)]

    def uses(self, file: FileRows, row: MemberPathRow) -> Iterator[tuple[EdgeKind, int, Confidence]]:
        """Yield an edge for each member that is written at the row's place."""
        members: list[Value] = []
        self._follow(file, symbol_key(file.file_id, row.owner), row.path, members, row.first_written)
        for member in members:
            if type(member) is Column:
                use = uses_column(member.table, member.name, Confidence.LIKELY if member.inferred else Confidence.EXACT)
                yield from ((EdgeKind.REFERENCES, key, confidence) for key, confidence in self._targets_of(file, use))
            elif isinstance(member, Member | TypeOrInstance) and (key := member.entity.symbol_key) is not None:
                kind = EdgeKind.CALLS if isinstance(member, FunctionValue) else EdgeKind.REFERENCES
                yield kind, key, Confidence.LIKELY if member.inferred else Confidence.EXACT

    def _follow(
        self, file: FileRows, scope: int, path: tuple[str, ...], used: list[Value] | None = None, first_used: int = 0
    ) -> ValueSet:
        """Return the values at the end of a path. The members from step `first_used` on are added to `used`."""
        values, start = self._root(file, scope, path)
        if used is not None and not first_used:  # The template names the class itself.
            used += values
        name = path[start - 1].partition("|")[0]
        may_guess = scope in self._contexts or _IN_TEMPLATE_FOLDER.search(file.path) is not None
        for position, step in enumerate(path[start:], start):
            if step.startswith(ALIAS):
                name = step[1:]
                continue
            reads = [self._members.read(value, step) for value in values if not value.ambiguous]
            if may_guess and name and not any(read.members or read.values for read in reads):
                values = self._guess(name, step, values)
                reads = [Read((), values)] if step == ELEMENT else [self._members.read(v, step) for v in values]
            if used is not None and position >= first_used:
                used += [member for read in reads for member in read.members if not member.ambiguous]
            values, name = _distinct(value for read in reads for value in read.values), ""
        return values

    def _guess(self, name: str, step: str, known: ValueSet) -> ValueSet:
        """Go by the variable's name, unless it is known to hold something from outside the project."""
        if step == ELEMENT:
            singulars = (name[:-1], name[:-2], name[:-3] + "y") if name.endswith("s") else (name.removesuffix("_list"),)
            models = (self._members.data_model_named(singular) for singular in singulars if singular != name)
            return next(filter(None, models), ())
        is_foreign = any(isinstance(v, ExternalValue | TypeOrInstance) and not _is_own(v) for v in known)
        return () if is_foreign else self._members.data_model_named(name)

    def _root(self, file: FileRows, scope: int, path: tuple[str, ...]) -> tuple[ValueSet, int]:
        """Return the values that a path starts from, and the number of steps that this took."""
        root = path[0]
        if root.startswith(RESULT_OF):
            namespace, _, key = root[1:].rpartition(":")
            providers = [key for key, _ in self._targets_of(file, UsesRow(namespace, key))]
            places = [(self._paths.get(key >> ORDINAL_BITS, ""), key % MAX_SYMBOLS_PER_FILE) for key in providers]
            return _distinct(as_inferred(self._members.result_of(*places[0]))) if len(places) == 1 else (), 1
        if root.startswith(DECLARED):
            family, _, written = root[1:].rpartition(":")
            return self._members.declared_class(family, written, file.path), 1
        values = next(filter(None, (self._variable(scope, name) for name in root.split("|"))), ())
        in_map = self._variable(scope, path[1]) if root.endswith(DOT) and len(path) > 1 else ()
        if in_map and not any(self._members.read(value, path[1]).members for value in values):
            return in_map, 2
        return values or self._variable(None, root), 1

    def _variable(self, scope: int | None, name: str) -> ValueSet:
        if (scope, name) not in self._types and self._depth < _MAX_PASSES:
            self._types[scope, name] = ()  # A template may include itself.
            self._depth += 1
            contexts = self._contexts.get(scope, ())
            self._types[scope, name] = _distinct(value for c in contexts for value in self._given(c, name))
            self._depth -= 1
        return self._types.get((scope, name), ())

    def _given(self, context: _Context, name: str) -> ValueSet:
        values: ValueSet = ()
        for variable in context.variables.get(name, ()):
            values += values_of(self._resolver, variable.types)
            values += self._follow(context.file, context.source, variable.path) if variable.path else ()
        if context.inherits and name not in context.variables:
            values = self._variable(context.source, name)
        return values if context.is_sure else as_inferred(values)


def _is_render(row: Row) -> bool:
    return type(row) is RenderRow or (type(row) is UsesRow and row.kind is EdgeKind.RENDERS)


def _is_own(value: Value) -> bool:
    return isinstance(value, TypeOrInstance) and not value.entity.is_library


def _distinct(values: Iterable[Value]) -> ValueSet:
    return tuple(dict.fromkeys(values))[:_MAX_TYPES]
