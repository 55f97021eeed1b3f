"""Lower Rust's expressions, types and patterns. A reference is treated as the value that it refers to.

A field is looked up as `.name`, because a method may have the same name. A variant's field is `.Variant.name`.
"""

from functools import partial, reduce
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks import values
from synapses_graph.languages.blocks.definitions import BlockExtractor, DeclaredParameter, TypeParameters
from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, children_of_type, nth_parent, subnodes, text_of
from synapses_graph.languages.scopes import LazyExpr, ScopeKind

_STRUCT_PATTERN_NODE_TYPES = frozenset({"tuple_struct_pattern", "struct_pattern"})
_NON_BINDING_PATTERNS = frozenset({"scoped_identifier", "range_pattern", "macro_invocation"})
_RESULT_TYPE_BY_MACRO = {"format": "String", "write": "Result", "writeln": "Result"}
# Each of these macros returns its argument, or the given member of its argument.
_PASS_THROUGH_MACROS = {"ready": ".Ready.0", "try": "_unwrapped", "dbg": "", "pin": ""}
# Whatever its receiver, a call such as `.load::<User>()` returns the type that it names, inside these types.
_WRAPPERS_BY_METHOD: dict[str, tuple[str, ...]] = {
    "collect": (),
    **dict.fromkeys(("parse", "json", "first", "get_result", "try_deserialize", "extract"), ("Result",)),
    **dict.fromkeys(("load", "get_results"), ("Vec", "Result")),
    **dict.fromkeys(("downcast_ref", "downcast_mut"), ("Option",)),
}
_BRANCHING_NODES = frozenset({"if_expression", "else_clause", "unsafe_block"})
_MAX_PATTERN_DEPTH = 12
_MAX_BRANCH_DEPTH = 40


def bare_type_name(node: Node | None) -> str:
    """Return `C` for `a::b::C<T>` and for `&mut C`."""
    while node is not None and node.named_child_count:
        inner = child(node, "name") or child(node, "type") or child(node, "trait")
        if inner is None:
            return {"array_type": "Vec", "tuple_type": "Tuple"}.get(node.type, "")
        node = inner
    return text_of(node) if node else ""


def _is_irrefutable(pattern: Node) -> bool:
    parent = pattern.parent or pattern
    return parent.type in ("parameter", "closure_parameters", "let_declaration") and not child(parent, "alternative")


def _expression_with_value_of(node: Node, parent: Node) -> Node | None:
    """Return the expression whose value comes from this one, as a block's does from its last expression."""
    for depth in range(_MAX_BRANCH_DEPTH):
        if parent.type == "match_arm" and child(parent, "value") == node:
            outer = nth_parent(parent, 2)
        elif parent.type == "block":
            outer = parent if child(parent, -1) == node else None
        elif parent.type == "expression_statement":
            outer = None if parent.children[-1].type == ";" else parent
        else:
            outer = parent if parent.type in _BRANCHING_NODES and child(parent, "condition") != node else None
        if outer is None or outer.parent is None:
            return node if depth else None
        node, parent = outer, outer.parent
    return None


