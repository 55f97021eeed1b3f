"""Read Kotlin's values as terms.

A routing DSL passes its router as the implicit receiver of a lambda or of an extension function. Here that is a
parameter like any other, and each call without a receiver passes the nearest one on as a keyword argument.
"""

import re
from collections import defaultdict
from functools import partial, reduce

from tree_sitter import Node

from synapses_graph.languages import term_reader
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import SPREAD_ARGUMENT, TRAILING_ARGUMENT, Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.java.terms import ENTITY_ANNOTATION, PLAIN_ANNOTATION, may_be_url
from synapses_graph.languages.kotlin.annotations import class_in_literal, read_annotation
from synapses_graph.languages.kotlin.calls import Call, is_callable_reference
from synapses_graph.languages.kotlin.types import extended_type, first_child, name_of, node_after
from synapses_graph.languages.kotlin.written_names import KotlinWrittenNames
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.languages.term_builder import FunctionDraft, LazyTerm, WrittenParameter
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import IMPLICIT_RECEIVER, TYPE_ARGUMENT, CallFilter, TermOp

_STRING_PART = re.compile(r"\\(.)|\$([^\W\d]\w*)|([^\\$]+|.)", re.DOTALL)
_is_plain_annotation = re.compile(r"@(?:Composable|Jvm\w+|Suppress|OptIn|Serializable|SerialName|Throws)$").match
_LIST_FUNCTIONS = ("listOf", "arrayOf", "setOf", "mutableListOf")
_is_constant = re.compile(rb"[^=]*=\s*(?:\"|[\w.]+\s*\+|(?:list|array|set)Of\(\s*(?:\"|HttpM)|[\w.]*[A-Z_]{3}\b)").match
_may_have_router = re.compile(rb"\b(?:io\.ktor|org\.springframework\.web)\.").search
_is_client = re.compile(rb"(?i)client\.$").search
_keeps_receiver = re.compile(rb"run\w*|with|repeat|build[A-Z]\w*|lazy|launch").fullmatch
_SCOPE_FUNCTIONS = (b"apply", b"run", b"with")


