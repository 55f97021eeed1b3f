"""Read the parameters that a function or a constructor takes on one side of a diff."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from synapses_graph.context.impact.diff import SymbolDiff
from synapses_graph.index.graph import Graph
from synapses_graph.languages.signatures.compatibility import Parameter, Signature
from synapses_graph.languages.signatures.data_classes import PythonClass, read_python_class
from synapses_graph.languages.signatures.parameters import DefinitionLike, signature_of
from synapses_graph.languages.signatures.syntax import SyntaxFile
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, EdgeKind, Symbol, SymbolKind

Overloads = list[Signature] | None  # It is None if any overload cannot be read.

_INHERITS_CONSTRUCTORS = frozenset({"typescript", "ruby", "php"})  # Python is handled separately.
_EXTENDS_CLAUSE = re.compile(r"\bextends\b|^class \S+\s*<")
_MAX_ANCESTORS = 20


class _FileDefinitions:
    def __init__(self, definitions: Sequence[DefinitionLike]) -> None:
        self.by_name: dict[str, list[DefinitionLike]] = defaultdict(list)
        self.by_owner: dict[str, list[DefinitionLike]] = defaultdict(list)
        for definition in definitions[1:]:
            self.by_name[definition.qualified_name].append(definition)
            self.by_owner[definition.qualified_name.rpartition(".")[0]].append(definition)


class SignatureReader:
    """Reads signatures from the graph, or with a diff reverted. Base classes always come from the graph."""

    def __init__(self, graph: Graph, reverted: SymbolDiff | None = None) -> None:
        self._graph = graph
        self._reverted_diff = reverted or SymbolDiff()
        self._files: dict[str, SyntaxFile] = {}
        self._definitions_by_path: dict[str, _FileDefinitions] = {}

    def parsed_file(self, path: str) -> SyntaxFile:
        if path not in self._files:
            change, file = self._reverted_diff.files.get(path), self._graph.file(path)
            text = change.old_text if change else self._graph.text(file.file_id) if file else ""
            self._files[path] = SyntaxFile(path, text)
        return self._files[path]

    def _definitions_in(self, path: str) -> _FileDefinitions:
        if path not in self._definitions_by_path:
            facts, file = self._reverted_diff.old_facts.get(path), self._graph.file(path)
            definitions: Sequence[DefinitionLike] = facts.definitions if facts else []
            if path not in self._reverted_diff.old_facts and file:
                definitions = self._graph.symbols_of_file(file.file_id)
            self._definitions_by_path[path] = _FileDefinitions(definitions)
        return self._definitions_by_path[path]

    def signature(self, path: str, definition: DefinitionLike) -> Signature | None:
        signature = signature_of(self.parsed_file(path), definition)
        if signature and self.parsed_file(path).family == "c" and isinstance(definition, Symbol):
            return self._with_declared_defaults(definition, signature)
        return signature

    def _with_declared_defaults(self, function: Symbol, signature: Signature) -> Signature:
        """Add the default arguments that C++ writes in a function's declaration, which is often in another file."""
        graph = self._graph
        declared = [graph.symbol(e.target) for e in graph.edges_from(function.key) if e.kind is EdgeKind.IMPLEMENTS]
        for edge in graph.edges_to(function.key, EdgeKind.REFERENCES):
            if (user := graph.symbol(edge.source)).kind not in CALLABLE_KINDS:
                declared.append(replace(function, path=user.path, name_line=edge.line))
        for other in filter(None, (signature_of(self.parsed_file(d.path), d) for d in declared)):
            if len(other.parameters) == len(signature.parameters):
                pairs = zip(signature.parameters, other.parameters, strict=True)
                merged = (replace(own, is_required=own.is_required and theirs.is_required) for own, theirs in pairs)
                signature = replace(signature, parameters=tuple(merged))
        return signature

    def overloads(self, path: str, qualified_name: str) -> Overloads:
        definitions = self._definitions_in(path).by_name[qualified_name]
        return self._signatures_of(path, [d for d in definitions if d.kind in CALLABLE_KINDS])

    def _signatures_of(self, path: str, functions: list[DefinitionLike]) -> Overloads:
        signatures = [self.signature(path, function) for function in functions]
        return None if None in signatures else list(filter(None, signatures))

    def constructors(self, cls: Symbol, depth: int = 0) -> Overloads:
        """Return what a call of the class must fit: its own constructors, or inherited, generated or default ones."""
        file, definitions = self.parsed_file(cls.path), self._definitions_in(cls.path)
        members, kinds = definitions.by_owner[cls.qualified_name], CLASS_KINDS | {SymbolKind.TYPE}
        definition = next((d for d in definitions.by_name[cls.qualified_name] if d.kind in kinds), None)
        if definition is None or depth > _MAX_ANCESTORS or re.search(r"\bpartial\b", definition.signature):
            return None
        own = self._signatures_of(cls.path, [member for member in members if member.is_constructor])
        if file.language == "python":
            if own != []:
                return own if own and len(own) == 1 else None  # With both `__init__` and `__new__`, either may decide.
            return self._implicit_python_constructor(cls, depth)
        # A record, or a class with a primary constructor, has its parameters in its header.
        if in_header := signature_of(file, definition):
            return None if own is None else [in_header, *own]
        if file.language in ("rust", "go"):
            fields = [member.name for member in members if member.kind is SymbolKind.VARIABLE]
            is_struct = re.search(r"\bstruct\b", definition.signature)
            parameters = tuple(Parameter(name, by_position=file.language == "go", by_keyword=True) for name in fields)
            return [Signature(parameters)] if is_struct else None
        if own == [] and file.family in _INHERITS_CONSTRUCTORS and _EXTENDS_CLAUSE.search(definition.signature):
            bases = self._base_classes(cls)
            return self.constructors(bases[0], depth + 1) if len(bases) == 1 else None
        if own == [] and file.family == "ruby" and ("=" in definition.signature or self._base_classes(cls)):
            return None  # A struct or a module supplies the constructor.
        if own == [] and file.family in ("c", "swift"):  # These can fill the fields without a constructor.
            return [Signature(takes_more_positions=True, takes_more_keywords=True)]
        return [Signature(takes_more_positions=file.language in ("javascript", "php"))] if own == [] else own

    def _base_classes(self, cls: Symbol) -> list[Symbol]:
        keys = {edge.target for edge in self._graph.edges_from(cls.key) if edge.kind is EdgeKind.INHERITS}
        return sorted(self._graph.symbols(keys), key=lambda base: base.id)

    def _read_python_class(self, cls: Symbol) -> PythonClass | None:
        first = next(iter(self._definitions_in(cls.path).by_name[cls.qualified_name]), None)
        return (
            read_python_class(self.parsed_file(cls.path).lines[first.start_line - 1 : first.end_line])
            if first
            else None
        )

    def _implicit_python_constructor(self, cls: Symbol, depth: int) -> Overloads:
        lineage = self._single_inheritance_chain(cls)
        if not lineage or lineage[0].has_other_decorators:
            return None
        if lineage[0].is_decorated or lineage[-1].library_base:
            fields: dict[str, Parameter] = {}
            for ancestor in reversed(lineage):
                fields |= ancestor.fields if ancestor.is_decorated or lineage[-1].library_base else {}
            is_keyword_only = lineage[-1].is_keyword_only
            parameters = tuple(replace(p, by_position=p.by_position and not is_keyword_only) for p in fields.values())
            # An external base class may have more fields than these.
            is_open = bool(lineage[-1].bases)
            return [Signature(parameters, is_open, is_open or lineage[-1].ignores_unknown_keywords)]
        if len(lineage) > 1:
            return self.constructors(self._base_classes(cls)[0], depth + 1)
        return None if lineage[0].bases else [Signature()]

    def _single_inheritance_chain(self, cls: Symbol) -> list[PythonClass]:
        """Return the class and its ancestors in the project, for as long as each has just one base."""
        chain: list[PythonClass] = []
        while len(chain) < _MAX_ANCESTORS:
            if (parsed := self._read_python_class(cls)) is None:
                return []
            chain.append(parsed)
            bases = self._base_classes(cls)
            if len(parsed.bases) != 1 or [base.name for base in bases] != parsed.bases:
                break
            cls = bases[0]
        return chain