class RustValues(BlockExtractor):
    member_nodes: ClassVar = {
        "field_expression": ("value", "field"),
        "scoped_identifier": ("path", "name"),
        "scoped_type_identifier": ("path", "name"),
    }
    generic_nodes = frozenset({"generic_type", "generic_function", "generic_type_with_turbofish"})
    lambda_nodes = frozenset({"closure_expression"})
    wrapper_nodes = frozenset({"parenthesized_expression", "reference_expression"})
    block_nodes: ClassVar[frozenset[str]] = frozenset()
    result_field = "return_type"

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        result = []
        for node in subnodes(child(function, "parameters")):
            if node.type == "self_parameter":
                result.append(DeclaredParameter(child(node, -1), self.this, "self"))
            elif node.type == "parameter":
                result.append(self.make_parameter(child(node, "pattern"), child(node, "type")))
            elif node.type != "attribute_item":
                is_closure = function.type == "closure_expression"
                result.append(DeclaredParameter(node) if is_closure else self.make_parameter(None, node))
        return result

    def type_parameters(self, definition: Node) -> TypeParameters:
        nodes = children_of_type(child(definition, "type_parameters"), "type_parameter")
        bounds = {text_of(self.name_node(node)): subnodes(child(node, "bounds")) for node in nodes}
        for clause in children_of_type(definition, "where_clause"):
            for predicate in subnodes(clause):
                if (name := text_of(child(predicate, "left") or predicate)) in bounds:
                    bounds[name] += subnodes(child(predicate, "bounds"))
        return list(bounds.items())

    def type_arguments(self, generic: Node) -> list[Node]:
        return [node for node in subnodes(child(generic, -1)) if node.type != "lifetime"]

    def callee(self, call: Node) -> int:
        node = generic = self.callee_node(call)
        if node is not None and node.text == b"Default::default":
            return self.table.member(self.table.type_of(self.expected_value(call)), "default")
        if node is not None and node.type == "generic_function":
            node = child(node, "function")
        row = self.member_access(node) if node is not None and node.type == "field_expression" else self.lower(node)
        return self.with_type_args(row, self.type_arguments(generic)) if generic and generic is not node else row

    def expected_value(self, node: Node, depth: int = 0) -> int:
        parent = node.parent
        if parent is None:
            return UNKNOWN
        if parent.type == "field_initializer":
            return self.field_expr(child(nth_parent(parent, 2), "name"), child(parent, "field") or parent)
        if parent.type == "base_field_initializer":
            return self.lower(nth_parent(parent, 2))
        if parent.type == "array_expression":
            return self.table.add_if_known(Op.INDEX, self.expected_value(parent, depth))
        if parent.type == "function_item":
            return self.instance(child(parent, "return_type"))
        if (outer := _expression_with_value_of(node, parent)) is not None:
            return self.expected_value(outer, depth)
        return super().expected_value(node, depth)

    def bind_pattern(self, pattern: Node, make: LazyExpr, start: int = -1, depth: int = 0) -> None:
        kind, inner = pattern.type, subnodes(pattern)
        if kind in ("identifier", "self", "shorthand_field_identifier"):
            # A capitalised name is a constant or a variant, except where the pattern cannot fail.
            if not text_of(pattern)[:1].isupper() or _is_irrefutable(pattern):
                self.bind_local(pattern, make, start)
        elif kind in _STRUCT_PATTERN_NODE_TYPES:
            for position, field in enumerate(inner[1:]):
                name = text_of(self.name_node(field)) if field.type == "field_pattern" else str(position)
                target = child(field, "pattern") or child(field, "name") if field.type == "field_pattern" else field
                make_field = partial(self._pattern_field_expr, make, inner[0], name)
                self.bind_pattern(target or field, make_field, start, depth + 1)
        elif kind not in _NON_BINDING_PATTERNS and depth < _MAX_PATTERN_DEPTH:
            inner = [part for part in pattern.children if part.is_named or part.type == "_"]
            for position, part in enumerate(inner[:1] if kind in ("match_pattern", "or_pattern") else inner):
                is_whole = kind not in ("tuple_pattern", "slice_pattern") or len(inner) == 1
                make_item = make if is_whole else partial(self._pattern_item_expr, make, position)
                self.bind_pattern(part, make_item, start, depth + 1)

    def field_expr(self, path: Node | None, name: Node) -> int:
        """Return the field of the struct or variant that a literal or a pattern names."""
        owner, field = self.table.add_if_known(Op.CALL, self.lower(path), number=1), text_of(name)
        return self.table.either(
            self.table.member(owner, key) for key in (f".{bare_type_name(path)}.{field}", f".{field}")
        )

    def _pattern_field_expr(self, subject: LazyExpr, path: Node, name: str) -> int:
        """Prefer the matched value, which has type arguments. If it is unknown, use the type that the pattern names."""
        owners = (subject(), self.table.add_if_known(Op.CALL, self.lower(path), UNKNOWN))
        keys = (f".{bare_type_name(path)}.{name}", f".{name}")
        return self.table.first(*(self.table.member(owner, key) for key in keys for owner in owners))

    def _pattern_item_expr(self, subject: LazyExpr, position: int) -> int:
        return self.table.tuple_item(subject(), position, self.table.add_if_known(Op.INDEX, subject()))

    def path_qualifier_expr(self, node: Node | None) -> int:
        """Lower the part of a path before `::`, which is never a variable and may be a crate."""
        if node is None or node.type != "identifier":
            return self.enclosing_module_expr() if node is not None and node.type == "self" else self.lower(node)
        return self.path_start_expr(text_of(node))

    def path_start_expr(self, name: str) -> int:
        row = self.lookup(name, types_only=True)
        op, _, number, operands = self.table.rows[row]
        crate = self.table.add(Op.MODULE, name) if name.islower() else UNKNOWN
        if crate and op == Op.LOOKUP and not any(operands[1:]):
            return self.table.add(Op.LOOKUP, name, number, (operands[0], crate))
        return crate if crate and op in (Op.NAME, Op.UNKNOWN) else row

    def enclosing_module_expr(self, levels_up: int = 0) -> int:
        modules = [scope.owner for scope in self.scopes() if scope.kind in (ScopeKind.MODULE, ScopeKind.FILE)]
        if levels_up < len(modules):
            return self.table.symbol(modules[levels_up])
        parent = self.table.add(Op.MODULE, f"super {self.path}")
        return reduce(self.table.member, ["super"] * (levels_up - len(modules)), parent)

    def lower_super(self, _: Node) -> int:
        return self.enclosing_module_expr(1)

    def lower_crate(self, _: Node | None = None) -> int:
        return self.table.add(Op.MODULE, f"crate {self.path}")

    def lower_metavariable(self, node: Node) -> int:
        return self.lower_crate(node) if node.text == b"$crate" else UNKNOWN

    def lower_scoped_identifier(self, node: Node) -> int:
        path, name = self.receiver_and_name(node)
        if path is None:
            return self.table.add(Op.MODULE, text_of(name or node))
        return self.member_named(self.path_qualifier_expr(path), name)

    def lower_field_expression(self, node: Node) -> int:
        subject, name = self.receiver_expr(child(node, "value"), node), text_of(child(node, "field") or node)
        field = self.table.member(subject, f".{name}")
        return self.table.tuple_item(subject, int(name), field) if name.isdecimal() else field

    def lower_call_expression(self, node: Node) -> int:
        row, callee = self.call(node), node.child_by_field_name("function")
        if callee is None or callee.type != "generic_function" or len(types := self.type_arguments(callee)) != 1:
            return row
        wrappers = _WRAPPERS_BY_METHOD.get(text_of(child(callee, "function", "field") or callee))
        if wrappers is None:
            return row
        named = reduce(lambda inner, name: self.table.builtin_instance(name, inner), wrappers, self.instance(types[0]))
        return self.table.first(row, self.table.inferred(named))

    def lower_block(self, node: Node) -> int:
        last = child(node, -1)
        if last is not None and last.type == "expression_statement":
            last = None if last.children[-1].type == ";" else child(last, 0)
        return self.expr_in_scope(node, last)

    def lower_if_expression(self, node: Node) -> int:
        branches = child(node, "consequence"), child(node, "alternative")
        return self.table.first(*(self.expr_in_scope(node, branch) for branch in branches))

    def lower_match_expression(self, node: Node) -> int:
        arms = subnodes(child(node, "body"))[:MAX_ALTERNATIVES]
        return self.table.first(*(self.expr_in_scope(arm, child(arm, "value")) for arm in arms))

    def lower_try_expression(self, node: Node) -> int:
        return self.table.member(self.lower(child(node, 0)), "_unwrapped")

    def lower_index_expression(self, node: Node) -> int:
        subject, index = self.lower(child(node, 0)), child(node, 1)
        is_slice = index is not None and index.type == "range_expression"
        return subject if is_slice else self.table.add_if_known(Op.INDEX, subject)

    def lower_tuple_expression(self, node: Node) -> int:
        return self.tuple_of(list(map(self.lower, subnodes(node))))

    def lower_tuple_type(self, node: Node) -> int:
        return self.table.type_of(self.tuple_of(list(map(self.instance, subnodes(node)))))

    def lower_array_expression(self, node: Node) -> int:
        return self.table.builtin_instance("Vec", self.lower(child(node, 0)))

    def lower_struct_expression(self, node: Node) -> int:
        return self.table.add_if_known(Op.CALL, self.lower(child(node, "name")), number=1)

    def lower_macro_invocation(self, node: Node) -> int:
        name = bare_type_name(child(node, "macro"))
        arguments = child(self.embedded_roots.get((child(node, -1) or node).id), 0, 0)
        if name == "vec":
            return self.lower(arguments) or self.table.builtin_instance("Vec")
        if name in _PASS_THROUGH_MACROS:
            row = self.lower(arguments)
            return self.table.member(row, _PASS_THROUGH_MACROS[name]) if _PASS_THROUGH_MACROS[name] else row
        return self.table.builtin_instance(_RESULT_TYPE_BY_MACRO[name]) if name in _RESULT_TYPE_BY_MACRO else UNKNOWN

    def lower_function_type(self, node: Node) -> int:
        return self.function_type(node, child(node, "return_type"))

    lower_self = BlockExtractor.lower_identifier
    lower_primitive_type = BlockExtractor.lower_type_identifier
    lower_scoped_type_identifier = lower_scoped_identifier
    lower_generic_type = lower_generic_function = lower_generic_type_with_turbofish = BlockExtractor.generic
    lower_closure_expression = BlockExtractor.function_value
    lower_await_expression = values.awaited
    lower_parenthesized_expression = lower_unary_expression = lower_bracketed_type = values.same_as_child(0)
    lower_unsafe_block = lower_async_block = lower_else_clause = values.same_as_child(0)
    lower_reference_expression = lower_reference_type = lower_pointer_type = values.same_as_child(-1)
    lower_abstract_type = lower_dynamic_type = values.same_as_child("trait")
    lower_type_binding = lower_higher_ranked_trait_bound = lower_qualified_type = values.same_as_child("type")
    lower_bounded_type = values.any_child()
    lower_type_cast_expression = values.instance_of("type")
    lower_array_type = values.library_type("Vec", "element")
    lower_string_literal = lower_raw_string_literal = values.literal_of_type("str")
    lower_range_expression = values.literal_of_type("Iterator")
