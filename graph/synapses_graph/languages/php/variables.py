"""Follow PHP's variables. One lasts throughout its function, and a use sees the assignments that can reach it."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of, unwrap
from synapses_graph.languages.language import Language
from synapses_graph.languages.php.doc_types import ARRAY, PhpTypes
from synapses_graph.languages.php.names import NAME_NODES, string_value
from synapses_graph.languages.php.narrowing import BLOCKS, Span, spans_where_true
from synapses_graph.languages.php.phpdoc import DocType, typed_variable
from synapses_graph.languages.scopes import LazyExpr, NameBinding, Scope, ScopeKind

PROPERTY_NODES = ("member_access_expression", "nullsafe_member_access_expression", "scoped_property_access_expression")
_BRANCHES = BLOCKS | {"if_statement", "else_clause", "else_if_clause", "conditional_expression", "match_block"}
_BRANCHES |= {"foreach_statement", "while_statement", "for_statement", "catch_clause"}
_OWN_OBJECTS = (b"$this", b"self", b"static")


class PhpVariables(PhpTypes):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        # A closure's scope leads to the variables that it captures. An arrow function captures all, which is None.
        self.captures: dict[Scope, frozenset[str] | None] = {}
        self.narrowed_expressions: set[str] = set()  # A test has narrowed these, such as `$this->owner`.
        self._narrowings: set[NameBinding] = set()

    def on_comment(self, node: Node, captures: Captures) -> None:
        super().on_comment(node, captures)
        if self.scope.kind is ScopeKind.CLASS or self.source.find(b"var ", node.start_byte, node.end_byte) < 0:
            return
        if (docblock := self._read_docblock(node)) and docblock.named("var"):
            self.use_documented_types(docblock, node.start_byte)
            for tag in docblock.named("var")[::-1]:
                declared, name = typed_variable(tag.text)
                if name and (make := self._documented(declared, node.start_byte)):
                    self.narrowed_expressions.add(name)
                    self.scope.bind(name, NameBinding(self.scope, node.end_byte, make, node, is_declared=True))

    def _documented(self, declared: DocType | None, position: int) -> LazyExpr | None:
        if declared is None or (not declared.arguments and declared.name in ("mixed", "array", "object")):
            return None
        return partial(self.documented_or_declared, declared, None, position)

    def on_assignment(self, node: Node, _: Captures) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return
        make = partial(self.lower, node if node.type == "augmented_assignment_expression" else right)
        self._assign(left, make, node, node.end_byte)

    def _assign(self, target: Node, make: LazyExpr, statement: Node, start: int) -> None:
        kind = target.type
        if kind == "variable_name":
            name = self.source_text(target)
            documented = self._documented(self.docblock(statement).type_of("var", name), start)
            self.scope.bind(name, NameBinding(self.scope, start, documented or make, target, bool(documented)))
        elif kind == "by_ref" and (inner := child(target, 0)):
            self._assign(inner, make, statement, start)
        elif kind == "list_literal":
            self._destructure(target, make, statement, start)
        elif kind == "subscript_expression" and (array := child(target, 0)):
            self._assign(array, partial(self._with_element, array, make), statement, start)
        elif kind in PROPERTY_NODES and (child(target, 0) or target).text in _OWN_OBJECTS:
            owner, key = self.enclosing_type(), property_key(target)
            if owner and key:
                self.draft_at(owner).fields.setdefault(key, []).append(self.lazy_value(make))

    def _with_element(self, array: Node, element: LazyExpr) -> int:
        """`$items[] = $item` leaves an object as it is, and adds to what an array is known to hold."""
        before = self.lower(array) if array.type == "variable_name" else UNKNOWN
        return self.table.either((before, self.array_of(element())))

    def array_of(self, element: int) -> int:
        return UNKNOWN if self.table.is_unknown(element) else self.table.builtin_instance(ARRAY, UNKNOWN, element)

    def _destructure(self, pattern: Node, make: LazyExpr, statement: Node, start: int) -> None:
        position, key = 0, None
        for part in pattern.children:
            if part.type == ",":
                position, key = position + 1, None
            elif part.next_sibling is not None and part.next_sibling.type == "=>":
                key = part
            elif part.is_named:
                self._assign(part, partial(self._item, make, key, position), statement, start)

    def _item(self, make: LazyExpr, key: Node | None, position: int) -> int:
        array = make()
        return self.item_of(array, key) if key else self.table.tuple_item(array, position, self.item_of(array, None))

    def item_of(self, array: int, key: Node | None) -> int:
        element = self.table.add_if_known(Op.INDEX, self.table.value_of(array))
        if key is not None and key.type == "integer" and text_of(key).isdecimal() and len(text_of(key)) < 3:
            return self.table.tuple_item(array, int(text_of(key)), element)
        name = string_value(key) if element else None
        return self.table.first(self.table.member(array, f"[{name}]"), element) if name else element

    def element_of(self, iterable: int) -> int:
        """Try a library container, the two kinds of iterator, and then the first type argument of an external type."""
        table = self.table
        aggregated = table.member(table.call_method(iterable, "getIterator()"), "$_value")
        current = table.call_method(iterable, "current()")
        return table.first(table.member(iterable, "$_value"), aggregated, current, table.member(iterable, ".0"))

    def on_loop(self, node: Node, _: Captures) -> None:
        self.scope.loop_ranges.append(node.byte_range)
        iterable, target = child(node, 0), child(node, 1)
        if node.type != "foreach_statement" or iterable is None or target is None:
            return
        if target.type == "pair" and (key := child(target, 0)):
            self._assign(key, lambda: UNKNOWN, target, target.end_byte)
            target = child(target, -1) or target
        self._assign(target, lambda: self.element_of(self.lower(iterable)), node, target.end_byte)

    def on_catch(self, node: Node, _: Captures) -> None:
        if name := child(node, "name"):
            make = partial(self.instance, child(node, "type"))
            self.scope.bind(text_of(name), NameBinding(self.scope, name.end_byte, make, name, is_declared=True))

    def on_static_variable(self, node: Node, _: Captures) -> None:
        if name := child(node, "name"):
            self._assign(name, partial(self.lower, child(node, "value")), node.parent or node, node.end_byte)

    def bind_pattern(self, pattern: Node, make: LazyExpr, start: int = -1) -> None:
        self.scope.bind(text_of(pattern), NameBinding(self.scope, start, make, is_declared=True))

    def on_instanceof(self, test: Node, _: Captures) -> None:
        subject, name = child(test, "left"), child(test, "right")
        if name is not None and name.type in NAME_NODES:
            self.claimed.add(name.id)
            self.use_class(name)
            self.narrow(subject, partial(self.instance, name), list(spans_where_true(test)))

    def narrow(self, subject: Node | None, make: LazyExpr, spans: list[Span]) -> None:
        subject = unwrap(subject, ("parenthesized_expression", "assignment_expression"), 0)
        if subject is not None:
            self.narrowed_expressions.add(name := text_of(subject))
            for start, end in spans:
                self._narrowings.add(binding := NameBinding(self.scope, start, make, None, True, until=end))
                self.scope.bind(name, binding)

    def reaching(self, name: str, position: int) -> list[NameBinding]:
        scope: Scope | None = self.scope
        while scope is not None:
            if name in scope.bindings and (found := scope.reaching_bindings(name, position, _block_end)):
                return found
            captured = self.captures.get(scope, frozenset())
            if scope.kind is ScopeKind.FUNCTION and captured is not None and name not in captured:
                break
            position, scope = scope.start if scope.kind is ScopeKind.FUNCTION else position, scope.parent
        return []

    def value_of_bindings(self, bindings: list[NameBinding]) -> int:
        if len(bindings) > 1 and (documented := [b for b in bindings if b.is_declared and b.node is not None]):
            bindings = documented[-1:] if bindings[-1] is documented[-1] else bindings
        row = self.table.value_of(self.table.either(map(self.bound_expr, bindings)))
        return row if all(binding.is_declared for binding in bindings) else self.table.inferred(row)

    def lower_variable_name(self, node: Node) -> int:
        name = self.source_text(node)
        if name == "$this":
            return (self.narrowed_value(node) if name in self.narrowed_expressions else UNKNOWN) or self.this()
        return self.value_of_bindings(self.reaching(name, node.start_byte))

    def narrowed_value(self, node: Node) -> int:
        return self.value_of_bindings(self.reaching(self.source_text(node), node.start_byte))

    def value_before_narrowing(self, node: Node, plain: LazyExpr) -> int:
        """A test for an interface adds to what is known of a value, so its earlier type still has members to offer."""
        name = self.source_text(node)
        bindings = self.reaching(name, node.start_byte) if name in self.narrowed_expressions else []
        if len(bindings) != 1 or bindings[0] not in self._narrowings:
            return UNKNOWN
        return self.value_of_bindings(self.reaching(name, bindings[0].start - 1)) or self.table.value_of(plain())

    def capture_variables(self, closure: Node) -> None:
        clauses = children_of_type(closure, "anonymous_function_use_clause")
        names = [text_of(name).lstrip("& ") for clause in clauses for name in subnodes(clause)]
        self.captures[self.scope] = None if closure.type == "arrow_function" else frozenset([*names, "$this"])


def property_key(access: Node) -> str:
    """Return `$name` for `$x->name` and `X::$name`, or nothing if the name is computed."""
    name = access.child_by_field_name("name")
    is_static = access.type == "scoped_property_access_expression"
    if name is None or name.type != ("variable_name" if is_static else "name"):
        return ""
    return text_of(name) if is_static else f"${text_of(name)}"


def _block_end(node: Node) -> int:
    """Return the end of the code that is sure to run after `node`. A `try` block is taken to run whole."""
    while (parent := node.parent) is not None:
        is_branch = parent.type in _BRANCHES and node != parent.child_by_field_name("condition")
        if is_branch and not (parent.type in BLOCKS and parent.parent and parent.parent.type == "try_statement"):
            return parent.end_byte
        node = parent
    return node.end_byte
