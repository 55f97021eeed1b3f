"""Turn one file's uses into edges. It reads other files' outlines, never their bodies."""

import contextlib
import gc
import sys
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.facts import Body, Op, Site, area_key
from synapses_graph.model import Confidence, EdgeKind, Kind, symbol_key
from synapses_graph.resolve.argument_lookup import with_associated_functions
from synapses_graph.resolve.evaluator import Evaluator, Resolver
from synapses_graph.resolve.hierarchy import Hierarchy, Target, confidence_of
from synapses_graph.resolve.memo import Memo, TooDeepError
from synapses_graph.resolve.values import (
    Function,
    Member,
    Namespace,
    Object,
    Parameter,
    Value,
    Values,
    Variable,
    functions_in,
    gathered,
    name_of,
)
from synapses_graph.resolve.workspace import FactStore, Unit, Workspace

# Room for memo.MAX_DEPTH questions, each an expression of MAX_OUTLINE_DEPTH levels at a few frames a level.
_RECURSION_LIMIT = 12_000
# About 250 MB, with their outlines. Starting afresh changes no result, and bounds a worker in a tree of any size.
_MAX_ANSWERS = 150_000
_HOLDERS = (Kind.VARIABLE, Kind.FUNCTION)
_NAMED_OPS = (Op.MEMBER, Op.NAME, Op.LOOKUP)

_UNLESS_TOO_DEEP = contextlib.suppress(TooDeepError)
# An enum's member takes 90 ns to look up, and these are needed at every use.
_CALLS, _REFERENCES, _IMPORTS = EdgeKind.CALLS, EdgeKind.REFERENCES, EdgeKind.IMPORTS

_Outcome = tuple[list[Target], str]  # With the callee's name, if the call is unresolved.


class Links(Struct):
    edges: dict[tuple[int, int, int, int], int] = {}  # Source, kind, target and line, to confidence.
    unresolved: set[tuple[int, str, int]] = set()  # Source, name and line of calls that could go anywhere.
    reads: set[int] = set()


class Linker:
    def __init__(self, store: FactStore, root_name: str) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self._store, self._root_name = store, root_name
        self._resolver = self._new_resolver()
        self.reads: set[int] = set()  # Those of the last file, also if it failed.

    def _new_resolver(self) -> Resolver:
        memo = Memo()
        return Resolver(Workspace(self._store, memo, self._root_name), memo)

    def link(self, path: str, body: Body) -> Links:
        if len(self._resolver.memo) > _MAX_ANSWERS:
            self._resolver = self._new_resolver()
            gc.collect()  # Its parts refer to each other.
        self.reads = self._resolver.memo.begin_file()
        links = Links(reads=self.reads)
        unit = self._resolver.workspace.unit(path)
        if unit is not None and unit.file_id is not None:
            _FileLinker(self._resolver, unit, body, links, symbol_key(unit.file_id)).run()
        return links


