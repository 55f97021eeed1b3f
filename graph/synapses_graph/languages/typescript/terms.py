"""Record the functions, assignments, exports and calls of TypeScript and JavaScript, to be read as terms."""

import re
from functools import cached_property, partial

from tree_sitter import Node

from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.scopes import Scope, ScopeKind
from synapses_graph.languages.term_builder import LazyTerm, WrittenParameter
from synapses_graph.languages.terms import EXPORT_PREFIX, CallFilter, TermOp
from synapses_graph.languages.typescript.call_signs import CallSigns
from synapses_graph.languages.typescript.definitions import strip_casts
from synapses_graph.languages.typescript.modules import TypeScriptExtractor
from synapses_graph.languages.typescript.term_values import JSX_NODE_TYPES, TypeScriptTermValues
from synapses_graph.languages.typescript.values import FUNCTION_NODE_TYPES, unquote

_ITERATING_METHODS = (b".forEach", b".map", b".flatMap")
_APPENDING_METHODS = (b".push", b".unshift")
_NOTABLE_METHODS = (*_ITERATING_METHODS, *_APPENDING_METHODS, b".then")
_MOUNTING_METHODS = (b".use", b".route")
_FACTORY_ENDINGS = (b"Router", b"Routes")
_NAME_NODE_TYPES = ("identifier", "shorthand_property_identifier_pattern")
_LOCATION = re.compile(rb"(?:(?:window|document|globalThis)\.)?location(?:\.href|\.pathname)?")
_IS_MISSING = re.compile(r"""\((?:!(\w+)|(?:typeof )?(\w+) ===? ["']?(?:undefined|null|void 0)["']?)\)""")
_ROUTE_CONTENTS = frozenset({"component", "loadComponent", "children", "loadChildren", "redirectTo"})
_MAX_PATTERN_DEPTH = 8


