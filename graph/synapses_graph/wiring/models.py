"""The form of a framework's model, and the table in which a call's access path finds its rules.

An access path says how a value was reached: `flask.Blueprint().route` is the member `route` of a `flask.Blueprint`.
In a rule, `{get,post}` stands for each word in turn, and a leading `*` for any receiver outside the project.
`**.post` stands for any callee that is written `post`, even one in the project, as generated code is.
`*.*` stands for any callee outside the project, and is tried last.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from synapses_graph.languages.terms import CallFilter, TermOp
from synapses_graph.resolve import values as resolved
from synapses_graph.resolve.dependency_types import (
    DependencyTypes,
    FieldReader,
    GlobalFinder,
    MemberGenerator,
    TypeArgumentFinder,
)
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile, load_stub
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.patterns import BRACES, PathSyntax
from synapses_graph.wiring.rows import Row
from synapses_graph.wiring.settings import ScannedFile
from synapses_graph.wiring.values import UNKNOWN_ROOT, Object, Value
from synapses_graph.wiring.written_names import NameUse

if TYPE_CHECKING:
    from synapses_graph.wiring.evaluator import TermEvaluator
    from synapses_graph.wiring.source_file import SourceFile

MemberReader = Callable[["TermEvaluator", Object, str], Value]  # It is given the member as an object, and its name.
TextScanner = Callable[[str, str], Iterable[Row]]  # It is given a file's path and text.
NameReader = Callable[[NameUse], None]
# It is given a value, a name and the members of that name, and returns what a template means by the name.
TemplateMemberReader = Callable[[Resolver, resolved.Value, str, resolved.ValueSet], resolved.ValueSet]
ANY_CALLEE = "**"
_ANY_EXTERNAL = f"{UNKNOWN_ROOT}.{UNKNOWN_ROOT}"
_MAX_CACHED_PATHS = 20_000
_BRACE_OR_COMMA = re.compile(r"[{},]")
_LAST_NAME = re.compile(r"(\w+)(?:\(\))*$")
_FIRST_TYPE_NAME = re.compile(r"(?<=\.)[A-Z]\w*")
_MAX_WILDCARD_NAMES = 3


class Rule(Struct, frozen=True):
    """What a call means. `concepts.py` has the kinds of rule."""

    call: str  # These are the callee's access paths.

    def accepts(self, call: Call) -> bool:
        return True

    def apply(self, call: Call) -> Value:
        """Emit the call's rows, and return its result."""
        raise NotImplementedError

    @property
    def has_effects(self) -> bool:
        """Return whether the rule can emit rows. A call of any other rule matters only where its result is used."""
        return True

    @property
    def makes_router(self) -> bool:
        return False

    @property
    def own_syntax(self) -> PathSyntax | None:
        return None


class Stub(Struct, frozen=True):
    """A file in the language itself that gives the types of a dependency, as the library stub does."""

    path: Path
    # These are the access paths of its top-level names. `path=Name` is for a name that is not the path's last.
    exports: tuple[str, ...]

    def names_by_access_path(self) -> dict[str, str]:
        pairs = (path.partition("=") for paths in self.exports for path in expand(paths))
        return {path: name or re.split(r"\W", path)[-1] for path, _, name in pairs}


@cache
def _load_dependency_stub(stub: Stub) -> LoadedFile:
    file = load_stub(stub.path)
    file.access_paths = {name: path for path, name in reversed(stub.names_by_access_path().items())}
    return file