class _FileLinker:
    def __init__(self, resolver: Resolver, unit: Unit, body: Body, links: Links, first_key: int) -> None:
        self._resolver = resolver
        self._unit = unit
        self._body = body
        self._links = links
        self._first_key = first_key
        self._evaluator = Evaluator(resolver, unit, body.expressions)
        self._inherited: set[tuple[int, int]] = set()  # A base is not also a reference.
        self._used: set[Unit] = set()

    def run(self) -> None:
        hierarchy = Hierarchy(self._resolver)
        for ordinal, line in enumerate(self._body.name_lines):
            with _UNLESS_TOO_DEEP:
                for target in hierarchy.targets(self._unit.entity(ordinal)):
                    self._add(self._first_key + ordinal, target, line)
                    if target[0] in (EdgeKind.INHERITS, EdgeKind.IMPLEMENTS) and target[1].key is not None:
                        self._inherited.add((self._first_key + ordinal, target[1].key))
        self._link([site for site in self._body.sites if site[0] is not _IMPORTS])
        self._link([site for site in self._body.sites if site[0] is _IMPORTS])  # These go by what was used.

    def _link(self, sites: list[Site]) -> None:
        outcomes: dict[tuple[EdgeKind, int], _Outcome] = {}
        for kind, owner, line, row in sites:
            outcome = outcomes.get((kind, row))
            if outcome is None:
                outcome = outcomes[kind, row] = self._outcome(kind, row)
            for target in outcome[0]:
                self._add(self._first_key + owner, target, line)
            if outcome[1]:
                self._links.unresolved.add((self._first_key + owner, outcome[1], line))

    def _add(self, source: int, target: Target, line: int) -> None:
        kind, entity, confidence = target
        key = entity.key
        if key is None or (kind in (_REFERENCES, _IMPORTS) and (key == source or (source, key) in self._inherited)):
            return
        self._used.add(entity.unit)
        edge = (source, kind, key, line)
        if confidence < self._links.edges.setdefault(edge, confidence):
            self._links.edges[edge] = confidence

    def _outcome(self, kind: EdgeKind, row: int) -> _Outcome:
        rows, arguments, needs_lambda = self._body.expressions, None, False
        if rows[row][0] == Op.SITE:
            needs_lambda = bool(rows[row][2])
            row, arguments = rows[row][3][0], self._evaluator.arguments(rows[row][3][1:])
        # In `f<T>()` the name is that of `f`; in `table[key]()` there is none.
        naming = rows[row][3][0] if rows[row][0] == Op.INDEX and len(rows[row][3]) > 1 else row
        op, name, _, _ = rows[naming]
        targets: list[Target] = []
        with _UNLESS_TOO_DEEP:
            if kind is _IMPORTS:
                return self._imported(row), ""
            named = self._evaluator.meaning(naming)
            if kind is _REFERENCES:
                return [*self._references(named), *self._receivers(naming)], ""
            called = [target for target in self._called(row, arguments) if target[1].key is not None]
            if needs_lambda:
                called = [target for target in called if self._resolver.calls.takes_lambda(Function(target[1]))]
            for _, held, sure in self._references(tuple([value for value in named if isinstance(value, Variable)])):
                # A file's variable that holds a function we cannot see, as a wrapper's result, stands for it.
                stands_in = not called and not held.declaration.parent and held.declaration.kind in _HOLDERS
                targets.append((_CALLS if stands_in else _REFERENCES, held, sure))
            targets += [*called, *self._receivers(naming)]
            if named:
                return targets, ""
        return targets, name.removesuffix("()") if kind is _CALLS and op in _NAMED_OPS else ""

    def _imported(self, row: int) -> list[Target]:
        op, name, _, operands = self._body.expressions[row]
        named = self._evaluator.meaning(row)
        if self._unit.language.is_typed:
            defined = [v for v in (*named, *functions_in(named)) if isinstance(v, Object | Member)]
            if defined:
                return [(_IMPORTS, v.entity.unit.entity(0), _confidence(v)) for v in defined]
        modules = [value for value in named if isinstance(value, Namespace)]
        if op == Op.MEMBER:  # `from package import module` imports the module.
            outer = [v for v in self._evaluator.meaning(operands[0]) if isinstance(v, Namespace)]
            folders = tuple(f"{m.module.folder}{name}" for m in outer if m.module.folder is not None)
            is_inner = self._unit.language.is_typed
            modules = [m for m in modules if is_inner or any(p.startswith(folders) for p in m.module.paths)] or outer
        return [
            (_IMPORTS, unit.entity(0), _confidence(module)) for module in modules for unit in self._files_of(module)
        ]

    def _files_of(self, imported: Namespace) -> list[Unit]:
        """Of a package's files, an import means those that are used."""
        module = imported.module
        used = [u for u in self._used if module.area is not None and area_key(module.area) in u.outline.published]
        return used or [unit for path in module.paths if (unit := self._resolver.workspace.unit(path))]

    def _called(self, row: int, arguments: Sequence[Values] | None) -> list[Target]:
        language = self._unit.language
        implemented = self._implementation(row, arguments) if arguments and not language.parts_share_bases else ()
        candidates = implemented or self._evaluator.callees(row)
        if arguments and language.has_argument_dependent_lookup and self._body.expressions[row][0] == Op.LOOKUP:
            name = self._body.expressions[row][1]
            candidates = with_associated_functions(self._resolver, self._unit, name, candidates, arguments)
        callees = self._resolver.calls.chosen(candidates, arguments, language)
        rivals = [callee for callee in callees if not callee.doubtful and not isinstance(callee, Namespace)]
        return [
            target
            for callee in callees
            for target in self._call_targets(callee, arguments, _confidence(callee, len(rivals) > 1))
        ]

    def _implementation(self, row: int, arguments: Sequence[Values]) -> Values:
        """`Read::read(file)` calls the method with which the file's type implements that interface."""
        op, name, _, operands = self._body.expressions[row]
        named = [value for value in self._evaluator.value(operands[0]) if value.level] if op == Op.MEMBER else []
        interface, classes = name_of(named[0]) if named else "", self._resolver.classes
        receiver = next(iter(arguments[0]), None) if interface else None
        # A type of the library has implementations of its own, which we do not see.
        if not isinstance(receiver, Object) or receiver.entity.is_library:
            return ()
        parts = [a for a in classes.lineage(receiver.entity).ancestors if a.entity.declaration.is_part]
        parts = [
            part for part in parts if part.entity.member_row(name) and interface in classes.base_names(part.entity)
        ]
        return gathered([method for part in parts for method in classes.member(part, name, replace(receiver, level=1))])

    def _call_targets(self, callee: Value, arguments: Sequence[Values] | None, sure: Confidence) -> list[Target]:
        resolver, unit = self._resolver, self._unit
        if isinstance(callee, Parameter) and callee.level and callee.bound:  # `cls()`: this class, or one below it.
            callee, sure = callee.bound[0], Confidence.LIKELY
        elif isinstance(callee, Object | Parameter) and not callee.level:
            operators = resolver.members.of(callee, unit.language.call_operator, unit)
            chosen = functions_in(resolver.calls.chosen(operators, arguments, unit.language))
            return [(_CALLS, operator.entity, max(sure, _confidence(operator))) for operator in chosen]
        if not isinstance(callee, Function | Object) or callee.entity.key is None:
            return []
        found = resolver.calls.constructors(callee, arguments, unit) if isinstance(callee, Object) else []
        own = [f for f in found if f.entity.key is not None and resolver.classes.class_of(f.entity) is callee.entity]
        # One call edge a site: to the class's own constructor, else to the class. The other one is referred to.
        if own:
            calls = [(_CALLS, f.entity, max(sure, _confidence(f))) for f in own]
            return [*calls, (_REFERENCES, callee.entity, sure)]
        inherited = [] if unit.language.is_typed else found[:1]
        return [(_CALLS, callee.entity, sure), *((_REFERENCES, f.entity, sure) for f in inherited)]

    def _receivers(self, row: int) -> list[Target]:
        """`Order.objects.first()` also uses `objects` and `Order`."""
        targets: list[Target] = []
        op, _, _, operands = self._body.expressions[row]
        while op == Op.MEMBER:
            row = operands[0]
            op, _, _, operands = self._body.expressions[row]
            if op in _NAMED_OPS or op == Op.SYMBOL:
                targets += self._references(self._evaluator.meaning(row))
        return targets

    def _references(self, named: Values) -> list[Target]:
        """With no call to choose by, a name refers to each of its overloads."""
        if not named:
            return []
        functions = functions_in(named)
        symbols: list[Member | Object] = [
            *([f for f in functions if not f.entity.declaration.is_prototype] or functions),
            *(v for v in named if isinstance(v, Variable) or (isinstance(v, Object) and v.level)),
        ]
        rivals = [symbol for symbol in symbols if symbol.entity.declaration.kind is not Kind.INTERFACE]
        return [(_REFERENCES, symbol.entity, _confidence(symbol, len(rivals) > 1)) for symbol in symbols]


def _confidence(value: Value, has_rivals: bool = False) -> Confidence:
    return Confidence.POSSIBLE if value.doubtful else confidence_of(value.inferred or has_rivals)
