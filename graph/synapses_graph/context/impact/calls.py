"""Check each call of a changed function or constructor against what it takes now.

Invariant: a call is broken only if its arguments were read and cannot fit. One that cannot be judged is a doubt.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.context.impact.diff import Change, Changed, Diff
from synapses_graph.context.impact.versions import Overloads, Version
from synapses_graph.context.neighbours import MAX_GUESSED_NAMESAKES, Neighbours
from synapses_graph.index.graph import Graph
from synapses_graph.languages import language_of
from synapses_graph.languages.signatures.arguments import calls_at
from synapses_graph.languages.signatures.fitting import Arguments, Signature, displaced, has_other_types, misfit
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, Confidence, EdgeKind, Kind, Symbol

_MAX_SUBCLASSES = 500
_ALIAS = re.compile(r"\b(\w+)(?: as |: )(?=(\w+))")
# What a constructor is called as, beside its own name and its class's.
_CONSTRUCTOR_WORDS = ("super", "this", "base", "cls", "Self", "static", "self", "new")


class Site(Struct, frozen=True):
    user: Symbol
    line: int
    confidence: Confidence
    is_call: bool = True  # Otherwise the edge says only that the name is used there.


class Finding(Struct, frozen=True):
    site: Site
    cause: Changed
    name: str  # Of what is called.
    reason: str  # It follows "which".
    is_broken: bool


class _Callee(Struct):
    cause: Changed
    label: str
    names: list[str]  # As calls may spell it, the likeliest first.
    owner: str
    old: Overloads
    new: Overloads
    own: Signature | None = None  # Of the new overloads, the one that the change is to.


class CallChecker:
    def __init__(self, graph: Graph, diff: Diff) -> None:
        self._graph, self._diff = graph, diff
        self.old, self.new = Version(graph, diff), Version(graph)
        self._old_texts: dict[str, str] = {}
        self._aliases: dict[str, dict[str, set[str]]] = {}
        self._guessed: Counter[tuple[str, str, bool]] = Counter()

    def of_function(self, cause: Changed, former_sites: list[Site]) -> Iterator[Finding]:
        """For a function whose signature changed, or one overload that was removed."""
        old, symbol = cause.old, cause.symbol
        assert old is not None
        before, own = self.old.signature(cause.path, old), self.new.signature(cause.path, symbol) if symbol else None
        language = language_of(cause.path)
        has_overloads = language is not None and language.has_overloads
        new = self.new.overloads(cause.path, old.qualified_name) if has_overloads else [own] if own else None
        owner = old.qualified_name.rpartition(".")[0].rpartition(".")[2]
        if "@classmethod" in "".join(self.old.file(cause.path).lines[old.start_line - 1 : old.name_line]):
            owner = ""  # It is bound also when it is called on its class.
        callee = _Callee(cause, old.qualified_name, [old.name], owner, [before] if before else None, new, own)
        sites = former_sites + (self._sites(symbol, EdgeKind.CALLS) if symbol else [])
        yield from self._check(callee, sites + self.guessed_sites(cause.path, old.name, is_test=old.is_test))

    def of_property(self, cause: Changed, former_sites: list[Site]) -> Iterator[Finding]:
        """For a method that became a property, or the reverse."""
        symbol, is_property = cause.symbol, cause.change is Change.BECAME_PROPERTY
        assert symbol is not None
        sites = former_sites + self._sites(symbol, EdgeKind.CALLS) + self._sites(symbol, EdgeKind.REFERENCES)
        sites += self.guessed_sites(symbol.path, symbol.name, is_test=symbol.is_test) if is_property else []
        for site in _once_each(sites):
            is_called = any(calls_at(self.new.file(site.user.path), site.line, symbol.name))
            change = self._diff.files.get(site.user.path)
            if is_called if is_property else not is_called and not (change and site.line in change.added):
                reason = "is a property now" if is_property else "has to be called now"
                yield Finding(site, cause, symbol.qualified_name, reason, is_broken=True)

    def of_constructors(self, former_sites: dict[str, list[Site]]) -> Iterator[Finding]:
        """For each class whose constructor an edit of it, or of a base, has changed. The sites are by class id."""
        for cls, cause in self._edited_classes().items():
            old, new = self.old.constructors(cls), self.new.constructors(cls)
            members = [member for member in self._graph.members(cls) if member.is_constructor]
            is_edited = any(cause.symbol == member for member in members) and cause.change is Change.SIGNATURE
            if old != new or is_edited:
                names = [cls.name, *(member.name for member in members), *_CONSTRUCTOR_WORDS]
                sites = former_sites.get(cls.id, []) + self._sites(cls, EdgeKind.CALLS)
                sites += [site for member in members for site in self._sites(member, EdgeKind.CALLS)]
                sites += self._sites(cls, EdgeKind.REFERENCES)
                sites += self.guessed_sites(cls.path, cls.name, is_test=cls.is_test)
                yield from self._check(_Callee(cause, cls.qualified_name, names, cls.name, old, new), sites)

    def _edited_classes(self) -> dict[Symbol, Changed]:
        by_path: dict[str, dict[str, Changed]] = defaultdict(dict)
        for item in self._diff.symbols:
            about = item.symbol or item.old
            if about and (about.is_constructor or about.kind is Kind.VARIABLE):
                by_path[item.path][about.qualified_name.rpartition(".")[0]] = item
            elif about and about.kind in CLASS_KINDS and item.symbol:
                by_path[item.path].setdefault(about.qualified_name, item)
        found: dict[Symbol, Changed] = {}
        for path, causes in by_path.items():
            file = self._graph.file(path) if self._diff.former.get(path) else None
            for cls in self._graph.symbols_of_file(file.file_id) if file else ():
                if cls.kind is Kind.CLASS and cls.qualified_name in causes:
                    found[cls] = causes[cls.qualified_name]
        neighbours = Neighbours(self._graph)
        for cls, cause in list(found.items()):
            if self.old.constructors(cls) != self.new.constructors(cls):
                heirs = neighbours.transitive(cls, [EdgeKind.INHERITS], is_inward=True, limit=_MAX_SUBCLASSES)
                for heir in heirs:
                    found.setdefault(heir.symbol, cause)
        return found

    def _sites(self, target: Symbol, kind: EdgeKind) -> list[Site]:
        edges = self._graph.edges_to(target.key, kind)
        return [Site(self._graph.symbol(e.source), e.line, e.confidence, kind is EdgeKind.CALLS) for e in edges]

    def guessed_sites(self, path: str, name: str, *, is_test: bool) -> list[Site]:
        """Return the calls that are known by this name alone. Product code never means a test's fake."""
        language = language_of(path)
        if language is None:
            return []
        self._guessed[name, language.family, is_test] += 1
        if self._guessed[name, language.family, is_test] > MAX_GUESSED_NAMESAKES:
            return []
        calls = self._graph.unresolved_calls_named(name, language.family)
        sites = [Site(self._graph.symbol(source), line, Confidence.POSSIBLE) for source, line in calls]
        return [site for site in sites if site.user.is_test or not is_test]

    def _check(self, callee: _Callee, sites: list[Site]) -> Iterator[Finding]:
        for site in _once_each(sites):
            calls = self._calls(callee, site)
            verdicts = [self._judge(callee, site, call) for call in calls]
            if not calls and site.is_call:
                verdicts = [("has changed, and these arguments could not be read", False)]
            for reason, is_broken in sorted(filter(None, verdicts), key=lambda verdict: not verdict[1])[:1]:
                yield Finding(site, callee.cause, callee.label, reason, is_broken)

    def _calls(self, callee: _Callee, site: Site) -> list[Arguments]:
        file = self.new.file(site.user.path)
        for name in callee.names if site.is_call else callee.names[:1]:
            if calls := list(calls_at(file, site.line, name, callee.owner)):
                return calls
        aliases = self._aliases_in(site.user.path)[callee.names[0]] if site.is_call else set()
        return [call for alias in sorted(aliases) for call in calls_at(file, site.line, alias, callee.owner)]

    def _aliases_in(self, path: str) -> dict[str, set[str]]:
        if path not in self._aliases:
            self._aliases[path] = defaultdict(set)
            for name, alias in _ALIAS.findall("\n".join(self.new.file(path).lines)):
                self._aliases[path][name].add(alias)
        return self._aliases[path]

    def _judge(self, callee: _Callee, site: Site, call: Arguments) -> tuple[str, bool] | None:
        """Return what is wrong or doubtful about a call, and whether it is surely broken."""
        is_rewritten = self._is_rewritten(site.user.path, call)
        if not callee.new:
            return None if is_rewritten else ("has changed in a way that could not be checked", False)
        reasons = [misfit(signature, call) for signature in callee.new]
        before = next((signature for signature in callee.old or () if not misfit(signature, call)), None)
        if all(reasons):
            # A call that did not fit before either is one that we misread, as when a decorator passes arguments.
            expected = before.decorators if before and not is_rewritten else frozenset()
            is_sure = bool(before or is_rewritten or callee.old is None) and callee.new[0].decorators <= expected
            reason = (misfit(callee.own, call) if callee.own else None) or reasons[0]
            return (f"{reason}", True) if is_sure else (f"seems not to fit: it {reason}", False)
        after = callee.new[reasons.index(None)]
        if is_rewritten or before is None or before in callee.new:
            return None
        if len(callee.new) > 1 and (callee.own is None or misfit(callee.own, call)):
            return "has another overload for this many arguments: check their types", False
        if moved := displaced(before, callee.own or after, call):
            return moved, True
        if call.may_have_more and not call.text.endswith("}"):
            return "has changed, and not all these arguments are written out", False
        if has_other_types(before, callee.own or after, call):
            return "has other types now: check them", False
        return None

    def _is_rewritten(self, path: str, call: Arguments) -> bool:
        if path in self._diff.files and path not in self._old_texts:
            self._old_texts[path] = "".join(self._diff.files[path].old_text.split())
        return path in self._old_texts and call.text not in self._old_texts[path]


def is_checked_as_a_call(cause: Changed, new: Version) -> bool:
    """Whether its calls may still work, so that their arguments decide. Otherwise every use of it is broken."""
    old, language = cause.old, language_of(cause.path)
    if cause.symbol or old is None or old.kind not in CALLABLE_KINDS:
        return cause.symbol is not None
    return bool(language and language.has_overloads) and new.overloads(cause.path, old.qualified_name) != []


def _once_each(sites: list[Site]) -> list[Site]:
    """Of several for one line, the most certain call stays."""
    ranked = sorted(sites, key=lambda site: (site.confidence is Confidence.POSSIBLE, not site.is_call, site.confidence))
    return list({(site.user.file_id, site.line): site for site in reversed(ranked)}.values())