class Framework(Struct, frozen=True, kw_only=True):
    name: str
    syntax: PathSyntax = BRACES
    aliases: Mapping[str, str] = {}  # It maps access paths to the one by which the rules know the same thing.
    rules: Sequence[Rule] = ()
    member_readers: Mapping[str, MemberReader] = {}  # They give the members of the objects at these access paths.
    # This regular expression finds the callees whose last name the project chooses, as in `caller.post.list`.
    callees: str = ""
    # `TermEvaluator.files_matching` finds the files with these regular expressions, such as one with a global setting.
    indexed_patterns: Sequence[str] = ()
    read_file: Callable[["SourceFile"], None] | None = None  # It finds wiring that no call declares.
    # Source that matches this regular expression makes a router. It serves where a name such as `New` says too little.
    router_pattern: str = ""
    scan_text: TextScanner | None = None  # It reads a file that is not code, such as a template.
    scan_settings: Callable[[ScannedFile], None] | None = None  # It finds the places of settings in any file.
    stub: Stub | None = None
    generate_member: MemberGenerator | None = None
    read_field: FieldReader | None = None
    find_type_arguments: TypeArgumentFinder | None = None
    find_global: GlobalFinder | None = None
    name_readers: Mapping[str, NameReader] = {}  # They say what the written names at these places refer to.
    # In a file that matches this regular expression, `Lazy.types` knows the values of keywords and of fields, and the
    # arguments of the callees whose names match it.
    typed_calls: str = ""
    read_template_member: TemplateMemberReader | None = None
    # A template's variable that is named after a class for which this holds is taken to be an instance of it.
    is_data_model: Callable[[Resolver, DeclarationRef], bool] | None = None


def expand(paths: str) -> Iterator[str]:
    """The outermost braces go first. From the inside, each word would repeat all the others of the outer group."""
    depth, bounds = 0, []
    for mark in _BRACE_OR_COMMA.finditer(paths, paths.find("{")) if "{" in paths else ():
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth == (mark[0] != "}"):
            bounds.append(mark.start())
        if not depth:
            for start, end in pairwise(bounds):
                yield from expand(paths[: bounds[0]] + paths[start + 1 : end].strip() + paths[mark.end() :])
            return
    yield paths


def _any_word(names: list[str], patterns: list[str]) -> re.Pattern[bytes]:
    if patterns:
        return re.compile(rf"\b(?:{'|'.join(names + patterns)})\b".encode())
    # `re` skips ahead quickly if each alternative starts with a letter, so a word's start is checked afterwards.
    words = "|".join(rf"{name}(?<!\w{name})" for name in names) or "(?!)"
    return re.compile(rf"(?:{words})\b".encode())


def _dependency_types(frameworks: Sequence[Framework]) -> DependencyTypes:
    stubs = [framework.stub for framework in frameworks if framework.stub]
    return DependencyTypes(
        {p: (partial(_load_dependency_stub, s), name) for s in stubs for p, name in s.names_by_access_path().items()},
        [framework.generate_member for framework in frameworks if framework.generate_member],
        [framework.read_field for framework in frameworks if framework.read_field],
        [framework.find_type_arguments for framework in frameworks if framework.find_type_arguments],
        [framework.find_global for framework in frameworks if framework.find_global],
    )