class KotlinTerms(TermReader[KotlinWrittenNames]):
    block_nodes = frozenset({"block", "lambda_literal", "when_entry"})
    opaque_nodes = frozenset({"lambda_literal", "anonymous_function"})
    result_pattern = re.compile(rb'(?:"[\w:-]+"|\b[\w.]*[A-Z_]{4})$')  # A view's name may be one word, or a constant.

    def __init__(self, adapter: KotlinWrittenNames, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._packages: dict[str, list[list[Node]]] = defaultdict(list)  # The key is the imported name, or `*`.
        self._has_routers = bool(_may_have_router(self.source))  # Other code has a `Route` or a `header { }` too.
        self._has_entity = bool(ENTITY_ANNOTATION.search(self.source))  # Only then do properties' annotations matter.
        self._with_router: set[int] = set()  # These are the ids of the functions whose receiver is a router.
        self._router_parameters: dict[int, set[bytes | None]] = {}  # These are their names, by the function's id.
        self._receiver_of_call: dict[int, LazyTerm] = {}
        self._calls_on_routers: set[int] = set()
        self._router_of_this: dict[int, LazyTerm] = {}

    def visit_import(self, node: Node, _: Captures) -> None:
        names = subnodes(next(iter(subnodes(node)), None))
        if first_child(node, "*"):
            self._packages["*"].append(names)
        elif names and self._has_routers:
            self._packages[name_of(names[-1])].append(names[:-1])

    def visit_class(self, node: Node, _: Captures) -> None:
        self._add_annotations(node)

    def visit_class_parameter(self, node: Node, _: Captures) -> None:
        if self._has_entity and first_child(node, "val", "var"):
            self._add_annotations(node)

    def _add_annotations(self, definition: Node) -> None:
        """A model needs to know that a class has no instances, so `abstract` is recorded as an annotation is."""
        for written, node in self.adapter.modifiers(definition).items():
            is_plain = PLAIN_ANNOTATION.match(written.encode()) or _is_plain_annotation(written)
            is_wanted = node.type == "annotation" and not is_plain
            if is_wanted or (written == "abstract" and definition.type == "class_declaration"):
                self.add_decorator(node, self.owner)

    def visit_function(self, node: Node, _: Captures) -> None:
        self._add_annotations(node)
        self.add_function(node)
        if self._is_router_type(extended_type(node)):
            self._with_router.add(node.id)
        for declared in subnodes(first_child(node, "function_value_parameters")) if self._has_routers else ():
            if declared.type == "parameter" and self._is_router_type(first_child(declared, "user_type")):
                self._router_parameters.setdefault(node.id, set()).update(n.text for n in subnodes(declared)[:1])
        if first_child(body := self.adapter.body(node), "="):
            self.add_result(child(body, -1), self.adapter.scopes_by_node.get(node.id))

    def visit_lambda(self, node: Node, _: Captures) -> None:
        self.add_function(node)
        call = self.adapter.call_taking(node) if self._has_routers else None
        if call and (self._opens_router(call) or self._may_wrap_routes(call)):
            self._with_router.add(node.id)

    def _may_wrap_routes(self, call: Call) -> bool:
        """In a router, a function of the project may put a prefix around its lambda, as in `versioned { get(...) }`."""
        is_bare = call.receiver is None and call.name is not None and not _keeps_receiver(call.name.text or b"")
        return is_bare and self._function_with_router() is not None

    def _is_router_type(self, name: Node | None) -> bool:
        text = (name.text or b"").rpartition(b".")[2] if name and self._has_routers else b""
        return text[:1].isupper() and bool(self._filter.router_makers.fullmatch(text))

    def _opens_router(self, call: Call) -> bool:
        """Besides `route("/a") { }`, there are `install(Routing) { }` and `route.apply { }`."""
        name = (call.name.text if call.name else None) or b""
        if name == b"install" and call.arguments:
            return self._is_router_type(call.arguments[0][1])
        if name in _SCOPE_FUNCTIONS:
            return self._named_router(call) is not None
        return bool(self._filter.router_makers.fullmatch(name))

    def _named_router(self, call: Call) -> Node | None:
        """Return the receiver of `route.get("/a") { }`, if it is a parameter that holds a router, or makes one."""
        is_with = call.name is not None and call.name.text == b"with" and call.arguments
        receiver, function = call.arguments[0][1] if is_with else call.receiver, self.function
        if (
            receiver is not None
            and receiver.type == "call_expression"
            and call.name
            and call.name.text in _SCOPE_FUNCTIONS
        ):
            made_by = self.adapter.read_call(receiver).name
            return receiver if made_by and self._filter.router_makers.fullmatch(made_by.text or b"") else None
        while receiver is not None and function is not None:
            if receiver.text in self._router_parameters.get(function.node.id, ()):
                return receiver
            function = function.parent
        return None

    def visit_term(self, statement: Node, _: Captures) -> None:
        if self.function is not None and self.function.node.type == "function_declaration":
            self.add_result(child(statement, -1))

    def visit_property(self, node: Node, _: Captures) -> None:
        if self._has_entity and self.adapter.scope.kind is ScopeKind.CLASS:
            self._add_annotations(node)
        name, value = first_child(first_child(node, "variable_declaration"), "identifier"), node_after(node, "=")
        if name and value and (_is_constant(self.source, *node.byte_range) or may_be_url(node.text or b"")):
            self.assign(name_of(name), partial(self.read, value), node, value)

    def visit_assignment(self, node: Node, _: Captures) -> None:
        target, value = child(node, "left"), child(node, "right")
        if self.keeps_types and target is not None and target.type == "index_expression":
            self.add_call(node, target)
        elif target is not None and target.type == "identifier" and self.function is not None:
            is_plain = text_of(child(node, "operator") or node) == "="
            added = partial(self.combine, TermOp.ADD, map(self.read, (target, value)))
            self.assign(name_of(target), partial(self.read, value) if is_plain else added, node)

    def visit_loop(self, node: Node, _: Captures) -> None:
        name = first_child(first_child(node, "variable_declaration"), "identifier")
        if name and (scope := self.adapter.scopes_by_node.get(node.id)):
            items = partial(self.term_in, self.adapter.scope, node_after(node, "in"))
            self.adapter.scope = scope
            self.assign(name_of(name), lambda: self.element(items()), None)

    def visit_call(self, node: Node, _: Captures) -> None:
        call = self.adapter.read_call(node)
        if call.node != node or call.name is None or node.type != "call_expression":
            return
        if self._has_routers:
            self._pass_router(call)
        self.add_call(node, call.name)

    def _pass_router(self, call: Call) -> None:
        if named := self._named_router(call):
            self._receiver_of_call[call.node.id] = partial(self.read, named)
            self._calls_on_routers.add(call.node.id)
        elif function := self._function_with_router():
            router = partial(self._receiver_of, function)
            self._router_of_this |= {value.id: router for _, value in call.arguments if value.text == b"this"}
            if call.receiver is None or call.receiver.type == "this_expression" or self._opens_router(call):
                self._receiver_of_call[call.node.id] = router

    def _receiver_of(self, function: FunctionDraft) -> int:
        return self.table.add(TermOp.PARAMETER, IMPLICIT_RECEIVER, self._number_of(function))

    def _function_with_router(self) -> FunctionDraft | None:
        """Any other lambda, such as that of `forEach`, keeps the receiver around it. A handler has another owner."""
        function = self.function
        while function is not None and function.node.id not in self._with_router:
            function = function.parent if function.parent and function.parent.owner == function.owner else None
        return function

    def arguments(self, call: Node) -> list[Node]:
        return [argument for _, argument in self.adapter.read_call(call).arguments]

    def is_worth_keeping(self, call: Node, name: Node) -> bool:
        if call.type == "assignment":
            return True
        plain = [argument for argument in self.arguments(call) if argument.type not in self.opaque_nodes]
        has_url = any(may_be_url(self.source, *argument.byte_range) for argument in plain)
        is_known = name.text in self._filter.names and (has_url or name.text not in (b"get", b"put", b"add", b"filter"))
        if is_known or has_url or call.id in self._receiver_of_call:
            return True
        is_sent = _is_client(self.source, max(call.start_byte, name.start_byte - 8), name.start_byte)
        return (bool(is_sent) and name.text in self._filter.names) or any(a.id in self._router_of_this for a in plain)

    def parameters(self, function: Node) -> list[WrittenParameter]:
        """The receiver comes last, so that the others keep their positions."""
        parameters = []
        for declared in self.adapter.parameters(function):
            if declared.name is not None:
                parameter = WrittenParameter(name_of(declared.name), is_rest=declared.is_variadic)
                if declared.typed_value is not None:
                    parameter.declared = partial(self._typed, parameter.name, declared.typed_value)
                parameters.append(parameter)
        return parameters + [WrittenParameter(IMPLICIT_RECEIVER)] * (function.id in self._with_router)

    def _typed(self, label: str, make: LazyTerm) -> int:
        return self.name(label, make())

    def read_identifier(self, node: Node) -> int:
        return self.null() if node.text in (b"null", b"false") else self.variable(node)

    def read_this_expression(self, node: Node) -> int:
        router = self._router_of_this.get(node.id)
        return router() if router else self.name("", self.adapter.lower(node), TermOp.SELF)

    def read_navigation_expression(self, node: Node) -> int:
        name = name_of(child(node, -1) or node)
        if is_callable_reference(node):
            return self.name(name, self.adapter.referenced_callable(node))
        if named := class_in_literal(node):
            return self.name(text_of(named), self.adapter.type_expr(named))
        return self.member(self.read(child(node, 0)), name)

    def read_callable_reference(self, node: Node) -> int:
        return self.name(name_of(child(node, -1) or node), self.adapter.referenced_callable(node))

    def read_call_expression(self, node: Node) -> int:
        call = self.adapter.read_call(node)
        if call.name is None:
            return self.unknown(node)
        arguments = [self._argument(label, value) for label, value in call.arguments]
        if call.receiver is None and name_of(call.name) in _LIST_FUNCTIONS:
            return self.combine(TermOp.LIST, arguments)
        if (router := self._receiver_of_call.get(node.id)) is not None:
            arguments.append(self.keyword(IMPLICIT_RECEIVER, router()))
        for written in call.type_arguments[:1]:
            arguments.append(self.keyword(TYPE_ARGUMENT, self.name("", self.adapter.type_expr(written))))
        if self._runs_block(call):  # `build()` is `apply(build)`.
            return self.call(self.name("apply", UNKNOWN), [self.variable(call.name), *arguments])
        return self.call(self._callee(call, name_of(call.name)), arguments)

    def read_assignment(self, node: Node) -> int:
        """`model["order"] = order` is what `model.put("order", order)` is in Java."""
        subject, *keys = subnodes(child(node, "left")) or [node]
        return self.call(self.member(self.read(subject), "put()"), map(self.read, (*keys, child(node, "right"))))

    def _argument(self, label: str, value: Node) -> int:
        if label == SPREAD_ARGUMENT:
            return self.spread(self.read(child(value, -1)))
        return self.read(value) if label in ("", TRAILING_ARGUMENT) else self.keyword(label, self.read(value))

    def _runs_block(self, call: Call) -> bool:
        is_bare = call.receiver is None and not call.arguments and call.node.id in self._receiver_of_call
        return is_bare and self.adapter.local(name_of(call.name or call.node), call.node.start_byte) is not None

    def _callee(self, call: Call, name: str) -> int:
        """The imports are searched too, because a variable hides no function, as in `method(method) { }`."""
        is_on_router = call.node.id in self._calls_on_routers
        if call.receiver is not None and call.receiver.type != "this_expression" and not is_on_router:
            return self.member(self.read(call.receiver), f"{name}()")
        return self.name(name, self.adapter.chosen_callee(call), containers=self._packages_of(name))

    def _packages_of(self, name: str) -> list[int]:
        return [self.name("", self._package(names)) for key in (name, "*") for names in self._packages.get(key, ())]

    def _package(self, names: list[Node]) -> int:
        table = self.adapter.table
        return reduce(table.member, map(name_of, names), table.add(Op.PACKAGE, ""))

    def read_annotation(self, node: Node) -> int:
        if (annotation := read_annotation(node)) is None:
            return UNKNOWN
        values = {key: [*map(self.read, items)] for key, items in annotation.elements.items()}
        lists = {key: rows[0] if len(rows) == 1 else self.combine(TermOp.LIST, rows) for key, rows in values.items()}
        packages = self._packages_of(annotation.name)
        callee = self.name(annotation.name, self.adapter.type_expr(annotation.type), containers=packages)
        return self.call(callee, [self.keyword(*element) for element in lists.items()])

    def read_string_literal(self, node: Node) -> int:
        """The grammar leaves `$name` in a one-line string as text."""
        pieces, text = list[int](), b""
        for part in (*subnodes(node), None):
            if part is not None and part.type != "interpolation":
                text += part.text or b""
                continue
            for escaped, name, plain in _STRING_PART.findall(text.decode(errors="replace")):
                expression = partial(self.adapter.named_value, name, node.start_byte)
                pieces.append(self.variable_named(name, node, expression) if name else self.text(escaped or plain))
            pieces, text = pieces + ([self.read(child(part, 0))] if part else []), b""
        return self.interpolation(pieces)

    def read_binary_expression(self, node: Node) -> int:
        operator, operands = text_of(child(node, "operator") or node), map(self.read, subnodes(node))
        if operator == "+" and b'"' not in (node.text or b"") and (child(node, -1) or node).type == "number_literal":
            return self.unknown(node)
        op = {"+": TermOp.ADD, "?:": TermOp.DEFAULT}.get(operator)
        return self.combine(op, operands) if op else self.unknown(node)

    def read_infix_expression(self, node: Node) -> int:
        """Spring joins predicates, as in `"/api" and accept(JSON)`."""
        parts = subnodes(node)
        if len(parts) != 3 or parts[1].text not in (b"and", b"or") or not self._has_routers:
            return self.unknown(node)
        operands = map(self.read, parts[::2])
        return self.combine(TermOp.LIST, operands) if parts[1].text == b"and" else self.either(operands)

    def read_if_expression(self, node: Node) -> int:
        return self.either(map(self._last_value, subnodes(node)[1:]))

    def read_when_expression(self, node: Node) -> int:
        return self.either(self._last_value(child(entry, -1)) for entry in children_of_type(node, "when_entry"))

    def _last_value(self, branch: Node | None) -> int:
        if branch is None or branch.type != "block":
            return self.read(branch)
        return self.term_in(self.adapter.scopes_by_node.get(branch.id, self.adapter.scope), child(branch, -1))

    read_number_literal = TermReader.literal
    read_lambda_literal = read_anonymous_function = TermReader.function_term
    read_collection_literal = term_reader.children_as(TermOp.LIST)
    read_parenthesized_expression = read_as_expression = term_reader.same_as_child(0)
