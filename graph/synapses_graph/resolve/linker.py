"""Turn one file's uses into edges. The linker reads other files' outlines, but never their bodies."""

import contextlib
import gc
import sys
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.facts import CONSTRUCTOR, PASSED_AS_VALUE, FileBody, Op, UseSite, package_key
from synapses_graph.model import Confidence, EdgeKind, SymbolKind, symbol_key
from synapses_graph.resolve.argument_dependent_lookup import add_argument_dependent_overloads
from synapses_graph.resolve.calls import Arguments
from synapses_graph.resolve.dependency_types import DependencyTypesByFamily
from synapses_graph.resolve.evaluator import Evaluator, Resolver
from synapses_graph.resolve.foreign_conversions import CONVERSION_NAMES, fitting_conversions
from synapses_graph.resolve.hierarchy import EdgeTarget, HierarchyEdges, confidence_of
from synapses_graph.resolve.memo import TooDeepError
from synapses_graph.resolve.outline_loader import FactStore, LoadedFile
from synapses_graph.resolve.values import (
    FunctionValue,
    Member,
    Namespace,
    Overloads,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    Variable,
    as_ambiguous,
    function_values,
    merge_same_name,
    value_type_name,
)

# This allows MAX_RESOLUTION_DEPTH nested queries of MAX_OUTLINE_EXPR_DEPTH levels each, at a few frames per level.
_RECURSION_LIMIT = 12_000
# This many results take about 250 MB with their outlines. Clearing them bounds a worker's memory and changes no edge.
_MAX_CACHED_RESULTS = 150_000
_OPS_WITH_A_NAME = (Op.MEMBER, Op.NAME, Op.LOOKUP, Op.SCOPED_CALLEE)
# Looking up a member of an enum is slow before Python 3.12, and these are needed for every use.
_CALLS, _IMPORTS = EdgeKind.CALLS, EdgeKind.IMPORTS
_SUPPRESS_TOO_DEEP = contextlib.suppress(TooDeepError)

_ResolvedUse = tuple[list[EdgeTarget], str]  # It holds the targets, and the callee's name if the call is unresolved.


class LinkResult(Struct):
    edges: dict[tuple[int, int, int, int], int] = {}  # It maps source, kind, target and line to a confidence.
    unresolved: set[tuple[int, str, int]] = set()  # Each is a call's source symbol, name and line.
    evaluator: Evaluator | None = None  # It has the values of the body's expressions, which wiring needs again.


class Linker:
    def __init__(self, store: FactStore, root_name: str, dependency_types: DependencyTypesByFamily) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
        self._store, self._root_name = store, root_name
        self.resolver = Resolver(store, root_name, dependency_types)
        self.reads: set[int] = set()  # These hash what the last file's linking looked up, even if it failed.

    def link(self, path: str, body: FileBody) -> LinkResult:
        if len(self.resolver.memo) > _MAX_CACHED_RESULTS:
            self.resolver = Resolver(self._store, self._root_name, self.resolver.dependency_types)
            gc.collect()  # The old resolver's objects form reference cycles.
        self.reads = self.resolver.memo.begin_file()
        file = self.resolver.loader.load_file(path)
        if file is None or file.file_id is None:
            return LinkResult()
        return _FileLinker(self.resolver, file, body, symbol_key(file.file_id)).run()


