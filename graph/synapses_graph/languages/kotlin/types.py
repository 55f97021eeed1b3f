"""Read Kotlin's types, and the parts of a declaration that hold them."""

import re
from functools import partial
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import BlockExtractor, DeclaredParameter, TypeParameters
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.kotlin.new_syntax import NAME_BY_RESPELLING
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import LazyExpr
from synapses_graph.model import EdgeKind

TYPE_NODES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
_BODY_NODES = ("function_body", "class_body", "enum_class_body", "block")
_PARAMETER_LISTS = ("function_value_parameters", "class_parameters", "lambda_parameters")
_UNSPELLED = re.compile(r"@\w+|\b\w+ *:|\b(?:suspend|in|out)\s|\b[a-z]\w*\.|\s+")
_TYPE_ARGUMENTS = re.compile(r"<.*>")
_QUALIFIERS = re.compile(r"\w+\.")
_PRIMITIVES = ("Int", "Long", "Short", "Byte", "Char", "Boolean", "Float", "Double")
_JAVA_SPELLINGS = {
    **{name: name.lower() for name in _PRIMITIVES},
    **{f"{name}Array": f"{name.lower()}[]" for name in _PRIMITIVES},
    **{f"Mutable{name}": name for name in ("List", "Set", "Map", "Collection", "Iterable", "Iterator")},
    "Int?": "Integer",
    "Char?": "Character",
    "Any": "Object",
    **{f"{name}?": name for name in _PRIMITIVES if name not in ("Int", "Char")},
}


def first_child(node: Node | None, *types: str) -> Node | None:
    return next((subnode for subnode in (node.children if node else ()) if subnode.type in types), None)


def name_of(identifier: Node) -> str:
    text = text_of(identifier)
    return NAME_BY_RESPELLING.get(text) or text.strip("`")


def node_after(node: Node, token: str) -> Node | None:
    """Return the child that follows a token, such as the value after `=`."""
    found = first_child(node, token)
    following = found.next_named_sibling if found else None
    while following is not None and following.is_extra:
        following = following.next_named_sibling
    return following


def extended_type(declaration: Node) -> Node | None:
    dot = first_child(declaration, ".")
    return dot.prev_named_sibling if dot else None


def java_spelling(written: str) -> str:
    """Spell a parameter's type as Java does, so that a method and its override in the other language match."""
    if "->" in written:
        return "Function"
    if written.endswith("[]"):
        return java_spelling(written[:-2]) + "[]"
    if written.startswith("Array<"):
        return java_spelling(written.rstrip("?")[6:-1]) + "[]"
    name = _QUALIFIERS.sub("", _TYPE_ARGUMENTS.sub("", written))
    return _JAVA_SPELLINGS.get(name) or _JAVA_SPELLINGS.get(name := name.rstrip("?"), name)


class KotlinTypes(BlockExtractor):
    lambda_nodes: ClassVar = frozenset({"lambda_literal", "anonymous_function"})

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        # The annotations of top-level declarations are in a tree of their own. The key is a declaration's first byte.
        self.detached_annotations: dict[int, list[Node]] = {}

    def on_reference_type(self, node: Node, _: Captures) -> None:
        names = children_of_type(node, "identifier")
        self.claimed.update([name.id for name in names])
        if names and node.id not in self.claimed:
            self.use(EdgeKind.REFERENCES, names[-1], partial(self._named_type, node, with_arguments=False))

    def type_expr(self, node: Node | None) -> int:
        """Type arguments that `new_syntax` has rewritten are parsed as expressions."""
        kind = node.type if node else ""
        if node is None or kind in TYPE_NODES or kind == "type_projection":
            return self.lower(node)
        if kind == "identifier":
            return self.lookup(name_of(node), node.start_byte, types_only=True) if node.text != b"_" else UNKNOWN
        if kind == "navigation_expression":
            return self.table.member(self.type_expr(child(node, 0)), name_of(child(node, -1) or node))
        if kind == "index_expression":
            return self.with_type_args(self.type_expr(child(node, 0)), subnodes(node)[1:])
        return UNKNOWN

    def _named_type(self, node: Node, *, with_arguments: bool = True) -> int:
        row: int | None = None
        arguments: list[Node] = []
        for part in node.named_children:
            if (kind := part.type) == "identifier":
                row, arguments = self.type_expr(part) if row is None else self.table.member(row, name_of(part)), []
            elif kind == "type_arguments" and with_arguments:
                arguments = subnodes(part)
        return self.with_type_args(row or UNKNOWN, arguments)

    lower_user_type = _named_type

    def lower_nullable_type(self, node: Node) -> int:
        return self.lower(first_child(node, *TYPE_NODES))

    lower_parenthesized_type = lower_non_nullable_type = lower_type_projection = lower_nullable_type

    def lower_function_type(self, node: Node) -> int:
        receiver, written = extended_type(node), subnodes(first_child(node, "function_type_parameters"))
        parameters = [child(p, -1) if p.type == "parameter" else p for p in written if p.type != "type_modifiers"]
        types = [child(node, -1), *([receiver] if receiver else []), *parameters]
        return self.table.add(Op.FUNCTION_TYPE, "", int(receiver is not None), tuple(map(self.lower, types)))

    def spell_type(self, declared: Node) -> str:
        return _UNSPELLED.sub("", text_of(declared))

    def body(self, definition: Node) -> Node | None:
        last = definition.child(definition.child_count - 1) if definition.child_count else None
        return last if last is not None and last.type in _BODY_NODES else None

    def declared_result(self, function: Node) -> LazyExpr | None:
        result = node_after(function, ":")
        return partial(self.instance, result) if result is not None and result.type in TYPE_NODES else None

    def type_parameters(self, definition: Node) -> TypeParameters:
        declared = subnodes(first_child(definition, "type_parameters"))
        constraints = subnodes(first_child(definition, "type_constraints")) if declared else []
        bounds: dict[str, list[Node]] = {}
        for node in (*declared, *constraints):
            if name := first_child(node, "identifier"):
                bounds.setdefault(name_of(name), []).extend(children_of_type(node, *TYPE_NODES))
        return list(bounds.items())

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        """The grammar puts a function parameter's modifiers and its default value beside it, and not inside it."""
        result: list[DeclaredParameter] = []
        is_variadic = False
        header = first_child(function, *_PARAMETER_LISTS)
        for node in header.children if header else ():
            kind = node.type
            if kind == "parameter_modifiers":
                is_variadic = b"vararg" in (node.text or b"").split()
            elif kind == "=" and result:
                result[-1].is_optional = True
            elif kind == "multi_variable_declaration":
                result.append(DeclaredParameter(node))
            elif kind in ("parameter", "class_parameter", "variable_declaration"):
                is_optional = kind == "class_parameter" and first_child(node, "=") is not None
                is_variadic = is_variadic or (kind == "class_parameter" and "vararg" in self.modifiers(node))
                name, declared = first_child(node, "identifier"), first_child(node, *TYPE_NODES)
                result.append(self.make_parameter(name, declared, is_optional=is_optional, is_variadic=is_variadic))
                is_variadic = False
        return result

    def modifiers(self, declaration: Node) -> dict[str, Node]:
        """Return a declaration's keywords, and its annotations by names such as `@JvmStatic` and `@get:JvmName`."""
        first = declaration.child(0)
        written = first.named_children if first is not None and first.type == "modifiers" else []
        nodes = [*self.detached_annotations.get(declaration.start_byte, ()), *written]
        return {text_of(node).partition("(")[0].replace("kotlin.jvm.", ""): node for node in nodes}