class TypeScriptTerms(TypeScriptTermValues):
    block_nodes = frozenset({"statement_block", "if_statement", "switch_case", "arrow_function"})
    opaque_nodes = FUNCTION_NODE_TYPES

    def __init__(self, adapter: TypeScriptExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._method_decorators: list[Node] = []  # They are matched before the method that they decorate.
        self._factory_calls: set[int] = set()
        self._has_route_objects = any(sign in self.source for sign in (b"@angular/router", b"loadChildren:"))
        self._declarations: dict[tuple[Scope | None, str], Node] = {}
        # The key is a callback's node id. The values are the call that it is passed to, and its first argument.
        self._callback_calls: dict[int, tuple[Node, LazyTerm]] = {}

    def visit_class(self, node: Node, _: Captures) -> None:
        self._method_decorators = []
        for holder in (self.adapter.extents.get(node.id), node):
            self._add_decorators(children_of_type(holder, "decorator"))

    def _add_decorators(self, decorators: list[Node]) -> None:
        for decorator in decorators:
            if (expression := child(decorator, 0)) is not None:
                self.add_decorator(expression, self.owner)

    def visit_attribute(self, decorator: Node, _: Captures) -> None:
        self._method_decorators.append(decorator)

    def visit_method(self, node: Node, _: Captures) -> None:
        decorators, self._method_decorators = self._method_decorators, []
        if (scope := self.adapter.scopes_by_node.get(node.id)) is None or child(node, "body") is None:
            return
        self._add_decorators(decorators)
        self.add_function(node)
        if self.adapter.draft_at(scope.owner).definition.is_constructor:
            class_ordinal, self.adapter.scope = self.adapter.scope.owner, scope
            for parameter in subnodes(child(node, "parameters")):
                name, calls = child(parameter, "pattern"), _injections(parameter)
                if name is not None and children_of_type(parameter, "accessibility_modifier", "readonly"):
                    self.assign_member(class_ordinal, text_of(name), calls.get("InjectQueue", name))
                if "Inject" in calls:
                    self.add_decorator(calls["Inject"], scope.owner)

    def visit_function(self, node: Node, _: Captures) -> None:
        if node.id in self.adapter.scopes_by_node and (name := child(node, "name")) is not None:
            if self.function is not None:  # It may capture the parameters of the function around it.
                self.assign(text_of(name), partial(self.read, node), None)
            self.add_function(node)

    def visit_lambda(self, node: Node, _: Captures) -> None:
        self.add_function(node)
        if (function := self.function) is None or function.node != node:
            return
        if (body := child(node, "body")) is not None and body.type != "statement_block":
            self._add_result(body, function.scope)
        if (passed := self._callback_calls.get(node.id)) is not None:
            call, argument = passed
            if not self.source.endswith(b".then", 0, (child(call, "function") or call).end_byte) or _imports(call):
                self.callbacks[call.id] = function
            self.adapter.scope = function.scope
            if (first := child(node, "parameter") or child(node, "parameters", 0, "pattern")) is not None:
                self.bind_pattern(first, argument)

    def visit_return(self, value: Node, _: Captures) -> None:
        if not self.is_for_absolute_url(value):
            self._add_result(value, self.adapter.scope)

    def _add_result(self, value: Node, scope: Scope) -> None:
        """Markup is large, and is worth keeping as a result only if it holds routes or is a route's page."""
        is_markup = self.source[value.start_byte] in b"(<" and (strip_casts(value) or value).type in JSX_NODE_TYPES
        is_page = self.function is not None and self.source.endswith(b"render={", 0, self.function.node.start_byte)
        if not is_markup or is_page or self.source.find(b"Route", *value.byte_range) >= 0:
            self.add_result(value, scope)

    def visit_call(self, call: Node, _: Captures) -> None:
        if (callee := call.child_by_field_name("function") or call.child_by_field_name("constructor")) is None:
            return
        if not self.source.endswith(_NOTABLE_METHODS, 0, callee.end_byte):
            if self.source.endswith(_MOUNTING_METHODS, 0, callee.end_byte):
                self._factory_calls.update(argument.id for argument in self.arguments(call)[1:])
            self.add_call(call, callee)
            return
        receiver, first = child(callee, "object"), child(call, "arguments", 0)
        if self.source.endswith(_APPENDING_METHODS, 0, callee.end_byte):
            self.add_call(call, callee)
            if receiver is not None and receiver.type == "identifier":
                self.assign(text_of(receiver), partial(self._appended, receiver, call), call)
        elif first is not None and first.type in FUNCTION_NODE_TYPES:
            is_loop = self.source.endswith(_ITERATING_METHODS, 0, callee.end_byte)
            argument = partial(self._element_of if is_loop else self.read, receiver)
            self._callback_calls[first.id] = (call, self.once(argument))

    def visit_object(self, node: Node, _: Captures) -> None:
        if self._has_route_objects and node.type == "object":
            keys = {unquote(child(part, "key") or part): part for part in subnodes(node)}
            if (path := keys.get("path") or keys.get("matcher")) and not _ROUTE_CONTENTS.isdisjoint(keys):
                self.route_objects.add(node.id)
                self.add_call(node, path)

    def is_worth_keeping(self, call: Node, name: Node) -> bool:
        """A factory of routers may make its routes from arguments that look like nothing special."""
        if call.id in self.route_objects:
            return True
        if call.id in self._factory_calls or self.source.endswith(_FACTORY_ENDINGS, 0, name.end_byte):
            return True
        if name.type == "subscript_expression" and self._signs.has_web_name(name):  # It is like `router[method](...)`.
            return True
        is_element = call.type in JSX_NODE_TYPES
        return (is_element or self._signs.may_be_wiring(call, name)) and super().is_worth_keeping(call, name)

    @cached_property
    def _signs(self) -> CallSigns:
        return CallSigns(self.source, self._filter, (name for _, name, *_ in self._calls))

    def _element_of(self, iterable: Node | None) -> int:
        return self.element(self.read(iterable))

    def _appended(self, target: Node, call: Node) -> int:
        return self.combine(TermOp.LIST, (self.spread(self.read(target)), *map(self.read, self.arguments(call))))

    def visit_jsx_element(self, tag: Node, _: Captures) -> None:
        element = tag.parent if tag.type == "jsx_opening_element" else tag
        if (name := child(tag, "name")) is not None and element is not None and element.type in JSX_NODE_TYPES:
            self.add_call(element, name)

    def visit_loop(self, node: Node, _: Captures) -> None:
        if (target := child(node, "left")) is not None and child(node, "kind") is not None:
            element = self.once(partial(self._element_of, child(node, "right")))
            self.adapter.scope = self.adapter.scopes_by_node[node.id]
            self.bind_pattern(target, element)

    def visit_variable(self, node: Node, _: Captures) -> None:
        target, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if target is None:
            return
        if target.type != "identifier":
            self.bind_pattern(target, partial(self.read, value), node)
            return
        name = text_of(target)
        self._declarations[self.adapter.find_binding_scope(name), name] = node
        if value is not None and not (self.function is None and value.type in FUNCTION_NODE_TYPES):
            self.assign(name, partial(self._declared_value, value, node), node, value)

    def _declared_value(self, value: Node, declaration: Node | None) -> int:
        if self.adapter.imported_module_expr(value):  # It is labelled with the variable's name, as an import is.
            return self.name(unquote(child(declaration, "name")), self.adapter.lower(value))
        return self.typed(self.read(value), child(declaration, "type"))

    def visit_field(self, node: Node, _: Captures) -> None:
        if node.type == "public_field_definition" and (value := child(node, "value")) is not None:
            if value.type in FUNCTION_NODE_TYPES:
                self._add_decorators(children_of_type(node, "decorator"))
            elif self.adapter.scope.kind is ScopeKind.CLASS:
                self.assign_member(self.adapter.scope.owner, unquote(child(node, "name")), value)

    def visit_enum(self, node: Node, _: Captures) -> None:
        for member in subnodes(child(node, "body")):
            if (value := child(member, "value")) is not None and "string" in value.type:
                self.assign_member(self.owner, unquote(child(member, "name")), value)

    def visit_export(self, node: Node, _: Captures) -> None:
        if child(node, "declaration") is not None:
            return
        if children_of_type(node, "default", "=") and (value := child(node, -1)):
            self.assign_member(0, "default" if child(node, "value") else "=", value)
        for specifier in subnodes(child(node, 0)) if child(node, "source") else ():
            if unquote(child(specifier, "name")) == "default":  # The other module may export a mere expression.
                self._export(unquote(child(specifier, "alias")) or "default", specifier)

    def _export(self, name: str, value: Node) -> None:
        if value.type not in FUNCTION_NODE_TYPES:
            self.assign_member(0, name if name == "default" else EXPORT_PREFIX + name, value)

    def visit_assignment(self, node: Node, _: Captures) -> None:
        target, value = child(node, "left"), child(node, "right")
        if target is None or value is None or (target.type == "identifier" and self.is_for_absolute_url(node)):
            return
        if _LOCATION.fullmatch(self.source, *target.byte_range) and self.adapter.find_binding_scope("location") is None:
            self.navigations.add(node.id)
            self.add_call(node, target)
        elif target.type == "identifier":
            name = text_of(target)
            declaration = self._declarations.get((self.adapter.find_binding_scope(name), name))
            if declaration is None and (guard := _check_for_missing(node, name)):
                self.assign(name, partial(self._or_default, partial(self.read, target), value), guard, value)
            else:
                self.assign(name, partial(self._declared_value, value, declaration), node, value)
        elif target.type == "member_expression":
            self._assign_property(unquote(child(target, "object")), unquote(child(target, "property")), value)
        else:
            self.bind_pattern(target, partial(self.read, value), node)

    def _assign_property(self, receiver: str, name: str, value: Node) -> None:
        scope = self.adapter.find_binding_scope(receiver)
        if (receiver, name) == ("module", "exports"):
            self.assign_member(0, "=", value)
            for pair in children_of_type(value, "pair"):
                self._export(unquote(child(pair, "key")), child(pair, "value") or pair)
        elif receiver in ("exports", "module.exports"):
            self._export(name, value)
        elif receiver == "this":
            if scope is not None and (owner := self.adapter.this_owners.get(scope)):
                self.assign_member(owner.ordinal, name, value)
        elif (literal := child(self._declarations.get((scope, receiver)), "value")) and literal.type == "object":
            self.added_fields.setdefault(literal.id, []).append((name, self.adapter.scope, value))

    def visit_assignment_augmented(self, target: Node, _: Captures) -> None:
        if (statement := target.parent) is not None:
            operator, operands = unquote(child(statement, "operator")), (target, child(statement, "right"))
            op = {"+=": TermOp.ADD, "||=": TermOp.DEFAULT, "??=": TermOp.DEFAULT}.get(operator)
            make = partial(self.combine, op, map(self.read, operands)) if op else partial(self.unknown, target)
            self.assign(text_of(target), make, statement)

    def bind_pattern(self, pattern: Node, make: LazyTerm, statement: Node | None = None, depth: int = 0) -> None:
        if pattern.type in _NAME_NODE_TYPES:
            self.assign(text_of(pattern), make, statement)
        elif depth > _MAX_PATTERN_DEPTH:
            return
        elif pattern.type.endswith("assignment_pattern") and (left := child(pattern, "left")) is not None:
            self.bind_pattern(left, partial(self._or_default, make, child(pattern, "right")), statement, depth + 1)
        elif pattern.type == "object_pattern":
            for part in subnodes(pattern):
                key = unquote(child(part, "key") or child(part, "left") or part)
                is_rest = part.type == "rest_pattern"
                inner = child(part, 0 if is_rest else "value") or part
                self.bind_pattern(inner, make if is_rest else partial(self._field_of, make, key), statement, depth + 1)
        elif pattern.type == "array_pattern":
            position = 0
            for part in pattern.children:
                position += part.type == ","
                self.bind_pattern(part, partial(self._item_of, make, position), statement, depth + 1)

    def _or_default(self, make: LazyTerm, default: Node | None) -> int:
        return self.combine(TermOp.DEFAULT, (make(), self.read(default)))

    def _field_of(self, make: LazyTerm, name: str) -> int:
        return self.member(make(), name)

    def _item_of(self, make: LazyTerm, position: int) -> int:
        return self.item(make(), position)

    def parameters(self, function: Node) -> list[WrittenParameter]:
        if (single := child(function, "parameter")) is not None:
            return [WrittenParameter(text_of(single))]
        parameters: list[WrittenParameter] = []
        for node in subnodes(child(function, "parameters")):
            pattern, declared = child(node, "pattern"), child(node, "type")
            if pattern is None or pattern.type == "this":
                continue
            parameter = WrittenParameter("", default=child(node, "value"), is_rest=pattern.type == "rest_pattern")
            if pattern.type == "identifier" or parameter.is_rest:
                parameter.name = text_of(pattern).lstrip(". ")
            elif parameters or function.id not in self._callback_calls:
                parameter.pattern = pattern
            if declared is not None:
                parameter.declared = partial(self._declared_parameter, parameter.name, declared)
                parameter.type_text = declared.text or b""
            parameter.annotations = [a for d in node.children_by_field_name("decorator") if (a := child(d, 0))]
            parameters.append(parameter)
        return parameters

    def _declared_parameter(self, name: str, declared: Node) -> int:
        return self.name(name, self.adapter.instance(declared))


def _check_for_missing(assignment: Node, name: str) -> Node | None:
    """Return the statement `if (!options) options = {...}`, which means `options ||= {...}`."""
    branch = assignment.parent
    if branch is not None and branch.parent is not None and branch.parent.type == "statement_block":
        branch = branch.parent
    statement = branch.parent if branch is not None else None
    if statement is None or statement.type != "if_statement" or child(statement, "alternative"):
        return None
    found = _IS_MISSING.fullmatch(unquote(child(statement, "condition")))
    return statement if found and name in found.groups() else None


def _injections(parameter: Node) -> dict[str, Node]:
    """Return the calls that decorate a parameter, by their callee. NestJS's say what the parameter is given."""
    calls = filter(None, (child(decorator, 0) for decorator in parameter.children_by_field_name("decorator")))
    return {unquote(child(call, "function")): call for call in calls}


def _imports(call: Node) -> bool:
    return unquote(child(call, "function", "object", "function")) == "import"