class ModelSet:
    """The frameworks of one family of languages."""

    def __init__(
        self, frameworks: Sequence[Framework], wrappers: Sequence[Rule] = (), *, has_bare_types: bool = False
    ) -> None:
        """With `has_bare_types`, wildcard imports hide a type's package, so its name alone has to identify it."""
        self.frameworks = frameworks
        self.member_readers = {p: r for f in frameworks for paths, r in f.member_readers.items() for p in expand(paths)}
        self._aliases = {path: to for f in frameworks for paths, to in f.aliases.items() for path in expand(paths)}
        self._rules: dict[str, list[tuple[Rule, PathSyntax]]] = defaultdict(list)
        self._wrappers = {rule.call: rule for rule in wrappers}
        for framework in frameworks:
            for rule in framework.rules:
                for path in dict.fromkeys(expand(rule.call)):
                    self._rules[path].append((rule, rule.own_syntax or framework.syntax))
        for path in [*self._rules, *self._aliases] if has_bare_types else ():
            if name := _FIRST_TYPE_NAME.search(path):
                self._aliases.setdefault(name[0], path[: name.end()])
                self._aliases.setdefault(f"{name[0]}()", f"{path[: name.end()]}()")
        self.packages = {path.partition(".")[0].removesuffix("()") for path in (*self._rules, *self._aliases)}
        self.file_readers = [framework.read_file for framework in frameworks if framework.read_file]
        self.name_readers: dict[str, list[NameReader]] = {}
        for places, reader in (item for framework in frameworks for item in framework.name_readers.items()):
            for place in expand(places):
                self.name_readers.setdefault(place, []).append(reader)
        self.dependency_types = _dependency_types(frameworks)
        self.template_member_readers = [f.read_template_member for f in frameworks if f.read_template_member]
        self._cached_rules = lru_cache(_MAX_CACHED_PATHS)(self._rules_for)
        self.call_filter = self._build_call_filter()

    def _build_call_filter(self) -> CallFilter:
        def names(is_wanted: Callable[[Rule], bool]) -> set[str]:
            paths = {path for path, rules in self._rules.items() if any(is_wanted(rule) for rule, _ in rules)}
            paths |= {path for path, to in self._aliases.items() if to in paths or to.removesuffix("()") in paths}
            return {found[1] for path in paths if (found := _LAST_NAME.search(path))}

        patterns = [framework.router_pattern for framework in self.frameworks if framework.router_pattern]
        makers = _any_word(sorted(names(lambda rule: rule.makes_router)), patterns)
        wrapped = {found[1] for path in self._wrappers if (found := _LAST_NAME.search(path))}
        effective = frozenset(name.encode() for name in names(lambda rule: rule.has_effects) | wrapped)
        callees = "|".join(framework.callees for framework in self.frameworks if framework.callees).encode()
        indexed = tuple(re.compile(p.encode()) for framework in self.frameworks for p in framework.indexed_patterns)
        typed = "|".join(framework.typed_calls for framework in self.frameworks if framework.typed_calls).encode()
        typed_calls = re.compile(typed) if typed else None
        places = frozenset(self.name_readers)
        any_callee, stubbed = re.compile(callees) if callees else None, frozenset(self.dependency_types.stubbed_names)
        return CallFilter(effective, makers, any_callee, indexed, typed_calls, places, stubbed)

    def canonical(self, path: str) -> str:
        path = self._aliases.get(path, path)
        return self._aliases.get(path, path)  # A bare type's name may lead to a path that is itself an alias.

    def knows(self, path: str) -> bool:
        return path in self._rules or path in self._aliases or path in self._wrappers

    def has_effects(self, path: str) -> bool:
        return any(rule.has_effects for rule, _ in self._rules.get(path, ()))

    def has_rules_for(self, call: Call) -> bool:
        return bool(self._candidates(call))

    def may_emit_rows(self, call: Call) -> bool:
        return any(rule.has_effects and rule.call != _ANY_EXTERNAL for rule, _ in self._candidates(call))

    def _candidates(self, call: Call) -> list[tuple[Rule, PathSyntax]]:
        rows = call.frame.terms.rows
        op, _, _, operands = rows[call.lazy.row]
        written = rows[operands[0]][1] if op == TermOp.CALL else None
        return self._cached_rules(call.path, written, isinstance(call.callee, Object))

    def _rules_for(self, path: str, written_name: str | None, is_external: bool) -> list[tuple[Rule, PathSyntax]]:
        written = "" if written_name is None else f"{ANY_CALLEE}.{written_name}"
        wrapper = self._wrappers.get(path) or self._wrappers.get(written)
        names = path.split(".")[1:] if is_external and path not in self._rules else []
        counts = range(min(len(names), _MAX_WILDCARD_NAMES), 0, -1)
        paths = [path, *(".".join((UNKNOWN_ROOT, *names[-count:])) for count in counts), written]
        rules = [rule for key in (*paths, _ANY_EXTERNAL if is_external else "") for rule in self._rules.get(key, ())]
        return [(wrapper, BRACES), *rules] if wrapper else rules

    def apply(self, call: Call) -> tuple[bool, Value]:
        """Apply the first rule that accepts the call. Return whether there was one, and the call's result."""
        for rule, syntax in self._candidates(call):
            call.syntax = syntax
            if rule.accepts(call):
                return True, rule.apply(call)
        return False, None
