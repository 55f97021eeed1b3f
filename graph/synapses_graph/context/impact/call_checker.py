"""Check each call of a changed function or constructor against the parameters that it takes now.

Invariant: a call is broken only if its arguments were read and cannot fit. Any other problem is reported as uncertain.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.context.impact.diff import ChangedSymbol, ChangeKind, SymbolDiff
from synapses_graph.context.impact.signature_reader import Overloads, SignatureReader
from synapses_graph.context.neighbours import MAX_GUESSED_TARGETS_PER_NAME, NeighbourFinder
from synapses_graph.index.graph import Graph
from synapses_graph.languages import language_of
from synapses_graph.languages.signatures.arguments import calls_at, calls_in_markup
from synapses_graph.languages.signatures.compatibility import (
    CallArguments,
    Signature,
    describe_shifted_argument,
    did_types_change,
    why_call_does_not_fit,
)
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, Confidence, EdgeKind, Symbol, SymbolKind

_MAX_SUBCLASSES = 500
_IMPORT_ALIAS = re.compile(r"\b(\w+)(?: as |: )(?=(\w+))")
# A call may name a constructor by these words, as well as by its own name or its class's.
_CONSTRUCTOR_KEYWORDS = ("super", "this", "base", "cls", "Self", "static", "self", "new")


class SymbolUse(Struct, frozen=True):
    user: Symbol
    line: int
    confidence: Confidence
    is_call: bool = True  # A site that is not a call only refers to the name.


class CallProblem(Struct, frozen=True):
    site: SymbolUse
    cause: ChangedSymbol
    callee_name: str
    reason: str  # It completes "calls NAME, which ...".
    is_broken: bool


class _ChangedCallee(Struct):
    cause: ChangedSymbol
    display_name: str
    call_names: list[str]  # These are the names that a call may use, the likeliest first.
    owner_name: str
    old_overloads: Overloads
    new_overloads: Overloads
    changed_overload: Signature | None = None  # This is the new overload that the change was made to.


class CallChecker:
    def __init__(self, graph: Graph, diff: SymbolDiff) -> None:
        self._graph, self._diff = graph, diff
        self.old_reader, self.new_reader = SignatureReader(graph, diff), SignatureReader(graph)
        self._unspaced_old_texts = {path: "".join(change.old_text.split()) for path, change in diff.files.items()}
        self._alias_cache: dict[str, dict[str, set[str]]] = {}
        self._guesses_per_name: Counter[tuple[str, str, bool]] = Counter()

    def check_function(self, cause: ChangedSymbol, old_sites: list[SymbolUse]) -> Iterator[CallProblem]:
        """Check the calls of a function whose signature changed, or of an overload that was removed."""
        old, symbol = cause.old, cause.symbol
        assert old is not None
        before = self.old_reader.signature(cause.path, old)
        own = self.new_reader.signature(cause.path, symbol) if symbol else None
        language = language_of(cause.path)
        has_overloads = language is not None and language.has_overloads
        new = self.new_reader.overloads(cause.path, old.qualified_name) if has_overloads else [own] if own else None
        owner = old.qualified_name.rpartition(".")[0].rpartition(".")[2]
        if "@classmethod" in "".join(self.old_reader.parsed_file(cause.path).lines[old.start_line - 1 : old.name_line]):
            owner = ""  # A class method is bound even when it is called on its class.
        callee = _ChangedCallee(cause, old.qualified_name, [old.name], owner, [before] if before else None, new, own)
        sites = old_sites + (self._use_sites(symbol, EdgeKind.CALLS) if symbol else [])
        sites += self.unresolved_calls_named(cause.path, old.name, is_test=old.is_test)
        yield from self._check_sites(callee, sites)

    def check_property(self, cause: ChangedSymbol, old_sites: list[SymbolUse]) -> Iterator[CallProblem]:
        symbol, is_property = cause.symbol, cause.change is ChangeKind.BECAME_PROPERTY
        assert symbol is not None
        sites = old_sites + self._use_sites(symbol, EdgeKind.CALLS) + self._use_sites(symbol, EdgeKind.REFERENCES)
        sites += self.unresolved_calls_named(symbol.path, symbol.name, is_test=symbol.is_test) if is_property else []
        for site in _one_site_per_line(sites):
            is_called = any(calls_at(self.new_reader.parsed_file(site.user.path), site.line, symbol.name))
            change = self._diff.files.get(site.user.path)
            if is_called if is_property else not is_called and not (change and site.line in change.added_lines):
                reason = "is a property now" if is_property else "has to be called now"
                yield CallProblem(site, cause, symbol.qualified_name, reason, is_broken=True)

    def check_constructors(self, old_sites: dict[str, list[SymbolUse]]) -> Iterator[CallProblem]:
        """Check the calls of each class whose own or inherited constructor changed. The old sites are by class id."""
        for cls, cause in self._edited_classes().items():
            old, new = self.old_reader.constructors(cls), self.new_reader.constructors(cls)
            members = [member for member in self._graph.members(cls) if member.is_constructor]
            is_edited = any(cause.symbol == member for member in members) and cause.change is ChangeKind.SIGNATURE
            if old != new or is_edited:
                names = [cls.name, *(member.name for member in members), *_CONSTRUCTOR_KEYWORDS]
                sites = old_sites.get(cls.id, []) + self._use_sites(cls, EdgeKind.CALLS)
                sites += [site for member in members for site in self._use_sites(member, EdgeKind.CALLS)]
                sites += self._use_sites(cls, EdgeKind.REFERENCES)
                sites += self.unresolved_calls_named(cls.path, cls.name, is_test=cls.is_test)
                callee = _ChangedCallee(cause, cls.qualified_name, names, cls.name, old, new)
                yield from self._check_sites(callee, sites)

    def _edited_classes(self) -> dict[Symbol, ChangedSymbol]:
        by_path: dict[str, dict[str, ChangedSymbol]] = defaultdict(dict)
        for item in self._diff.symbols:
            subject = item.symbol or item.old
            if subject and (subject.is_constructor or subject.kind is SymbolKind.VARIABLE):
                by_path[item.path][subject.qualified_name.rpartition(".")[0]] = item
            elif subject and subject.kind in CLASS_KINDS and item.symbol:
                by_path[item.path].setdefault(subject.qualified_name, item)
        classes: dict[Symbol, ChangedSymbol] = {}
        for path, causes in by_path.items():
            file = self._graph.file(path) if self._diff.old_facts.get(path) else None
            for cls in self._graph.symbols_of_file(file.file_id) if file else ():
                if cls.kind is SymbolKind.CLASS and cls.qualified_name in causes:
                    classes[cls] = causes[cls.qualified_name]
        neighbours = NeighbourFinder(self._graph)
        for cls, cause in list(classes.items()):
            if self.old_reader.constructors(cls) != self.new_reader.constructors(cls):
                subclasses = neighbours.reachable(cls, [EdgeKind.INHERITS], is_inward=True, limit=_MAX_SUBCLASSES)
                for subclass in subclasses:
                    classes.setdefault(subclass.symbol, cause)
        return classes

    def _use_sites(self, target: Symbol, kind: EdgeKind) -> list[SymbolUse]:
        edges = self._graph.edges_to(target.key, kind)
        return [SymbolUse(self._graph.symbol(e.source), e.line, e.confidence, kind is EdgeKind.CALLS) for e in edges]

    def unresolved_calls_named(self, path: str, name: str, *, is_test: bool) -> list[SymbolUse]:
        """Return the unresolved calls of this name. Product code never calls a test's fake."""
        language = language_of(path)
        if language is None:
            return []
        self._guesses_per_name[name, language.family, is_test] += 1
        if self._guesses_per_name[name, language.family, is_test] > MAX_GUESSED_TARGETS_PER_NAME:
            return []
        calls = self._graph.unresolved_calls_named(name, language.family)
        sites = [SymbolUse(self._graph.symbol(source), line, Confidence.POSSIBLE) for source, line in calls]
        return [site for site in sites if site.user.is_test or not is_test]

    def _check_sites(self, callee: _ChangedCallee, sites: list[SymbolUse]) -> Iterator[CallProblem]:
        for site in _one_site_per_line(sites):
            calls = self._read_arguments(callee, site)
            verdicts = [self._judge_call(callee, site, call) for call in calls]
            if not calls and site.is_call:
                verdicts = [("has changed, and these arguments could not be read", False)]
            for reason, is_broken in sorted(filter(None, verdicts), key=lambda verdict: not verdict[1])[:1]:
                yield CallProblem(site, callee.cause, callee.display_name, reason, is_broken)

    def _read_arguments(self, callee: _ChangedCallee, site: SymbolUse) -> list[CallArguments]:
        file = self.new_reader.parsed_file(site.user.path)
        for name in callee.call_names if site.is_call else callee.call_names[:1]:
            if calls := list(calls_at(file, site.line, name, callee.owner_name)):
                return calls
        if site.is_call and f"{callee.call_names[0]}.delay(" in file.lines[site.line - 1]:  # It queues a task.
            return list(calls_at(file, site.line, "delay"))
        aliases = self._aliases_in(site.user.path)[callee.call_names[0]] if site.is_call else set()
        calls = [call for alias in sorted(aliases) for call in calls_at(file, site.line, alias, callee.owner_name)]
        may_be_in_markup = site.is_call and self.new_reader.parsed_file(callee.cause.path).family == "typescript"
        return calls or list(calls_in_markup(file, site.line, callee.call_names[0]) if may_be_in_markup else ())

    def _aliases_in(self, path: str) -> dict[str, set[str]]:
        if path not in self._alias_cache:
            self._alias_cache[path] = defaultdict(set)
            for name, alias in _IMPORT_ALIAS.findall("\n".join(self.new_reader.parsed_file(path).lines)):
                self._alias_cache[path][name].add(alias)
        return self._alias_cache[path]

    def _judge_call(self, callee: _ChangedCallee, site: SymbolUse, call: CallArguments) -> tuple[str, bool] | None:
        """Return what is or may be wrong with a call, and whether it is surely broken."""
        old_text, changed = self._unspaced_old_texts.get(site.user.path), callee.changed_overload
        is_rewritten = old_text is not None and call.text not in old_text
        if not callee.new_overloads:
            return None if is_rewritten else ("has changed in a way that could not be checked", False)
        reasons = [why_call_does_not_fit(signature, call) for signature in callee.new_overloads]
        before = next((old for old in callee.old_overloads or () if not why_call_does_not_fit(old, call)), None)
        if all(reasons):
            # A call that did not fit before either was probably misread, as when a decorator passes arguments.
            expected = before.decorators if before and not is_rewritten else frozenset()
            is_read_right = bool(before or is_rewritten or callee.old_overloads is None)
            is_sure = is_read_right and callee.new_overloads[0].decorators <= expected
            reason = (why_call_does_not_fit(changed, call) if changed else None) or reasons[0]
            return (f"{reason}", True) if is_sure else (f"seems not to fit: it {reason}", False)
        if is_rewritten or before is None or before in callee.new_overloads:
            return None
        if len(callee.new_overloads) > 1 and (changed is None or why_call_does_not_fit(changed, call)):
            return "has another overload for this many arguments: check their types", False
        after = changed or callee.new_overloads[reasons.index(None)]
        if moved := describe_shifted_argument(before, after, call):
            return moved, True
        if call.may_have_more and not call.text.endswith("}"):
            return "has changed, and not all these arguments are written out", False
        return ("has other types now: check them", False) if did_types_change(before, after, call) else None


def needs_argument_check(cause: ChangedSymbol, new: SignatureReader) -> bool:
    """Return whether calls of a changed symbol may still work. If they cannot, every use of it is broken."""
    old, language = cause.old, language_of(cause.path)
    if cause.symbol or old is None or old.kind not in CALLABLE_KINDS:
        return cause.symbol is not None
    return bool(language and language.has_overloads) and new.overloads(cause.path, old.qualified_name) != []


def _one_site_per_line(sites: list[SymbolUse]) -> list[SymbolUse]:
    ranked = sorted(sites, key=lambda site: (site.confidence is Confidence.POSSIBLE, not site.is_call, site.confidence))
    return list({(site.user.file_id, site.line): site for site in reversed(ranked)}.values())
