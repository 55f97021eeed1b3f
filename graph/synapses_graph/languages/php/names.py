"""Resolve PHP's names. The namespace and its `use` clauses determine each full name, without a look at other files.

A namespace is the package `Shop.Core`. A name that no file publishes is external, and has its full name as access path.
"""

import re

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import BlockExtractor
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import DECLARING_FILE_PREFIX, Op, package_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.php import INCLUDE_PREFIX
from synapses_graph.languages.scopes import LazyExpr, NameBinding
from synapses_graph.model import EdgeKind

NAME_NODES = frozenset({"name", "qualified_name", "relative_name", "relative_scope"})
RELATIVE_CLASSES = frozenset({"self", "static", "parent"})
_INCLUDE = re.compile(
    r"""\w+[\s(]*(?:(?:(__DIR__)|(?:\\?dirname\(\s*(__DIR__|__FILE__)\s*(?:,\s*(\d)\s*)?\)))\s*\.\s*['"]/|['"])"""
    r"""([^'"$]+)['"][\s)]*"""
)


class PhpNamespace(Struct):
    start_byte: int
    name: str
    # The key is the kind of import (`function`, `const` or none) and the alias, in lower case unless it is a constant.
    imports: dict[tuple[str, str], str] = {}
    rows: dict[tuple[str, str], int] = {}


