"""What a function or a constructor takes on one side of a diff."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from synapses_graph.context.impact.diff import Diff
from synapses_graph.index.graph import Graph
from synapses_graph.languages.signatures.data_classes import PythonClass, read_class
from synapses_graph.languages.signatures.fitting import Parameter, Signature
from synapses_graph.languages.signatures.parameters import Defined, signature_of
from synapses_graph.languages.signatures.syntax import ParsedFile
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, EdgeKind, Kind, Symbol

Overloads = list[Signature] | None  # None if one of them cannot be read.

_INHERIT_CONSTRUCTORS = frozenset({"typescript", "ruby", "php"})  # And Python, which has rules of its own.
_HAS_BASE = re.compile(r"\bextends\b|^class \S+\s*<")
_MAX_ANCESTORS = 20


class Version:
    """The new side is the graph. The old side is the graph with the diff's files put back, and with today's bases."""

    def __init__(self, graph: Graph, put_back: Diff | None = None) -> None:
        self._graph = graph
        self._diff = put_back or Diff()
        self._files: dict[str, ParsedFile] = {}
        self._by_owner: dict[str, dict[str, list[Defined]]] = {}
        self._by_name: dict[str, dict[str, list[Defined]]] = {}

    def file(self, path: str) -> ParsedFile:
        if path not in self._files:
            change, file = self._diff.files.get(path), self._graph.file(path)
            text = change.old_text if change else self._graph.text(file.file_id) if file else ""
            self._files[path] = ParsedFile(path, text)
        return self._files[path]

    def _members(self, path: str, owner: str) -> list[Defined]:
        """By the owner's qualified name, which is empty for the file."""
        self._list_definitions(path)
        return self._by_owner[path][owner]

    def _namesakes(self, path: str, qualified_name: str) -> list[Defined]:
        self._list_definitions(path)
        return self._by_name[path][qualified_name]

    def _list_definitions(self, path: str) -> None:
        if path not in self._by_owner:
            facts, file = self._diff.former.get(path), self._graph.file(path)
            definitions: Sequence[Defined] = facts.definitions if facts else []
            if path not in self._diff.former and file:
                definitions = self._graph.symbols_of_file(file.file_id)
            self._by_owner[path], self._by_name[path] = defaultdict(list), defaultdict(list)
            for definition in definitions[1:]:
                self._by_owner[path][definition.qualified_name.rpartition(".")[0]].append(definition)
                self._by_name[path][definition.qualified_name].append(definition)

    def signature(self, path: str, definition: Defined) -> Signature | None:
        signature = signature_of(self.file(path), definition)
        if signature and self.file(path).family == "c" and isinstance(definition, Symbol):
            return self._with_declared_defaults(definition, signature)
        return signature

    def _with_declared_defaults(self, function: Symbol, signature: Signature) -> Signature:
        """C++ writes default arguments in the declaration, which is often in another file."""
        graph = self._graph
        declared = [graph.symbol(e.target) for e in graph.edges_from(function.key) if e.kind is EdgeKind.IMPLEMENTS]
        for edge in graph.edges_to(function.key, EdgeKind.REFERENCES):
            if (user := graph.symbol(edge.source)).kind not in CALLABLE_KINDS:
                declared.append(replace(function, path=user.path, name_line=edge.line))
        for other in filter(None, (signature_of(self.file(each.path), each) for each in declared)):
            if len(other.parameters) == len(signature.parameters):
                pairs = zip(signature.parameters, other.parameters, strict=True)
                merged = (replace(own, is_required=own.is_required and theirs.is_required) for own, theirs in pairs)
                signature = replace(signature, parameters=tuple(merged))
        return signature

    def overloads(self, path: str, qualified_name: str) -> Overloads:
        return self._all(path, [each for each in self._namesakes(path, qualified_name) if each.kind in CALLABLE_KINDS])

    def _all(self, path: str, functions: list[Defined]) -> Overloads:
        signatures = [self.signature(path, function) for function in functions]
        return None if None in signatures else list(filter(None, signatures))

    def constructors(self, cls: Symbol, depth: int = 0) -> Overloads:
        """Return what a call of the class must fit: its own constructors, or inherited, generated or default ones."""
        file, members = self.file(cls.path), self._members(cls.path, cls.qualified_name)
        kinds = CLASS_KINDS | {Kind.TYPE}
        definition = next((each for each in self._namesakes(cls.path, cls.qualified_name) if each.kind in kinds), None)
        if definition is None or depth > _MAX_ANCESTORS or re.search(r"\bpartial\b", definition.signature):
            return None
        own = self._all(cls.path, [member for member in members if member.is_constructor])
        if file.language == "python":
            if own != []:
                return own if own and len(own) == 1 else None  # With `__new__` too, either may decide.
            return self._made_by_python(cls, depth)
        # Such as a record, or a class with a primary constructor.
        if in_header := signature_of(file, definition):
            return None if own is None else [in_header, *own]
        if file.language in ("rust", "go"):
            fields = [member.name for member in members if member.kind is Kind.VARIABLE]
            is_struct = re.search(r"\bstruct\b", definition.signature)
            parameters = tuple(Parameter(name, by_position=file.language == "go", by_keyword=True) for name in fields)
            return [Signature(parameters)] if is_struct else None
        if own == [] and file.family in _INHERIT_CONSTRUCTORS and _HAS_BASE.search(definition.signature):
            bases = self._bases(cls)
            return self.constructors(bases[0], depth + 1) if len(bases) == 1 else None
        if own == [] and file.family in ("c", "swift"):  # They have ways to fill the fields with no constructor.
            return [Signature(takes_more_positions=True, takes_more_keywords=True)]
        return [Signature(takes_more_positions=file.language in ("javascript", "php"))] if own == [] else own

    def _bases(self, cls: Symbol) -> list[Symbol]:
        keys = {edge.target for edge in self._graph.edges_from(cls.key) if edge.kind is EdgeKind.INHERITS}
        return sorted(self._graph.symbols(keys), key=lambda base: base.id)

    def _python_class(self, cls: Symbol) -> PythonClass | None:
        found = next(iter(self._namesakes(cls.path, cls.qualified_name)), None)
        return read_class(self.file(cls.path).lines[found.start_line - 1 : found.end_line]) if found else None

    def _made_by_python(self, cls: Symbol, depth: int) -> Overloads:
        lineage = self._lineage(cls)
        if not lineage or lineage[0].has_other_decorators:
            return None
        if lineage[0].is_decorated or lineage[-1].library_base:
            fields: dict[str, Parameter] = {}
            for each in reversed(lineage):
                fields |= each.fields if each.is_decorated or lineage[-1].library_base else {}
            is_keyword_only = lineage[-1].is_keyword_only
            parameters = tuple(replace(p, by_position=p.by_position and not is_keyword_only) for p in fields.values())
            # With a base from outside, there may be more fields than these.
            is_open = bool(lineage[-1].bases)
            return [Signature(parameters, is_open, is_open or lineage[-1].ignores_unknown_keywords)]
        if len(lineage) > 1:
            return self.constructors(self._bases(cls)[0], depth + 1)
        return None if lineage[0].bases else [Signature()]

    def _lineage(self, cls: Symbol) -> list[PythonClass]:
        """Return the class and its ancestors in the project, for as long as each has just one base."""
        found: list[PythonClass] = []
        while len(found) < _MAX_ANCESTORS:
            if (read := self._python_class(cls)) is None:
                return []
            found.append(read)
            bases = self._bases(cls)
            if len(read.bases) != 1 or [base.name for base in bases] != read.bases:
                break
            cls = bases[0]
        return found