class _FileLinker:
    def __init__(self, resolver: Resolver, file: LoadedFile, body: FileBody, first_key: int) -> None:
        self._resolver = resolver
        self._file = file
        self._body = body
        self._first_symbol_key = first_key
        self._evaluator = Evaluator(resolver, file, body.expressions)
        self._links = LinkResult(evaluator=self._evaluator)
        self._inheritance_edges: set[tuple[int, int]] = set()  # A base class gets no extra `references` edge.
        self._used_files: set[LoadedFile] = set()

    def run(self) -> LinkResult:
        hierarchy = HierarchyEdges(self._resolver)
        for ordinal, line in enumerate(self._body.definition_lines):
            with _SUPPRESS_TOO_DEEP:
                for target in hierarchy.edges_from(self._file.entity(ordinal)):
                    self._add_edge(self._first_symbol_key + ordinal, target, line)
                    if target[0] in (EdgeKind.INHERITS, EdgeKind.IMPLEMENTS) and target[1].symbol_key is not None:
                        self._inheritance_edges.add((self._first_symbol_key + ordinal, target[1].symbol_key))
        self._link_sites([site for site in self._body.sites if site[0] is not _IMPORTS])
        # Imports come last, because an import of a package points to the files that were used.
        self._link_sites([site for site in self._body.sites if site[0] is _IMPORTS])
        return self._links

    def _link_sites(self, sites: list[UseSite]) -> None:
        outcomes: dict[tuple[EdgeKind, int], _ResolvedUse] = {}
        for kind, owner, line, row in sites:
            outcome = outcomes.get((kind, row))
            if outcome is None:
                outcome = outcomes[kind, row] = self._resolve_use(kind, row)
            for target in outcome[0]:
                self._add_edge(self._first_symbol_key + owner, target, line)
            if outcome[1]:
                self._links.unresolved.add((self._first_symbol_key + owner, outcome[1], line))

    def _add_edge(self, source: int, target: EdgeTarget, line: int) -> None:
        kind, entity, confidence = target
        key = entity.symbol_key
        is_redundant = key == source or (source, key) in self._inheritance_edges
        if key is None or (is_redundant and kind in (EdgeKind.REFERENCES, EdgeKind.IMPORTS)):
            return
        self._used_files.add(entity.file)
        edge = (source, kind, key, line)
        if confidence < self._links.edges.setdefault(edge, confidence):
            self._links.edges[edge] = confidence

    def _resolve_use(self, kind: EdgeKind, row: int) -> _ResolvedUse:
        rows, arguments, form = self._body.expressions, None, 0
        if rows[row][0] == Op.CALL_SITE:
            form = rows[row][2]
            row, arguments = rows[row][3][0], self._evaluator.lazy_arguments(rows[row][3][1:])
        # In `f<T>()` the callee's name is `f`, but `table[key]()` has no name.
        name_row = rows[row][3][0] if rows[row][0] == Op.INDEX and len(rows[row][3]) > 1 else row
        op, name, _, _ = rows[name_row]
        targets: list[EdgeTarget] = []
        try:
            if kind is _IMPORTS:
                return self._import_targets(row), ""
            referents = self._evaluator.referents(name_row)
            if kind is not _CALLS:
                if name in CONVERSION_NAMES and not self._file.language.extensions_share_bases:
                    referents = fitting_conversions(self._resolver.members, referents, ())
                if arguments is not None:
                    referents = self._overloads_meant(referents, arguments, is_value=form == PASSED_AS_VALUE)
                return [*self._reference_targets(referents, kind), *self._receiver_references(name_row)], ""
            called = [target for target in self._call_targets(row, arguments) if target[1].symbol_key is not None]
            if form:
                called = [target for target in called if self._resolver.calls.takes_lambda(FunctionValue(target[1]))]
            variables = tuple([value for value in referents if isinstance(value, Variable)])
            for _, variable, confidence in self._reference_targets(variables) if variables else ():
                # A top-level variable that holds an unknown function, such as a wrapper's result, is itself the callee.
                is_value = variable.declaration.kind in (SymbolKind.VARIABLE, SymbolKind.FUNCTION)
                is_callee = is_value and not called and not variable.declaration.parent
                targets.append((EdgeKind.CALLS if is_callee else EdgeKind.REFERENCES, variable, confidence))
            targets += [*called, *self._receiver_references(name_row)]
            is_guess = op == Op.SCOPED_CALLEE and bool(referents) and _is_guess_at_library(referents[0])
            if referents and not is_guess and not (variables and variables[0].is_catch_all):
                return targets, ""
        except TooDeepError:
            pass
        return targets, name.removesuffix("()") if kind is _CALLS and op in _OPS_WITH_A_NAME else ""

    def _overloads_meant(self, referents: ValueSet, arguments: Arguments, *, is_value: bool) -> ValueSet:
        """Choose among overloads for an implicit call, or for a function that is passed as a value."""
        calls, options = self._resolver.calls, [arguments]
        if is_value:
            if len(functions := function_values(referents)) < 2:
                return referents
            expected = next(filter(None, map(calls.as_callable, arguments[0])), None)
            options = [expected.parameters] if expected else []
            if expected and expected.parameters and self._may_be_receiver(expected.parameters[0], functions[0]):
                options.insert(0, expected.parameters[1:])
        for option in options:
            chosen = function_values(calls.choose_overloads(referents, option, self._file.language))
            if fitting := tuple([function for function in chosen if function.accepts_arity(len(option))]):
                return fitting
        return as_ambiguous(function_values(referents)) if is_value else ()

    def _may_be_receiver(self, parameter: ValueSet, method: FunctionValue) -> bool:
        """In `Type::method`, the first parameter may be the receiver."""
        is_constructor = method.entity.declaration.name in self._file.language.constructors
        if is_constructor or not (method.receiver and method.receiver.type_level):
            return False
        return any(self._resolver.classes.upcast(value, method.entity.parent) for value in parameter)

    def _import_targets(self, row: int) -> list[EdgeTarget]:
        op, name, _, operands = self._body.expressions[row]
        referents = self._evaluator.referents(row)
        if self._file.language.is_statically_typed:
            defined = [v for v in (*referents, *function_values(referents)) if isinstance(v, (TypeOrInstance, Member))]
            if defined:
                return [(EdgeKind.IMPORTS, v.entity.file.entity(0), _confidence(v)) for v in defined]
        modules = [value for value in referents if isinstance(value, Namespace)]
        if op == Op.MEMBER:  # `from package import module` imports the module.
            outer = [v for v in self._evaluator.referents(operands[0]) if isinstance(v, Namespace)]
            folders = tuple(f"{m.module.folder}{name}" for m in outer if m.module.folder is not None)
            is_typed = self._file.language.is_statically_typed
            modules = [m for m in modules if is_typed or any(p.startswith(folders) for p in m.module.paths)] or outer
        return [(EdgeKind.IMPORTS, file.entity(0), _confidence(m)) for m in modules for file in self._imported_files(m)]

    def _imported_files(self, imported: Namespace) -> list[LoadedFile]:
        """An import of a package points only to those of its files that the importer uses."""
        module = imported.module
        key = None if module.package is None else package_key(module.package)
        used = [file for file in self._used_files if key in file.outline.published]
        return used or [file for path in module.paths if (file := self._resolver.loader.load_file(path))]

    def _call_targets(self, row: int, arguments: Arguments | None) -> list[EdgeTarget]:
        language = self._file.language
        may_name_trait = not language.extensions_share_bases
        implemented = self._find_trait_implementation(row, arguments) if arguments and may_name_trait else ()
        candidates = implemented or self._evaluator.callees(row)
        if arguments and may_name_trait and self._body.expressions[row][1] in CONVERSION_NAMES:
            candidates = fitting_conversions(self._resolver.members, candidates, arguments[0])
        if arguments and language.has_argument_dependent_lookup and self._body.expressions[row][0] == Op.LOOKUP:
            name = self._body.expressions[row][1]
            candidates = add_argument_dependent_overloads(self._resolver, self._file, name, candidates, arguments)
        callees = self._resolver.calls.choose_overloads(candidates, arguments, language)
        if len(callees) == 1:
            called = self._callee_targets(callees[0], arguments, _confidence(callees[0]))
            return called + self._argument_conversions(callees, arguments) if called and arguments else called
        is_one_of_many = sum(not callee.ambiguous and not isinstance(callee, Namespace) for callee in callees) > 1
        targets = (self._callee_targets(callee, arguments, _confidence(callee, is_one_of_many)) for callee in callees)
        return list(chain.from_iterable(targets))

    def _argument_conversions(self, callees: ValueSet, arguments: Arguments) -> list[EdgeTarget]:
        implicit, file, targets = self._resolver.implicit_calls, self._file, []
        for position in range(len(arguments) if implicit.has_conversions(file) else 0):
            if actual := arguments[position]:
                expected = self._resolver.calls.expected_argument(callees, arguments, position, (), file)
                targets += self._reference_targets(implicit.conversions((actual, expected), file))
        return targets

    def _find_trait_implementation(self, row: int, arguments: Arguments) -> ValueSet:
        """Resolve a call like `Read::read(file)` to the method with which the argument's type implements the trait."""
        op, name, _, operands = self._body.expressions[row]
        types = [v for v in self._evaluator.evaluate(operands[0]) if v.type_level] if op == Op.MEMBER else []
        interface, classes = value_type_name(types[0]) if types else "", self._resolver.classes
        receiver = next(iter(arguments[0]), None) if interface else None
        # A library type has implementations of its own, which the stub does not show.
        if not isinstance(receiver, TypeOrInstance) or receiver.entity.is_library:
            return ()
        methods: list[Value] = []
        for ancestor in classes.ancestry(receiver.entity).ancestors:
            entity = ancestor.entity
            if entity.declaration.is_extension and entity.member_row(name) and interface in classes.base_names(entity):
                methods += classes.member(ancestor, name, replace(receiver, type_level=1))
        return merge_same_name(methods)

    def _callee_targets(self, callee: Value, arguments: Arguments | None, confidence: Confidence) -> list[EdgeTarget]:
        resolver, file = self._resolver, self._file
        if isinstance(callee, TypeVariable) and callee.type_level and callee.bound:  # `cls()` may build a subclass.
            callee, confidence = callee.bound[0], Confidence.LIKELY
        elif isinstance(callee, (TypeOrInstance, TypeVariable)) and not callee.type_level:
            operators = resolver.members.lookup(callee, file.language.call_operator, file)
            chosen = function_values(resolver.calls.choose_overloads(operators, arguments, file.language))
            return [(EdgeKind.CALLS, operator.entity, max(confidence, _confidence(operator))) for operator in chosen]
        if not isinstance(callee, (FunctionValue, TypeOrInstance)) or callee.entity.symbol_key is None:
            return []
        if isinstance(callee, FunctionValue):
            entity = callee.entity
            if file.language.has_scoped_names and entity.declaration.name == CONSTRUCTOR and entity.ordinal > 0:
                return [(EdgeKind.CALLS, entity, confidence), (EdgeKind.REFERENCES, entity.parent, confidence)]
            return [(EdgeKind.CALLS, callee.entity, confidence)]
        constructors = resolver.calls.choose_constructors(callee, arguments, file)
        in_project = [f for f in constructors if f.entity.symbol_key is not None]
        own = [f for f in in_project if resolver.classes.declaring_type(f.entity) is callee.entity]
        # The call edge goes to the class's own constructor, or else to the class. The other gets a reference edge.
        if own:
            calls = [(EdgeKind.CALLS, f.entity, max(confidence, _confidence(f))) for f in own]
            return [*calls, (EdgeKind.REFERENCES, callee.entity, confidence)]
        inherited = [] if file.language.is_statically_typed else constructors[:1]
        references = [(EdgeKind.REFERENCES, f.entity, confidence) for f in inherited]
        return [(EdgeKind.CALLS, callee.entity, confidence), *references]

    def _receiver_references(self, row: int) -> list[EdgeTarget]:
        """Return references to the receivers of a chain, since `Order.objects.first()` uses `objects` and `Order`."""
        targets: list[EdgeTarget] = []
        op, _, _, operands = self._body.expressions[row]
        while op == Op.MEMBER:
            member, row = row, operands[0]
            op, _, _, operands = self._body.expressions[row]
            if op in _OPS_WITH_A_NAME or op in (Op.SYMBOL, Op.EITHER):  # A default import is one of two exports.
                targets += self._reference_targets(self._receiver_referents(row, member))
        return targets

    def _receiver_referents(self, receiver: int, member: int) -> ValueSet:
        """In `Status.Paid`, the receiver is the enum even where a property has the enum's name."""
        referents = self._evaluator.referents(receiver)
        if (
            len(referents) == 1
            and type(variable := referents[0]) is Variable
            and variable.entity.declaration.is_property
        ):
            for found in self._evaluator.referents(member):
                owner = found.entity.parent if type(found) is Variable else None
                is_enum = owner is not None and owner.declaration.kind is SymbolKind.ENUM
                if owner and is_enum and owner.declaration.name == variable.entity.declaration.name:
                    return (TypeOrInstance(owner, type_level=1),)
        return referents

    def _reference_targets(self, referents: ValueSet, kind: EdgeKind = EdgeKind.REFERENCES) -> list[EdgeTarget]:
        """A reference has no arguments to choose an overload by, so it points to all of them."""
        if not referents:
            return []
        if len(referents) == 1 and not isinstance(value := referents[0], (FunctionValue, Overloads)):
            if isinstance(value, Variable) or (isinstance(value, TypeOrInstance) and value.type_level):
                return [(kind, value.entity, _confidence(value))]
            return []
        functions = function_values(referents)
        defined = [f for f in functions if not f.entity.declaration.is_prototype]
        others = [v for v in referents if isinstance(v, Variable) or (isinstance(v, TypeOrInstance) and v.type_level)]
        symbols: list[Member | TypeOrInstance] = [*(defined or functions), *others]
        candidates = [symbol for symbol in symbols if not symbol.entity.is_interface]
        return [(kind, symbol.entity, _confidence(symbol, len(candidates) > 1)) for symbol in symbols]


def _is_guess_at_library(callee: Value) -> bool:
    """On a receiver of unknown type, `first()` may be the standard library's function, or a method of the project."""
    return callee.ambiguous and type(callee) is FunctionValue and callee.entity.is_library


def _confidence(value: Value, is_one_of_many: bool = False) -> Confidence:
    return Confidence.POSSIBLE if value.ambiguous else confidence_of(value.inferred or is_one_of_many)