class PhpNames(BlockExtractor):
    binds_through_packages = True

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.is_library_stub = self.is_library_stub or path.endswith(".stub.php")
        self.packages[self.scope] = ""
        self._namespaces = [PhpNamespace(0, "")]
        self.superclasses: dict[int, NameBinding] = {}  # The key is a class's ordinal.
        self.traits: set[int] = set()

    def on_namespace(self, node: Node, _: Captures) -> None:
        name = child(node, "name")
        self._namespaces.append(PhpNamespace(node.start_byte, text_of(name) if name else ""))
        self.packages[self.file_scope] = self._namespaces[-1].name.replace("\\", ".")

    def on_import(self, node: Node, _: Captures) -> None:
        group = child(node, "body")
        prefix = "".join(f"{text_of(name)}\\" for name in children_of_type(node, "namespace_name"))
        kind = ""
        for clause in children_of_type(group or node, "namespace_use_clause"):
            keywords = children_of_type(node, "function", "const") + children_of_type(clause, "function", "const")
            kind = keywords[0].type if keywords else "" if group else kind
            full_name = (prefix + text_of(child(clause, 0) or clause)).lstrip("\\")
            package, name = split_name(full_name)
            alias = text_of(alias_node) if (alias_node := child(clause, "alias")) else name
            self._namespaces[-1].imports[kind, alias if kind == "const" else alias.lower()] = full_name
            key = f"{name}()" if kind == "function" else name
            external = self._external(package, key)
            self.add_import(clause, self._published((package,), DECLARING_FILE_PREFIX + key, external))

    def on_include(self, node: Node, _: Captures) -> None:
        if included := _INCLUDE.fullmatch(text_of(node)):
            levels = int(included[3] or 1) - (included[2] == "__FILE__") if included[2] else 0
            self.import_module(node, INCLUDE_PREFIX + "../" * levels + included[4])

    def declare_in_namespace(self, draft: DefinitionDraft, key: str) -> None:
        """Publish a class, function or constant. They belong to the namespace even if a function declares them."""
        outer, self.scope = self.scope, self.file_scope
        self.declare(draft, key)
        self.scope, package, symbol = outer, self.packages[self.file_scope], self.table.symbol(draft.ordinal)
        self.published[package_key(package, DECLARING_FILE_PREFIX + key)] = [self.table.symbol(0)]
        if package_key(package, key).lower() != package_key(package, key):
            self.published[package_key(package, key).lower()].append(symbol)

    def namespace_at(self, position: int) -> PhpNamespace:
        if self._namespaces[-1].start_byte <= position:
            return self._namespaces[-1]
        return next(namespace for namespace in reversed(self._namespaces) if namespace.start_byte <= position)

    def full_name(self, written: str, position: int, kind: str = "") -> str:
        """Return a name with its namespace, and without the leading backslash."""
        namespace = self.namespace_at(position)
        first, separator, rest = written.partition("\\")
        if not first:
            return rest
        if separator and first.lower() == "namespace":
            return f"{namespace.name}\\{rest}".lstrip("\\")
        kind = "" if separator else kind
        if imported := namespace.imports.get((kind, first if kind == "const" else first.lower())):
            return imported + separator + rest
        return f"{namespace.name}\\{written}".lstrip("\\")

    def class_named(self, written: str, position: int) -> int:
        """Return the row of a class as it is written at a byte position. A full name starts with a backslash."""
        lowered = written.lower()
        if lowered not in RELATIVE_CLASSES:
            return self._global_name(written, position, "")
        owner = self.enclosing_type()
        if lowered == "parent":
            return self.bound_expr(self.superclasses[owner]) if owner in self.superclasses else UNKNOWN
        return self.static_type() if lowered == "static" or owner in self.traits else self.this_type()

    def function_named(self, written: str, position: int) -> int:
        return self._global_name(written, position, "function")

    def constant_named(self, written: str, position: int) -> int:
        return self._global_name(written, position, "const")

    def static_type(self) -> int:
        own = self.this_type()
        return own and self.table.self_type(own)

    def this(self, _: Node | None = None) -> int:
        return self.table.instance(self.static_type())

    def _global_name(self, written: str, position: int, kind: str) -> int:
        namespace = self.namespace_at(position)
        if (kind, written) not in namespace.rows:
            package, name = split_name(self.full_name(written, position, kind))
            key = f"{name}()" if kind == "function" else name
            if self.is_library_stub and key in self.file_scope.bindings and "\\" not in written.lstrip("\\"):
                return self.lookup(key)
            # A function or constant that its namespace lacks is looked for in the global one.
            alias = written if kind == "const" else written.lower()
            may_be_global = kind and package and "\\" not in written and (kind, alias) not in namespace.imports
            row = self._external("" if may_be_global else package, key)
            packages = (package, "") if may_be_global else (package,)
            namespace.rows[kind, written] = self._published(packages, key, row, is_class=not kind)
        return namespace.rows[kind, written]

    def _published(self, packages: tuple[str, ...], key: str, fallback: int, *, is_class: bool = False) -> int:
        path = self.table.add(Op.SEARCH_PATH, "", 0, tuple([self.table.add(Op.PACKAGE, name) for name in packages]))
        return self.table.add(Op.LOOKUP, key, int(is_class), (path, fallback))

    def _external(self, package: str, key: str) -> int:
        return self.table.member(self.table.add(Op.MODULE, package), key)

    def use_class(self, name: Node) -> None:
        if (written := text_of(name)).lower() not in RELATIVE_CLASSES:
            self.use(EdgeKind.REFERENCES, name, lambda: self.class_named(written, name.start_byte))

    def use_member(self, node: Node, make: LazyExpr) -> None:
        self.use(EdgeKind.REFERENCES, node, make)

    def on_class_name(self, name: Node, _: Captures) -> None:
        self.claimed.add(name.id)
        self.use_class(name)


def split_name(full_name: str) -> tuple[str, str]:
    """Return a name's package and its last part."""
    package, _, name = full_name.replace("\\", ".").rpartition(".")
    return package, name


def string_value(node: Node | None) -> str | None:
    """Return the text of a string literal without interpolation. Only an escaped backslash or quote is decoded."""
    if node is None or node.type not in ("string", "encapsed_string"):
        return None
    if any(part.type not in ("string_content", "escape_sequence") for part in subnodes(node)):
        return None
    text = text_of(node).lstrip("bB")[1:-1]
    return re.sub(r"""\\([\\'"])""", r"\1", text) if "\\" in text else text
