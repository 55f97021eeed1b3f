"""Define the classes, functions, objects and variables of TypeScript and JavaScript."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import STATIC_PREFIX, Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of, unwrap
from synapses_graph.languages.scopes import END_OF_FILE, LazyExpr, NameBinding, Scope, ScopeKind
from synapses_graph.languages.typescript.expected import TypeScriptExpectedValues
from synapses_graph.languages.typescript.handlers import handler_name
from synapses_graph.languages.typescript.values import CAST_NODE_TYPES, FUNCTION_NODE_TYPES, unquote
from synapses_graph.model import CLASS_KINDS, EdgeKind, SymbolKind

SETTER_PREFIX = "set:"  # A setter is also a member under this name, since its getter takes the plain one.
# Drizzle's tables and relations also end with a function, but are none.
_HIGHER_ORDER_CALLEE = re.compile(r"(?!relations$)\w+(?<!Table)|\w+\.(?:memo|forwardRef)", re.ASCII)
_JUMP_NODE_TYPES = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_HTML_TAG_NAME = re.compile(r"[a-z]|.*[-:]")
_MAX_PATTERN_DEPTH = 8


def strip_casts(node: Node | None) -> Node | None:
    return unwrap(node, CAST_NODE_TYPES, 0)


class TypeScriptDefinitions(TypeScriptExpectedValues):
    assigned_names: dict[int, tuple[Node, Node]]  # Maps a value's node id to the name and statement that assign it.
    drafts_by_name: dict[tuple[Scope, str], DefinitionDraft]
    this_owners: dict[Scope, DefinitionDraft]  # Maps each method's scope to the definition that `this.x = ...` adds to.
    pending_overloads: list[tuple[Node, str, int]]  # Each skipped signature is kept with its doc and doc line.
    objects_with_fields: set[int]  # The properties of the objects and object types with these node ids are symbols.

    def declare(self, draft: DefinitionDraft, key: str = "") -> None:
        self.drafts_by_name[self.scope, draft.definition.name] = draft
        super().declare(draft, key)

    def find_binding_scope(self, name: str) -> Scope | None:
        scope: Scope | None = self.scope
        while scope is not None and (name not in scope.bindings or scope.kind is ScopeKind.CLASS):
            scope = scope.parent
        return scope

    def lookup(self, name: str, position: int = END_OF_FILE, *, types_only: bool = False) -> int:
        """No scope of this language has a search path, so a plain loop does, and is much faster."""
        scope: Scope | None = self.scope
        while scope is not None:
            is_bound = name in scope.bindings and scope.kind is not ScopeKind.CLASS
            if is_bound and (row := self.bound_value(scope, name, position, types_only=types_only)) is not None:
                return row
            scope = scope.parent
        return self.table.add(Op.NAME, name)

    def find_definition(self, name: str) -> DefinitionDraft | None:
        """Return the function, class or variable that the name refers to, among those defined so far."""
        scope = self.find_binding_scope(name)
        return self.drafts_by_name.get((scope, name)) if scope else None

    def define_symbol(self, kind: SymbolKind, node: Node, name: Node, text: str = "") -> DefinitionDraft:
        self.read_doc_types(node)
        parsed, self.source = self.source, self.written_source or self.source  # A signature shows what was written.
        draft = super().define_symbol(kind, node, name, text or (unquote(name) if name.type == "string" else ""))
        self.source = parsed
        return draft

    def on_scope(self, node: Node, captures: Captures) -> None:
        if node.id not in self.scopes_by_node:
            super().on_scope(node, captures)

    def on_class(self, node: Node, _: Captures) -> None:
        name, statement = self.assigned_names.get(node.id) or (child(node, "name") or node.children[0], node)
        heritage = subnodes(next(iter(children_of_type(node, "class_heritage")), None))
        clauses = [*heritage, *children_of_type(node, "extends_type_clause")]
        bases = [base for c in clauses for base in ([c] if c.type == "extends_clause" else subnodes(c))]
        bases.sort(key=lambda base: self.source.startswith(b"Omit<", base.start_byte))  # Another has what it omits.
        if statement is not node:
            self.extents[node.id] = statement
        kind = SymbolKind.INTERFACE if node.type == "interface_declaration" else SymbolKind.CLASS
        draft = self.drafts_by_node[node.id] = self.define_symbol(kind, node, name, "" if name.is_named else "default")
        own_name = child(node, "name") if node.type == "class" else None
        if own_name is None or statement is not node:
            self.declare(draft)
        self.this_owners[self.enter(ScopeKind.BLOCK, node)] = draft
        if own_name is not None:  # Only the class itself sees the name of a class expression.
            self.claimed.add(own_name.id)
            self.drafts_by_name[self.scope, text_of(own_name)] = draft
            self.bind_name(text_of(own_name), lambda: self.table.symbol(draft.ordinal))
        self.bind_this(lambda: self.table.instance(self.table.symbol(draft.ordinal)))
        if heritage and heritage[0].type == "extends_clause":
            self.bind_name("super", partial(self.lower, heritage[0]))
        self.open_type(draft, node, bases)
        self.add_properties(draft, self.body(node) or node)

    def bind_this(self, make: LazyExpr) -> None:
        self.scope.bind("this", self.lazy_value(make))

    def on_enum(self, node: Node, _: Captures) -> None:
        self.define_type(SymbolKind.ENUM, node, self.name_node(node))
        self.enter(ScopeKind.BLOCK, node)
        for member in subnodes(self.body(node)):  # One member's value can refer to another member.
            self.bind_local(child(member, "name") or member, lambda: UNKNOWN)

    def on_alias(self, node: Node, _: Captures) -> None:
        value = child(node, "value")
        self.define_alias(node, self.name_node(node), partial(self.lower, value))
        for type_node in [value, *subnodes(value)] if value else ():
            self.assigned_names[type_node.id] = (self.name_node(node), node)

    def on_namespace(self, node: Node, _: Captures) -> None:
        if body := self.body(node):
            self.claim_all(self.name_node(node))
            draft = self.define_symbol(SymbolKind.MODULE, node, self.name_node(node), unquote(self.name_node(node)))
            self.declare(draft)
            self.enter(ScopeKind.BLOCK, body, draft)

    def on_object(self, node: Node, _: Captures) -> None:
        """An object that contains functions needs a scope now. Any other object is read only if it is used."""
        has_methods = any(member.type.startswith("method") for member in subnodes(node))
        values = filter(None, (child(member, "value") for member in subnodes(node)))
        if has_methods or any(value.type in FUNCTION_NODE_TYPES for value in values):
            draft = self.drafts_by_node[node.id] = self.define_hidden(SymbolKind.CLASS, self._object_name(node))
            self.add_properties(draft, node)
            self.open_type(draft, node)

    def _object_name(self, node: Node) -> str:
        """Return `api.users` for the inner object of `const api = { users: { ... } }`."""
        keys: list[str] = []
        while (pair := node.parent) is not None and pair.type == "pair" and pair.parent is not None:
            keys.insert(0, unquote(child(pair, "key")))
            if (node := pair.parent).id in self.drafts_by_node:  # That object's scope supplies the rest of the name.
                return ".".join(keys)
        return ".".join([unquote(self.assigned_names[node.id][0]), *keys] if node.id in self.assigned_names else keys)

    def on_function(self, node: Node, _: Captures) -> None:
        if not self._defer_if_overload(node):
            self.finish_function(self.define_function(node, self.name_node(node)), node)

    def on_method(self, node: Node, _: Captures) -> None:
        if self._defer_if_overload(node) or self.scope.kind is not ScopeKind.CLASS:
            return
        name, class_scope = self.name_node(node), self.scope
        draft = self.define_symbol(SymbolKind.METHOD, node, name, unquote(name))
        draft.declaration.is_property = bool(children_of_type(node, "get", "set"))
        is_static, is_setter = bool(children_of_type(node, "static")), bool(children_of_type(node, "set"))
        self._declare_method(draft, is_static=is_static, is_setter=is_setter)
        is_in_object = node.parent is not None and node.parent.type == "object"
        self.enter_function(draft, node, self.lazy_value(partial(self.expected_value, node)) if is_in_object else None)
        self.finish_function(draft, node, self.draft_at(class_scope.owner))

    def _declare_method(self, draft: DefinitionDraft, *, is_static: bool, is_setter: bool) -> None:
        """Prefer a getter to its setter, and an instance method to a static one unless the class is the receiver."""
        name, bindings = draft.definition.name, self.scope.bindings
        if is_static or is_setter:
            prefix = SETTER_PREFIX if is_setter else STATIC_PREFIX
            self.bind_name(prefix + name, lambda: self.table.symbol(draft.ordinal))
        if name not in bindings or not (is_static or is_setter):
            bindings.pop(name, None)
            self.declare(draft)

    def _defer_if_overload(self, node: Node) -> bool:
        """Return whether this is an overload signature. Only the last is a symbol, and it takes the first one's doc."""
        following = None if self.body(node) else self.extents.get(node.id, node).next_named_sibling
        while following is not None and following.type in ("comment", "decorator"):
            following = following.next_named_sibling
        name = text_of(self.name_node(node))
        if unquote(child(child(following, "declaration") or following, "name")) != name:
            return False
        self.claim_all(node)
        self.pending_overloads.append((node, *self.comments.doc(self.extents.get(node.id, node))))
        return True

    def finish_function(self, draft: DefinitionDraft, node: Node, owner: DefinitionDraft | None = None) -> None:
        """`owner` is what `this` refers to. Without one, a function may be a constructor with instances of its own."""
        definition = draft.definition
        if self.pending_overloads:
            _, first_doc, definition.doc_start_line = self.pending_overloads[0]
            definition.doc = definition.doc or first_doc
            if unquote(child(node, "return_type", 0)) in ("", "any", "unknown"):
                results = [self._overload_return_type(signature) for signature, _, _ in self.pending_overloads]
                either = self.lazy_value(lambda: self.table.either(map(self.bound_expr, results)), is_declared=True)
                draft.values.insert(0, either)
            self.pending_overloads = []
        if children_of_type(node, "async") and not child(node, "return_type"):
            draft.wrap = self.promise_expr
        if node.type != "arrow_function":
            this_owner = self.this_owners[self.scope] = owner or draft
            self._bind_function_this(node, partial(self._this_expr, this_owner, is_plain_function=owner is None))

    def _this_expr(self, owner: DefinitionDraft, *, is_plain_function: bool) -> int:
        row = self.table.symbol(owner.ordinal)
        if owner.definition.kind in CLASS_KINDS or owner.declaration.is_instantiable:
            return self.table.instance(row)
        return UNKNOWN if is_plain_function else row

    def _overload_return_type(self, signature: Node) -> NameBinding:
        outer = self.scope
        self.enter_synthetic_scope(ScopeKind.BLOCK)
        self.bind_type_parameters(self.type_parameters(signature))
        result, self.scope = self.lazy_value(partial(self.instance, child(signature, "return_type"))), outer
        return result

    def _bind_function_this(self, function: Node, default: LazyExpr) -> None:
        first = child(function, "parameters", 0)
        is_declared = first is not None and unquote(child(first, "pattern")) == "this"
        self.bind_this(partial(self.instance, child(first, "type")) if is_declared else default)

    def inline_handler_name(self, function: Node) -> str:
        return handler_name(function, self.source)

    def on_lambda(self, node: Node, captures: Captures) -> None:
        if node.id in self.drafts_by_node:
            return
        super().on_lambda(node, captures)
        if node.type != "arrow_function":
            self._bind_function_this(node, lambda: UNKNOWN)
            if name := child(node, "name"):
                self.bind_local(name, lambda: UNKNOWN)

    def define_function_value(
        self, function: Node, name: Node, statement: Node, owner: DefinitionDraft | None = None
    ) -> DefinitionDraft:
        """Define a function that is written as a value, and takes its name from what it is assigned to."""
        self.extents[function.id] = statement
        kind = SymbolKind.METHOD if self.scope.kind is ScopeKind.CLASS else SymbolKind.FUNCTION
        is_own_token = function.type == "arrow_function" and name.start_byte >= function.start_byte
        draft = self.define_symbol(
            kind, function, name, "default" if is_own_token or not name.is_named else unquote(name)
        )
        if name.start_byte < function.start_byte:
            draft.definition.signature = f"{draft.definition.name} = {draft.definition.signature}"
        self.drafts_by_node[function.id] = draft
        self.enter_function(draft, function, self.lazy_value(partial(self.expected_value, function)))
        self.finish_function(draft, function, owner)
        if own_name := child(function, "name"):
            self.claimed.add(own_name.id)
            self.bind_name(text_of(own_name), lambda: self.table.symbol(draft.ordinal), is_type=False)
        self.scope = self.scope.parent or self.scope
        return draft

    def on_field(self, node: Node, _: Captures) -> None:
        name, value = child(node, "key") or self.name_node(node), child(node, "value")
        if self.scope.kind is not ScopeKind.CLASS:
            return
        if value is not None and value.type in FUNCTION_NODE_TYPES:
            self.declare(self.define_function_value(value, name, node, self.draft_at(self.scope.owner)))
        else:
            self._record_assigned_name(value, name, node)
            self._define_variable(node, name, value)

    def _record_assigned_name(self, value: Node | None, name: Node, statement: Node) -> None:
        if value := strip_casts(value):
            self.assigned_names[value.id] = (name, statement)

    def _define_variable(self, node: Node, name: Node, value: Node | None) -> DefinitionDraft:
        draft = self.define_field(node, name, self.variable_value(node, value), unquote(name))
        draft.values[0].is_declared = self._has_declared_type(node) or (value is not None and value.type != "null")
        return draft

    def on_variable(self, node: Node, _: Captures) -> None:
        name, value = self.name_node(node), strip_casts(child(node, "value"))
        if value is not None and unquote(child(value, "function")).endswith("useCallback"):
            value = child(value, "arguments", 0)
        is_named, make = name.type == "identifier", self.variable_value(node, child(node, "value"))
        self._record_assigned_name(value, name, node)
        is_var = node.parent is not None and node.parent.type == "variable_declaration"
        scope = self._var_hoisting_scope() if is_var else self.scope
        if is_named and value is not None and value.type in FUNCTION_NODE_TYPES:
            self.declare(draft := self.define_function_value(value, name, node))
            for parameter in draft.parameters if child(node, "type") else ():  # The variable's type declares them.
                parameter.is_declared = True
        elif is_named and value is not None and value.type == "class":
            self.claimed.add(name.id)
        elif is_named and self._is_module_level(scope) and scope is self.scope:
            draft = self._define_variable(node, name, child(node, "value"))
            if value is not None and wraps_a_function(value):
                self.mark_as_wrapped_function(draft, value)
        else:
            self.bind_pattern(name, make, scope=scope, is_declared=self._has_declared_type(node))

    def _var_hoisting_scope(self) -> Scope:
        """Return the scope in which a `var` is declared. It ignores blocks, except for a class's static block."""
        for scope in self.scopes():
            is_in_class = scope.parent is not None and scope.parent.kind is ScopeKind.CLASS
            if scope.kind is not ScopeKind.BLOCK or is_in_class or self._is_module_level(scope):
                return scope
        return self.file_scope

    def mark_as_wrapped_function(self, variable: DefinitionDraft, value: Node) -> None:
        """Show the result of `memo(() => ...)` as a function. The resolver still uses the return type of `memo`."""
        variable.definition.kind = variable.declaration.kind = SymbolKind.FUNCTION
        variable.declaration.is_property = True
        self.enter(ScopeKind.BLOCK, value, variable)

    def _has_declared_type(self, variable: Node) -> bool:
        return bool(child(variable, "type") or self.read_doc_types(variable).variable_type)

    def _is_module_level(self, scope: Scope) -> bool:
        owner = self.draft_at(scope.owner)
        return owner.scope is scope and owner.definition.kind in (SymbolKind.FILE, SymbolKind.MODULE)

    def bind_pattern(
        self, pattern: Node, make: LazyExpr, start: int = -1, scope: Scope | None = None, is_declared: bool = True
    ) -> None:
        for name, value in self.destructure(pattern, make):
            self.claimed.add(name.id)
            (scope or self.scope).bind(text_of(name), self.lazy_value(value, is_declared=is_declared))

    def destructure(
        self, pattern: Node | None, make: LazyExpr, depth: int = 0, keys: list[tuple[Node, LazyExpr]] | None = None
    ) -> list[tuple[Node, LazyExpr]]:
        """Return each variable with its value. Add each key to `keys`, with the object that it is read from."""
        if pattern is None or depth > _MAX_PATTERN_DEPTH:
            return []
        if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            return [(pattern, make)]
        if pattern.type not in ("object_pattern", "array_pattern"):
            inner = child(pattern, "left") or child(pattern, "value") or child(pattern, 0)
            return self.destructure(inner, make, depth + 1, keys)
        variables = []
        for position, part in enumerate(subnodes(pattern)):
            key_node = child(part, "key") or child(part, "left") or part
            key = unquote(key_node) if pattern.type == "object_pattern" else position
            make_part = make if part.type == "rest_pattern" else partial(self._property_or_item_expr, make, key)
            if keys is not None and isinstance(key, str) and part.type != "rest_pattern":
                keys.append((key_node, make))
            variables += self.destructure(part, make_part, depth + 1, keys)
        return variables

    def _property_or_item_expr(self, make_container: LazyExpr, key: str | int) -> int:
        row = make_container()
        if isinstance(key, str):
            return self.table.member(row, key)
        return self.table.tuple_item(row, key, self.loop_element_expr(row))

    def on_loop(self, node: Node, _: Captures) -> None:
        def element() -> int:
            row = self.iterated_expr(self.lower(child(node, "right")))
            return row if children_of_type(node, "of") else UNKNOWN

        self.enter(ScopeKind.BLOCK, node)
        if (kind := child(node, "kind")) and (target := child(node, "left")):
            self.bind_pattern(target, element)
            if kind.type == "var" and not self._is_module_level(outer := self._var_hoisting_scope()):
                self.bind_pattern(target, element, scope=outer, is_declared=False)

    def on_catch(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        if caught := child(node, "parameter"):
            self.bind_pattern(caught, lambda: UNKNOWN)

    def on_instanceof(self, test: Node, _: Captures) -> None:
        self.narrow_type(test, child(test, "left"), partial(self.instance, child(test, "right")))

    def narrow_type(self, test: Node, subject: Node | None, make: LazyExpr, *, is_negated: bool = False) -> None:
        self.narrow_within(_spans_where_test_holds(test, negated=is_negated), subject, make)

    def narrow_within(self, spans: list[tuple[int, int]], subject: Node | None, make: LazyExpr) -> None:
        def narrowed() -> int:
            return self.table.first(make(), self.lower(subject))

        name = unquote(subject) if subject is not None and subject.type == "identifier" else ""
        scope = self.find_binding_scope(name)
        if subject is not None and scope is not None and scope.bindings[name][0].is_local:
            for start, end in spans:
                scope.bind(name, NameBinding(self.scope, start, narrowed, until=end))

    def on_jsx_element(self, tag: Node, _: Captures) -> None:
        if name := child(tag, "name"):
            self.claim(name)
            if name.type == "member_expression" or not _HTML_TAG_NAME.match(text_of(name)):
                self.use(EdgeKind.CALLS, name)

    # These handlers bind the names that a type declares for itself, which shadow the file's names.

    def on_type_signature(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        for name, _bounds in self.type_parameters(node):
            self.bind_name(name, lambda: UNKNOWN)
        # A parameter shadows only a value, so the type in `(ts: ts.Node) => void` is still the namespace's.
        refers_to_parameter = any(word in (node.text or b"") for word in (b"typeof ", b" is ", b"asserts "))
        for parameter in self.parameters(node):
            for name_node, make in self.destructure(parameter.name, lambda: UNKNOWN):
                self.claimed.add(name_node.id)
                if refers_to_parameter:
                    self.bind_local(name_node, make, start=name_node.parent.end_byte if name_node.parent else -1)

    def on_index_signature(self, node: Node, _: Captures) -> None:
        if name := child(node, "name"):
            self.claimed.add(name.id)
        elif key := child(node, 0, "name"):
            self.enter(ScopeKind.BLOCK, node)
            self.bind_name(text_of(key), lambda: UNKNOWN)

    def on_inferred_type(self, node: Node, _: Captures) -> None:
        conditional = node.parent
        while conditional is not None and conditional.type != "conditional_type":
            conditional = conditional.parent
        if conditional is not None:
            self.bind_name(unquote(child(node, 0)), lambda: UNKNOWN, scope=self.scopes_by_node.get(conditional.id))

    def on_tuple_label(self, node: Node, _: Captures) -> None:
        self.claim_all(self.name_node(node))


def wraps_a_function(value: Node) -> bool:
    while value.type == "call_expression" and _HIGHER_ORDER_CALLEE.fullmatch(unquote(child(value, "function"))):
        value = child(value, "arguments", -1) or value.children[0]
    return value.type in FUNCTION_NODE_TYPES


def _spans_where_test_holds(test: Node, *, negated: bool) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    parent = test.parent
    while parent is not None and parent.type in ("parenthesized_expression", "unary_expression", "binary_expression"):
        operator = unquote(child(parent, "operator"))
        if operator == "!" and not spans:
            negated = not negated
        elif operator == ("||" if negated else "&&"):
            spans.append((test.end_byte, parent.end_byte))
        elif operator:
            return spans
        test, parent = parent, parent.parent
    if parent is None or child(parent, "condition") != test:
        return spans
    if branch := child(parent, "alternative" if negated else "consequence"):
        spans.append(branch.byte_range)
    last = child(parent, "consequence")
    last = child(last, -1) if last is not None and last.type == "statement_block" else last
    if negated and last is not None and last.type in _JUMP_NODE_TYPES:
        spans.append((parent.end_byte, parent.parent.end_byte if parent.parent else END_OF_FILE))
    return spans
