"""Find the types that are written beside a Ruby definition, and lower them to expressions."""

import re
from collections.abc import Collection

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.language import Language
from synapses_graph.languages.ruby.names import RubyNames
from synapses_graph.languages.ruby.written_types import (
    CLASS_OF,
    FUNCTION,
    TUPLE,
    UNION,
    MethodType,
    WrittenType,
    method_type_in_comments,
    parse_type,
)

_TRAILING_TYPE = re.compile(rb"[ \t]*#(?::[ \t]*(?:as[ \t]+)?|(?=\[))([^\n]+)")
_BETWEEN_SIGNATURE_AND_METHOD = re.compile(rb"(?:\s|#.*\n|private\w*|protected|public|memoize)*")
# These say nothing of a value, and its methods would be taken for the standard library's.
_VAGUE_TYPES = frozenset({"Object", "BasicObject", "Boolean", "Module", "NilClass", "TrueClass", "FalseClass"})


class RubyTypes(RubyNames):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.last_signature: tuple[int, MethodType] | None = None  # It is Sorbet's latest `sig`, and where it ends.

    def comments_above(self, node: Node) -> str:
        start = end = self.source.rfind(b"\n", 0, node.start_byte) + 1
        while start:
            above = self.source.rfind(b"\n", 0, start - 1) + 1
            if not self.source[above:start].lstrip().startswith(b"#"):
                break
            start = above
        return self.source[start:end].decode(errors="replace")

    def trailing_type(self, position: int) -> WrittenType | None:
        """Return the type in a comment such as `#: Cart`, if one follows."""
        match = _TRAILING_TYPE.match(self.source, position)
        return parse_type(match[1].decode(errors="replace")) if match else None

    def method_type(self, node: Node, header_end: int) -> MethodType | None:
        end, signature = self.last_signature or (0, None)
        if signature and _BETWEEN_SIGNATURE_AND_METHOD.fullmatch(self.source, end, node.start_byte):
            return signature
        comments = self.comments_above(node)
        written = method_type_in_comments(comments) if comments else None
        if result := self.trailing_type(header_end):
            written = written if written and written.is_checked else MethodType()
            written.result = result
        return written

    def declared_value(self, written: WrittenType | None, method: MethodType | None = None) -> int:
        """Return the row of a value of a type, which may be part of a method's type."""
        if written is None:
            return UNKNOWN
        owner = self.context.self_class
        variables = (*(method.type_parameters if method else ()), *(owner.declaration.type_parameters if owner else ()))
        row = self.value_of_type(written, variables)
        return row if method is None or method.is_checked else self.table.inferred(row)

    def value_of_type(self, written: WrittenType, variables: Collection[str]) -> int:
        name, table = written.name, self.table
        arguments = [self.value_of_type(argument, variables) for argument in written.arguments]
        if name == UNION:
            return table.either(arguments)
        if name == TUPLE:
            return self.tuple_of(arguments) if len(arguments) > 1 else table.builtin_instance("Array", *arguments)
        if name == FUNCTION:
            return table.function(*arguments)
        if name == CLASS_OF:
            return table.type_of(arguments[0]) if arguments else UNKNOWN
        if name == "self":
            return self.this()
        if name in ("instance", "class"):
            own = table.self_type(self.class_expr(self.context.self_class))
            return own if name == "class" else table.instance(own)
        if name in variables:
            return table.instance(table.add(Op.TYPE_PARAMETER, name))
        if not name.lstrip(":")[:1].isupper() or "." in name or name in _VAGUE_TYPES:
            return UNKNOWN
        row = self.constant(name.split("::"))
        return table.instance(table.add(Op.INDEX, "", 0, (row, *map(table.type_of, arguments))) if arguments else row)
