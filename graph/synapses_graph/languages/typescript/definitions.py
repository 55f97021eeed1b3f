"""The classes, functions, objects and variables of TypeScript and JavaScript."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import Draft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import STATIC
from synapses_graph.languages.grammar import Captures, child, children_of_type, parts, text_of
from synapses_graph.languages.scopes import END_OF_FILE, Binding, Lazy, Scope, ScopeKind
from synapses_graph.languages.typescript.values import FUNCTIONS, TypeScriptValues, unquoted
from synapses_graph.model import CLASS_KINDS, EdgeKind, Kind

_WRAPPERS = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression"})
_WRAPPING_CALLEE = re.compile(rb"\w+|\w+\.(?:memo|forwardRef)")
_LEAVING = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_HTML_TAG = re.compile(r"[a-z]|.*[-:]")
_MAX_PATTERN_DEPTH = 8


def unwrapped(node: Node | None) -> Node | None:
    while node is not None and node.type in _WRAPPERS:
        node = child(node, 0)
    return node


class TypeScriptDefinitions(TypeScriptValues):
    labels: dict[int, tuple[Node, Node]]  # By a value's node id, the name and the statement that it is given in.
    by_name: dict[tuple[Scope, str], Draft]
    selves: dict[Scope, Draft]  # What `this.x = ...` adds to, in each method.
    overloads: list[tuple[Node, str, int]]  # The signatures just passed over, each with its doc and first line.

    def declare(self, draft: Draft, key: str = "") -> None:
        self.by_name[self.scope, draft.definition.name] = draft
        super().declare(draft, key)

    def scope_of(self, name: str) -> Scope | None:
        return next((s for s in self.scopes() if name in s.bindings and s.kind is not ScopeKind.CLASS), None)

    def defined(self, name: str) -> Draft | None:
        """Return the function, class or variable that the name means so far."""
        scope = self.scope_of(name)
        return self.by_name.get((scope, name)) if scope else None

    def define_symbol(self, kind: Kind, node: Node, name: Node, text: str = "") -> Draft:
        self.document(node)
        return super().define_symbol(kind, node, name, text)

    def on_scope(self, node: Node, captures: Captures) -> None:
        if node.id not in self.scopes_by_node:
            super().on_scope(node, captures)

    def on_class(self, node: Node, _: Captures) -> None:
        name, statement = self.labels.get(node.id) or (child(node, "name") or node.children[0], node)
        heritage = parts(next(iter(children_of_type(node, "class_heritage")), None))
        clauses = [*heritage, *children_of_type(node, "extends_type_clause")]
        bases = [
            base for clause in clauses for base in ([clause] if clause.type == "extends_clause" else parts(clause))
        ]
        if statement is not node:
            self.extents[node.id] = statement
        kind = Kind.INTERFACE if node.type == "interface_declaration" else Kind.CLASS
        draft = self.named_values[node.id] = self.define_symbol(kind, node, name, "default" * (not name.is_named))
        own_name = child(node, "name") if node.type == "class" else None
        if own_name is None or statement is not node:
            self.declare(draft)
        self.selves[self.enter(ScopeKind.BLOCK, node)] = draft
        if own_name is not None:  # Only the class itself sees the name of a class expression.
            self.claimed.add(own_name.id)
            self.by_name[self.scope, text_of(own_name)] = draft
            self.bind_name(text_of(own_name), lambda: self.table.symbol(draft.ordinal))
        self.bind_this(lambda: self.table.instance(self.table.symbol(draft.ordinal)))
        if heritage and heritage[0].type == "extends_clause":
            self.bind_name("super", partial(self.lower, heritage[0]))
        self.open_type(draft, node, bases)
        self.add_properties(draft, self.body(node) or node)

    def bind_this(self, make: Lazy) -> None:
        self.scope.bind("this", self.deferred(make))

    def on_enum(self, node: Node, _: Captures) -> None:
        self.define_type(Kind.ENUM, node, self.named(node))
        self.enter(ScopeKind.BLOCK, node)
        for member in parts(self.body(node)):  # The value of one member can name another.
            self.bind_local(child(member, "name") or member, lambda: UNKNOWN)

    def on_alias(self, node: Node, _: Captures) -> None:
        value = child(node, "value")
        self.define_alias(node, self.named(node), partial(self.lower, value))
        for shape in [value, *parts(value)] if value else ():
            self.labels[shape.id] = (self.named(node), node)

    def on_namespace(self, node: Node, _: Captures) -> None:
        if body := self.body(node):
            self.claim_all(self.named(node))
            draft = self.define_symbol(Kind.MODULE, node, self.named(node), unquoted(self.named(node)))
            self.declare(draft)
            self.enter(ScopeKind.BLOCK, body, draft)

    def on_object(self, node: Node, _: Captures) -> None:
        """One with functions in it needs a scope now. Any other is looked at only if it is used."""
        if any(
            p.type.startswith("method") or ((v := child(p, "value")) is not None and v.type in FUNCTIONS)
            for p in parts(node)
        ):
            draft = self.named_values[node.id] = self.define_hidden(Kind.CLASS, self._label_of(node))
            self.add_properties(draft, node)
            self.open_type(draft, node)

    def _label_of(self, node: Node) -> str:
        """Return `api.users` for the inner object of `const api = { users: { ... } }`."""
        keys: list[str] = []
        while (pair := node.parent) is not None and pair.type == "pair" and pair.parent is not None:
            keys.insert(0, unquoted(child(pair, "key")))
            if (node := pair.parent).id in self.named_values:  # Its scope supplies the rest.
                return ".".join(keys)
        return ".".join([unquoted(self.labels[node.id][0]), *keys] if node.id in self.labels else keys)

    def on_function(self, node: Node, _: Captures) -> None:
        if not self._is_overload(node):
            self.finish_function(self.define_function(node, self.named(node)), node)

    def on_method(self, node: Node, _: Captures) -> None:
        if self._is_overload(node) or self.scope.kind is not ScopeKind.CLASS:
            return
        name, holder = self.named(node), self.scope
        draft = self.define_symbol(Kind.METHOD, node, name, unquoted(name))
        draft.declaration.is_property = bool(children_of_type(node, "get", "set"))
        self._declare_method(
            draft, is_static=bool(children_of_type(node, "static")), is_setter=bool(children_of_type(node, "set"))
        )
        is_in_object = node.parent is not None and node.parent.type == "object"
        self.describe_function(draft, node, self.deferred(partial(self.expected, node)) if is_in_object else None)
        self.finish_function(draft, node, self.draft(holder.owner))
        for parameter in parts(child(node, "parameters")) if draft.definition.is_constructor else ():
            if children_of_type(parameter, "accessibility_modifier", "readonly", "override_modifier"):
                value = self.deferred(
                    self.typed_or(child(parameter, "type"), child(parameter, "value")), is_declared=True
                )
                self.draft(holder.owner).fields[unquoted(child(parameter, "pattern"))] = [value]

    def _declare_method(self, draft: Draft, *, is_static: bool, is_setter: bool) -> None:
        """A name means the getter and not the setter, and the instance's method unless it is asked of the class."""
        name, bound = draft.definition.name, self.scope.bindings
        if is_static and not is_setter:
            self.bind_name(STATIC + name, lambda: self.table.symbol(draft.ordinal))
        if name not in bound or not (is_static or is_setter):
            bound.pop(name, None)
            self.declare(draft)

    def _is_overload(self, node: Node) -> bool:
        """Of the signatures of one function, the last is the symbol, and it keeps the first one's doc."""
        following = None if self.body(node) else self.extents.get(node.id, node).next_named_sibling
        while following is not None and following.type in ("comment", "decorator"):
            following = following.next_named_sibling
        name = text_of(self.named(node))
        if unquoted(child(child(following, "declaration") or following, "name")) != name:
            return False
        self.claim_all(node)
        self.overloads.append((node, *self.preamble.doc(self.extents.get(node.id, node))))
        return True

    def finish_function(self, draft: Draft, node: Node, owner: Draft | None = None) -> None:
        """`owner` is what `this` means in it. In a plain function, that may be its own instances."""
        definition = draft.definition
        if self.overloads:
            definition.doc, definition.doc_line = definition.doc or self.overloads[0][1], self.overloads[0][2]
            if unquoted(child(node, "return_type", 0)) in ("", "any", "unknown"):
                results = [self._result_of(signature) for signature, _, _ in self.overloads]
                draft.values.insert(
                    0, self.deferred(lambda: self.table.either(map(self.row_of, results)), is_declared=True)
                )
            self.overloads = []
        if children_of_type(node, "async") and not child(node, "return_type"):
            draft.wrap = self.promise_of
        if node.type != "arrow_function":
            itself = self.selves[self.scope] = owner or draft
            self._bind_own_this(node, partial(self._this_of, itself, is_own=owner is None))

    def _this_of(self, owner: Draft, *, is_own: bool) -> int:
        row = self.table.symbol(owner.ordinal)
        if owner.definition.kind in CLASS_KINDS or owner.declaration.is_nominal:
            return self.table.instance(row)
        return UNKNOWN if is_own else row

    def _result_of(self, signature: Node) -> Binding:
        outer = self.scope
        self.detached_scope(ScopeKind.BLOCK)
        self.bind_type_parameters(self.type_parameters(signature))
        result, self.scope = self.deferred(partial(self.instance, child(signature, "return_type"))), outer
        return result

    def _bind_own_this(self, function: Node, usual: Lazy) -> None:
        first = child(function, "parameters", 0)
        is_declared = first is not None and unquoted(child(first, "pattern")) == "this"
        self.bind_this(partial(self.instance, child(first, "type")) if is_declared else usual)

    def on_lambda(self, node: Node, captures: Captures) -> None:
        if node.id in self.named_values:
            return
        super().on_lambda(node, captures)
        self.bind_type_parameters(self.type_parameters(node))
        if node.type != "arrow_function":
            self._bind_own_this(node, lambda: UNKNOWN)
            if name := child(node, "name"):
                self.bind_local(name, lambda: UNKNOWN)

    def define_value(self, function: Node, name: Node, statement: Node, owner: Draft | None = None) -> Draft:
        """Define a function that is written as a value, and gets its name from what it is given to."""
        self.extents[function.id] = statement
        kind = Kind.METHOD if self.scope.kind is ScopeKind.CLASS else Kind.FUNCTION
        draft = self.define_symbol(kind, function, name, unquoted(name) if name.is_named else "default")
        if name.start_byte < function.start_byte:
            draft.definition.signature = f"{draft.definition.name} = {draft.definition.signature}"
        self.named_values[function.id] = draft
        self.describe_function(draft, function, self.deferred(partial(self.expected, function)))
        self.finish_function(draft, function, owner)
        if own_name := child(function, "name"):
            self.claimed.add(own_name.id)
            self.bind_name(text_of(own_name), lambda: self.table.symbol(draft.ordinal), is_type=False)
        self.scope = self.scope.parent or self.scope
        return draft

    def on_field(self, node: Node, _: Captures) -> None:
        name, value = child(node, "key") or self.named(node), child(node, "value")
        if self.scope.kind is not ScopeKind.CLASS:
            return
        if value is not None and value.type in FUNCTIONS:
            self.declare(self.define_value(value, name, node, self.draft(self.scope.owner)))
        else:
            self._label(value, name, node)
            self._define_variable(node, name, value)

    def _label(self, value: Node | None, name: Node, statement: Node) -> None:
        if value := unwrapped(value):
            self.labels[value.id] = (name, statement)

    def _define_variable(self, node: Node, name: Node, value: Node | None) -> Draft:
        draft = self.define_field(node, name, self.variable_value(node, value), unquoted(name))
        draft.values[0].is_declared = self._is_typed(node) or (value is not None and value.type != "null")
        return draft

    def on_variable(self, node: Node, _: Captures) -> None:
        name, value = self.named(node), unwrapped(child(node, "value"))
        if value is not None and unquoted(child(value, "function")).endswith("useCallback"):
            value = child(value, "arguments", 0)
        is_named, make = name.type == "identifier", self.variable_value(node, child(node, "value"))
        self._label(value, name, node)
        is_var = node.parent is not None and node.parent.type == "variable_declaration"
        scope = self._scope_of_var() if is_var else self.scope
        if is_named and value is not None and value.type in FUNCTIONS:
            self.declare(self.define_value(value, name, node))
        elif is_named and value is not None and value.type == "class":
            self.claimed.add(name.id)
        elif is_named and self._is_top(scope) and scope is self.scope:
            draft = self._define_variable(node, name, child(node, "value"))
            if value is not None and wraps_a_function(value):
                self.stand_for_function(draft, value)
        else:
            self.bind_pattern(name, make, scope=scope, is_declared=self._is_typed(node))

    def _scope_of_var(self) -> Scope:
        """`var` ignores blocks, except for the static block of a class."""
        return next(
            scope
            for scope in self.scopes()
            if scope.kind is not ScopeKind.BLOCK
            or self._is_top(scope)
            or (scope.parent is not None and scope.parent.kind is ScopeKind.CLASS)
        )

    def stand_for_function(self, variable: Draft, value: Node) -> None:
        """To people, what `memo(() => ...)` returns is a function. To the resolver it is whatever `memo` says."""
        variable.definition.kind = variable.declaration.kind = Kind.FUNCTION
        variable.declaration.is_property = True
        self.enter(ScopeKind.BLOCK, value, variable)

    def _is_typed(self, variable: Node) -> bool:
        return bool(child(variable, "type") or self.document(variable).value)

    def _is_top(self, scope: Scope) -> bool:
        owner = self.draft(scope.owner)
        return owner.scope is scope and owner.definition.kind in (Kind.FILE, Kind.MODULE)

    def bind_pattern(
        self, pattern: Node, make: Lazy, start: int = -1, scope: Scope | None = None, is_declared: bool = True
    ) -> None:
        for name, value in self.destructured(pattern, make):
            self.claimed.add(name.id)
            (scope or self.scope).bind(text_of(name), self.deferred(value, is_declared=is_declared))

    def destructured(self, pattern: Node | None, make: Lazy, depth: int = 0) -> list[tuple[Node, Lazy]]:
        if pattern is None or depth > _MAX_PATTERN_DEPTH:
            return []
        if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            return [(pattern, make)]
        if pattern.type not in ("object_pattern", "array_pattern"):
            return self.destructured(
                child(pattern, "left") or child(pattern, "value") or child(pattern, 0), make, depth + 1
            )
        found = []
        for position, part in enumerate(parts(pattern)):
            key = (
                unquoted(child(part, "key") or child(part, "left") or part)
                if pattern.type == "object_pattern"
                else position
            )
            found += self.destructured(
                part, make if part.type == "rest_pattern" else partial(self._part, make, key), depth + 1
            )
        return found

    def _part(self, whole: Lazy, key: str | int) -> int:
        row = whole()
        return self.table.member(row, key) if isinstance(key, str) else self.item(row, key, self.element_of(row))

    def on_loop(self, node: Node, _: Captures) -> None:
        def element() -> int:
            row = self.element_of(self.lower(child(node, "right")))
            return row if children_of_type(node, "of") else UNKNOWN

        self.enter(ScopeKind.BLOCK, node)
        if (kind := child(node, "kind")) and (target := child(node, "left")):
            self.bind_pattern(target, element)
            if kind.type == "var" and not self._is_top(outer := self._scope_of_var()):
                self.bind_pattern(target, element, scope=outer, is_declared=False)

    def on_catch(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        if caught := child(node, "parameter"):
            self.bind_pattern(caught, lambda: UNKNOWN)

    def on_narrowing(self, test: Node, _: Captures) -> None:
        self.narrow(test, child(test, "left"), partial(self.instance, child(test, "right")))

    def narrow(self, test: Node, subject: Node | None, make: Lazy) -> None:
        name = unquoted(subject) if subject is not None and subject.type == "identifier" else ""
        scope = self.scope_of(name)
        if subject is not None and scope is not None and scope.bindings[name][0].is_local:

            def narrowed() -> int:
                return self.table.first(make(), self.lower(subject))

            for start, end in _places_where_true(test):
                scope.bind(name, Binding(self.scope, start, narrowed, until=end))

    def on_element(self, tag: Node, _: Captures) -> None:
        if name := child(tag, "name"):
            self.claim(name)
            if name.type == "member_expression" or not _HTML_TAG.match(text_of(name)):
                self.use(EdgeKind.CALLS, name)

    def on_ignored_all(self, node: Node, _: Captures) -> None:
        self.claim_all(node)

    # Names that a type declares for itself, which hide the file's.

    def on_signature(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        for name, _bounds in self.type_parameters(node):
            self.bind_name(name, lambda: UNKNOWN)
        # A parameter hides a value only, so `(ts: ts.Node) => void` still means the namespace.
        is_used = any(word in (node.text or b"") for word in (b"typeof ", b" is ", b"asserts "))
        for parameter in self.parameters(node):
            for declared, make in self.destructured(parameter.name, lambda: UNKNOWN):
                self.claimed.add(declared.id)
                if is_used:
                    self.bind_local(declared, make, start=declared.parent.end_byte if declared.parent else -1)

    def on_index_signature(self, node: Node, _: Captures) -> None:
        if name := child(node, "name"):
            self.claimed.add(name.id)
        elif key := child(node, 0, "name"):
            self.enter(ScopeKind.BLOCK, node)
            self.bind_name(text_of(key), lambda: UNKNOWN)

    def on_inferred_type(self, node: Node, _: Captures) -> None:
        around = node.parent
        while around is not None and around.type != "conditional_type":
            around = around.parent
        if around is not None:
            self.bind_name(unquoted(child(node, 0)), lambda: UNKNOWN, scope=self.scopes_by_node.get(around.id))

    def on_tuple_label(self, node: Node, _: Captures) -> None:
        self.claim_all(self.named(node))


def wraps_a_function(value: Node) -> bool:
    while value.type == "call_expression" and _WRAPPING_CALLEE.fullmatch(
        (child(value, "function") or value).text or b""
    ):
        value = child(value, "arguments", -1) or value.children[0]
    return value.type in FUNCTIONS


def _places_where_true(test: Node) -> list[tuple[int, int]]:
    places: list[tuple[int, int]] = []
    parent, negated = test.parent, False
    while parent is not None and parent.type in ("parenthesized_expression", "unary_expression", "binary_expression"):
        operator = unquoted(child(parent, "operator"))
        if operator == "!" and not places:
            negated = not negated
        elif operator == ("||" if negated else "&&"):
            places.append((test.end_byte, parent.end_byte))
        elif operator:
            return places
        test, parent = parent, parent.parent
    if parent is None or child(parent, "condition") != test:
        return places
    if branch := child(parent, "alternative" if negated else "consequence"):
        places.append(branch.byte_range)
    last = child(parent, "consequence")
    last = child(last, -1) if last is not None and last.type == "statement_block" else last
    if negated and last is not None and last.type in _LEAVING:
        places.append((parent.end_byte, parent.parent.end_byte if parent.parent else END_OF_FILE))
    return places
