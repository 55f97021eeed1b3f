"""Turn one file's uses into edges. It reads other files' outlines, never their bodies."""

import contextlib
import sys

from msgspec import Struct

from synapses_graph.languages.facts import Body, Op
from synapses_graph.model import CLASS_KINDS, Confidence, EdgeKind, Kind, symbol_key
from synapses_graph.resolve.evaluator import Evaluator, Resolver
from synapses_graph.resolve.memo import Memo, TooDeepError
from synapses_graph.resolve.values import Function, Member, Namespace, Object, Parameter, Value, Values, Variable
from synapses_graph.resolve.workspace import Entity, FactStore, Unit, Workspace

# Room for memo.MAX_DEPTH questions, each an expression of MAX_OUTLINE_DEPTH levels at a few frames a level.
_RECURSION_LIMIT = 12_000

Target = tuple[EdgeKind, int, Confidence]  # With the target's key.
_Outcome = tuple[list[Target], str]  # With the callee's name, if the call is unresolved.


class Links(Struct):
    edges: dict[tuple[int, int, int, int], int] = {}  # Source, kind, target and line, to confidence.
    unresolved: set[tuple[int, str, int]] = set()  # Source, name and line of calls that could go anywhere.
    reads: set[int] = set()


class Linker:
    def __init__(self, store: FactStore, root_name: str) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        memo = Memo()
        self._resolver = Resolver(Workspace(store, memo, root_name), memo)

    def link(self, path: str, body: Body) -> Links:
        links = Links(reads=self._resolver.memo.begin_file())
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

    def run(self) -> None:
        for ordinal, declaration in enumerate(self._unit.outline.declarations):
            with contextlib.suppress(TooDeepError):
                if declaration.kind in CLASS_KINDS:
                    self._link_bases(self._unit.entity(ordinal))
                elif declaration.kind is Kind.METHOD:
                    self._link_overrides(self._unit.entity(ordinal))
        outcomes: dict[tuple[EdgeKind, int], _Outcome] = {}
        for kind, owner, line, row in self._body.sites:
            outcome = outcomes.get((kind, row))
            if outcome is None:
                outcome = outcomes[kind, row] = self._outcome(kind, row)
            for target in outcome[0]:
                self._add(self._first_key + owner, target, line)
            if outcome[1]:
                self._links.unresolved.add((self._first_key + owner, outcome[1], line))

    def _add(self, source: int, target: Target, line: int) -> None:
        kind, key, confidence = target
        if kind in (EdgeKind.REFERENCES, EdgeKind.IMPORTS) and (key == source or (source, key) in self._inherited):
            return
        edge = (source, kind, key, line)
        self._links.edges[edge] = min(confidence, self._links.edges.get(edge, confidence))

    def _link_bases(self, entity: Entity) -> None:
        source = self._first_key + entity.ordinal
        for base in self._resolver.classes.lineage(entity).bases:
            if base.entity.key is not None:
                kinds = (entity.declaration.kind, base.entity.declaration.kind)
                implements = kinds[0] is not Kind.INTERFACE and kinds[1] is Kind.INTERFACE
                kind = EdgeKind.IMPLEMENTS if implements else EdgeKind.INHERITS
                self._inherited.add((source, base.entity.key))
                self._add(source, (kind, base.entity.key, _confidence(base.inferred)), self._line_of(entity))

    def _link_overrides(self, method: Entity) -> None:
        for overridden, inferred in self._resolver.classes.overridden(method):
            if overridden.key is not None:
                target = (EdgeKind.OVERRIDES, overridden.key, _confidence(inferred))
                self._add(self._first_key + method.ordinal, target, self._line_of(method))

    def _line_of(self, entity: Entity) -> int:
        return self._body.name_lines[entity.ordinal]

    def _outcome(self, kind: EdgeKind, row: int) -> _Outcome:
        op, name, _, _ = self._body.expressions[row]
        targets: list[Target] = []
        with contextlib.suppress(TooDeepError):
            if kind is EdgeKind.IMPORTS:
                return self._imported(row), ""
            named = self._evaluator.meaning(row)
            if kind is EdgeKind.REFERENCES:
                return [*_references(named), *self._receivers(row)], ""
            targets = [*self._called(named), *self._receivers(row)]
            if named:
                return targets, ""
        return targets, name if kind is EdgeKind.CALLS and op in (Op.MEMBER, Op.NAME) else ""

    def _imported(self, row: int) -> list[Target]:
        op, name, _, operands = self._body.expressions[row]
        modules = [
            v for v in self._evaluator.meaning(operands[0] if op == Op.MEMBER else row) if isinstance(v, Namespace)
        ]
        if op == Op.MEMBER:  # `from package import module` imports the module.
            inner = [v for v in self._evaluator.meaning(row) if isinstance(v, Namespace)]
            folders = tuple(f"{m.module.folder}{name}" for m in modules if m.module.folder is not None)
            modules = [v for v in inner if any(path.startswith(folders) for path in v.module.paths)] or modules
        return [
            (EdgeKind.IMPORTS, symbol_key(unit.file_id), _confidence(module.inferred))
            for module in modules
            for path in module.module.paths
            if (unit := self._resolver.workspace.unit(path)) and unit.file_id is not None
        ]

    def _called(self, named: Values) -> list[Target]:
        targets = _references(tuple(value for value in named if isinstance(value, Variable)))
        callees = self._resolver.read(named)
        for callee in callees:
            targets += self._call_targets(callee, _confidence(callee.inferred or len(callees) > 1))
        return targets

    def _call_targets(self, callee: Value, confidence: Confidence) -> list[Target]:
        if isinstance(callee, Parameter) and callee.level and callee.bound:  # `cls()`: this class, or one below it.
            callee, confidence = callee.bound[0], Confidence.LIKELY
        elif isinstance(callee, Object | Parameter) and not callee.level:
            operators = self._evaluator.member(callee, self._unit.language.call_operator)
            return [t for o in operators if isinstance(o, Function) for t in self._call_targets(o, confidence)]
        if not isinstance(callee, Function | Object) or callee.entity.key is None:
            return []
        constructor = self._evaluator.constructor(callee) if isinstance(callee, Object) else None
        if constructor is None or constructor.entity.key is None:
            return [(EdgeKind.CALLS, callee.entity.key, confidence)]
        # One call edge a site: to the class's own constructor, else to the class. The other one is referred to.
        pair = (constructor.entity.key, callee.entity.key)
        called, other = pair if constructor.entity.parent is callee.entity else pair[::-1]
        return [(EdgeKind.CALLS, called, confidence), (EdgeKind.REFERENCES, other, confidence)]

    def _receivers(self, row: int) -> list[Target]:
        """`Order.objects.first()` also uses `objects` and `Order`."""
        targets: list[Target] = []
        op, _, _, operands = self._body.expressions[row]
        while op == Op.MEMBER:
            row = operands[0]
            op, _, _, operands = self._body.expressions[row]
            if op in (Op.MEMBER, Op.NAME, Op.SYMBOL):
                targets += _references(self._evaluator.meaning(row))
        return targets


def _references(named: Values) -> list[Target]:
    return [
        (EdgeKind.REFERENCES, value.entity.key, _confidence(value.inferred or len(named) > 1))
        for value in named
        if (isinstance(value, Member) or (isinstance(value, Object) and value.level)) and value.entity.key is not None
    ]


def _confidence(inferred: bool) -> Confidence:
    return Confidence.LIKELY if inferred else Confidence.EXACT
