"""Lower declared and documented types. A scalar or `null` is unknown, so `?Cart` and `Cart|false` both mean `Cart`."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import MAX_TUPLE_ITEMS, UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.php import phpdoc
from synapses_graph.languages.php.names import RELATIVE_CLASSES, PhpNames
from synapses_graph.languages.php.phpdoc import NO_DOCBLOCK, Docblock, DocType, parse_type
from synapses_graph.model import EdgeKind, SymbolKind

ARRAY = "_Array"
_ARRAY_NAMES = frozenset({"array", "list", "iterable", "non-empty-array", "non-empty-list", "associative-array"})
_NOT_A_CLASS = re.compile(
    r"(?:int|integer|float|double|string|bool|boolean|true|false|null|void|never|mixed|object|callable|callback"
    r"|resource|scalar|numeric|number|array|list|iterable|empty|min|max)$|[^a-z_\\\x80-\uffff]|.*[-:]",
    re.IGNORECASE,
)
# These have a key and a value, but are often written with the value alone. So the value also replaces a plain key.
_KEYED_BY_DEFAULT = re.compile(
    r"(?:Collection|Iterator|IteratorAggregate|Traversable|Generator|Paginator|ArrayObject)$"
)
_TYPED_TAGS = frozenset({"param", "return", "var", "throws", "mixin", "extends", "implements", "use"})
_TYPED_TAGS |= {"property", "property-read", "property-write"}
TEMPLATE_TAGS = ("template", "template-covariant", "template-contravariant")
_TEMPLATE = re.compile(r"(\w+)(?:[ \t]+(?:of|as)\s+(.*))?", re.DOTALL)
_ALIAS = re.compile(r"(\w+)\s*=?\s*(.*)", re.DOTALL)
_IMPORTED_ALIAS = re.compile(r"(\w+)\s+from\s+([\w\\]+)(?:\s+as\s+(\w+))?")
_SPACE = re.compile(rb"\s*")


class PhpTypes(PhpNames):
    array_type_name = ARRAY

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._docblocks: dict[int, Docblock] = {}  # The key is the first byte of the code below the docblock.
        self._template_names: set[str] = set()
        self._shapes: dict[DocType, int] = {}

    def on_comment(self, node: Node, captures: Captures) -> None:
        super().on_comment(node, captures)
        docblock = self._read_docblock(node) or self._docblocks.get(node.start_byte)
        if docblock and (space := _SPACE.match(self.source, node.end_byte)):
            above = self._docblocks.get(node.start_byte, docblock)
            self._docblocks[space.end()] = docblock if docblock.tags else above

    def _read_docblock(self, comment: Node) -> Docblock | None:
        start = comment.start_byte
        if not self.source.startswith(b"/*", start) or self.source.find(b"@", start, comment.end_byte) < 0:
            return None
        return phpdoc.parse_docblock(text_of(comment), comment.start_point[0] + 1)

    def docblock(self, node: Node) -> Docblock:
        """Return the docblock above a node, or the one between its attributes and the rest of it."""
        found = self._docblocks.get(node.start_byte)
        if found is None and self.source.startswith(b"#[", node.start_byte):
            following = node.child(1)
            found = self._read_docblock(following) if following and following.type == "comment" else None
        return found or NO_DOCBLOCK

    def use_documented_types(self, docblock: Docblock, position: int) -> None:
        for tag in docblock.tags:
            if tag.name in _TYPED_TAGS:
                names = phpdoc.names_in(phpdoc.typed_variable(tag.text)[0])
                self.use_type_names(names, docblock.first_line + tag.line, position)

    def use_type_names(self, names: list[str], line: int, position: int) -> None:
        for written in names:
            name = written.partition("::")[0]
            if not (_NOT_A_CLASS.match(name) or name in RELATIVE_CLASSES or name in self._template_names):
                self.use_on_line(line, self.class_named(name, position))

    def use_on_line(self, line: int, row: int) -> None:
        self._sites.append((EdgeKind.REFERENCES, self.owner.ordinal, line, row))

    def bind_templates(self, docblock: Docblock, position: int) -> tuple[str, ...]:
        """Bind a docblock's type parameters and aliases in the current scope, and return the parameters' names."""
        bounds: dict[str, str] = {}
        for tag in sorted(docblock.named(*TEMPLATE_TAGS), key=lambda tag: tag.line):
            if template := _TEMPLATE.match(tag.text):
                bounds[template[1]] = template[2] or bounds.get(template[1], "")
        for name, bound in bounds.items():
            self.bind_name(name, partial(self._type_parameter, name, bound, position))
        self._template_names.update(bounds)
        for tag in docblock.named("type", "import-type"):
            if tag.name == "type" and (alias := _ALIAS.match(tag.text)):
                self.bind_name(alias[1], partial(self.doc_type, parse_type(alias[2])[0], position))
                self._template_names.add(alias[1])
            elif alias := _IMPORTED_ALIAS.match(tag.text):
                self.bind_name(alias[3] or alias[1], partial(self._imported_alias, alias[2], alias[1], position))
                self._template_names.add(alias[3] or alias[1])
        return tuple(bounds)

    def _imported_alias(self, owner: str, name: str, position: int) -> int:
        return self.table.value_of(self.table.member(self.class_named(owner, position), f"type {name}"))

    def _type_parameter(self, name: str, bound: str, position: int) -> int:
        row = self.doc_type(parse_type(bound)[0], position)
        return self.table.add(Op.TYPE_PARAMETER, name, 0, (row,) if row else ())

    def type_expr(self, node: Node | None) -> int:
        return self.doc_type(parse_type(text_of(node))[0], node.start_byte) if node else UNKNOWN

    def documented_or_declared(self, documented: DocType | None, declared: Node | None, position: int) -> int:
        """Return an instance of the documented type, which is the more precise one, or else of the declared type."""
        row = self.doc_type(documented, position) if documented else UNKNOWN
        if documented and documented.name in self._template_names:  # Nothing may be known of a type parameter.
            return self.table.first(self.table.instance(row), self.instance(declared))
        return self.table.instance(row or self.type_expr(declared))

    def doc_type(self, declared: DocType, position: int) -> int:
        name, table = declared.name, self.table
        if name == phpdoc.SHAPE and any(declared.keys):
            return self._shape(declared, position)
        arguments = [self.doc_type(argument, position) for argument in declared.arguments]
        if name == phpdoc.UNION:
            return table.either(arguments)
        if name == phpdoc.CALLABLE:
            return table.add(Op.FUNCTION_TYPE, "", 0, tuple(arguments)) if any(arguments) else UNKNOWN
        if name == phpdoc.SHAPE:
            return self._library_type(self.language.tuple_type, arguments[:MAX_TUPLE_ITEMS])
        if name in _ARRAY_NAMES:
            return self._library_type(ARRAY, [UNKNOWN, *arguments][-2:])
        if name in ("class-string", "interface-string"):
            return table.type_of(arguments[0]) if arguments else UNKNOWN
        return self._named_type(name, arguments, position)

    def _named_type(self, name: str, arguments: list[int], position: int) -> int:
        table = self.table
        if name in self._template_names and any(name in scope.bindings for scope in self.scopes()):
            return self.lookup(name, types_only=True)
        if len(name) == 1 and name.isupper() and self.path == self.language.library_stub:
            return table.add(Op.TYPE_PARAMETER, name)
        if name == "$this":
            return self.static_type()
        if _NOT_A_CLASS.match(name):
            return UNKNOWN
        row = self.class_named(name, position)
        if not any(arguments):
            return row
        if name in ("self", "static"):
            row = table.symbol(owner) if (owner := self.enclosing_type()) else UNKNOWN
        if _KEYED_BY_DEFAULT.search(name) and not any(arguments[:-1]) and len(arguments) < 3:
            arguments = arguments[-1:] * 2
        return table.add_if_known(Op.INDEX, row, *arguments)

    def _library_type(self, name: str, arguments: list[int]) -> int:
        """A container of unknown things says nothing, and would hide what can be inferred."""
        return self.table.add(Op.INDEX, "", 0, (self.table.add(Op.BUILTIN, name), *arguments)) if any(arguments) else 0

    def _shape(self, shape: DocType, position: int) -> int:
        """Define a class that has a member for each key, such as `[name]`, or `$name` in an object's shape."""
        if shape not in self._shapes:
            pairs = zip(shape.keys, shape.arguments, strict=True)
            items = {key: row for key, item in pairs if (row := self.table.instance(self.doc_type(item, position)))}
            self._shapes[shape] = UNKNOWN
            if items:
                draft = self.define_hidden(SymbolKind.CLASS, "")
                for key, row in items.items():
                    value = self.lazy_value(partial(int, row), is_declared=True)
                    draft.fields[key if key.startswith("$") else f"[{key}]"] = [value]
                self._shapes[shape] = self.table.symbol(draft.ordinal)
        return self._shapes[shape]
