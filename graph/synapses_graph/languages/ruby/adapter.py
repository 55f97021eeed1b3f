"""Record the uses in a Ruby file: calls, operators, constants and `require`."""

from functools import partial

from msgspec.structs import replace
from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.extractor import one_line
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, text_of
from synapses_graph.languages.ruby.class_factories import CLASS_EVALUATORS, MIXIN_KINDS, factory_name
from synapses_graph.languages.ruby.doubles import TEST_DOUBLE_CALLS
from synapses_graph.languages.ruby.names import Context
from synapses_graph.languages.ruby.new_syntax import rewritten
from synapses_graph.languages.ruby.syntax import CONSTANT_NODES, Call, literal_name, read_call
from synapses_graph.languages.ruby.values import LOGICAL_OPERATORS, SENDERS
from synapses_graph.languages.ruby.written_names import RubyWrittenNames
from synapses_graph.languages.scopes import LazyExpr
from synapses_graph.model import EdgeKind, SymbolKind

_LOADERS = frozenset({"require", "require_relative", "require_dependency", "load", "autoload"})
_INSTANCE_METHOD_NAMERS = frozenset({"instance_method", "public_instance_method", "method_defined?"})
_METHOD_NAMERS = _INSTANCE_METHOD_NAMERS | {"method", "public_method", "respond_to?", "enum_for", "to_enum"}
_INSTANCE_EVALUATORS = frozenset({"instance_eval", "instance_exec"})
# In a class's body, these run their blocks on an instance, and the next ones run them on the class.
_INSTANCE_BLOCK_CALLS = frozenset({"before", "after", "around", "setup", "teardown", "background"})
_CLASS_BLOCK_CALLS = frozenset({"scope", "default_scope", "with_options", "silence_warnings", "loop", "tap"})
_UNARY_METHODS = {"-": "-@", "+": "+@", "~": "~"}


class RubyExtractor(RubyWrittenNames):
    def without_new_syntax(self, source: bytes) -> bytes:
        return rewritten(source)

    def on_identifier(self, node: Node, _: Captures) -> None:
        if node.id in self.claimed or self.is_local(name := text_of(node), node.start_byte):
            return
        if name == "module_function":
            self.module_function_scopes.add(self.scope)
        elif name in ("private", "public", "protected"):
            self.module_function_scopes.discard(self.scope)
        else:
            self.use(EdgeKind.CALLS, node, lambda: self.table.member(self.this(), name))

    def on_constant(self, node: Node, _: Captures) -> None:
        is_use = node.id not in self.claimed
        if node.type == "scope_resolution":
            self.claimed.add(self.name_node(node).id)
            if is_use and (scope := child(node, "scope")) and scope.type in CONSTANT_NODES:
                self.claim_all(scope)
        if is_use:
            self.use(EdgeKind.REFERENCES, node)

    def on_super(self, node: Node, _: Captures) -> None:
        if node.id not in self.claimed:
            self.use(EdgeKind.CALLS, node, self.overridden_method)

    def on_call(self, node: Node, _: Captures) -> None:
        if node.id in self.claimed:  # It is the target of an assignment.
            return
        call, context = read_call(node), self.context
        self.claimed.add(call.name_node.id)
        sent = call.first if call.name in SENDERS and literal_name(call.first) else None
        self.use(EdgeKind.CALLS, sent or call.name_node, partial(self.method_of, call))
        if call.receiver is None or call.receiver.type == "self":
            self._read_call_on_self(call, context)
        else:
            self._read_call_on_other(call)
        if call.arguments:
            self._read_arguments(call)
        if call.name in TEST_DOUBLE_CALLS and self.drafts[0].definition.is_test:
            self.read_test_double(call)
        if call.block is not None and call.block.id not in self.scopes_by_node:
            self._open_any_block(call)
        self.read_rails_call(call)

    def _read_call_on_self(self, call: Call, context: Context) -> None:
        if call.name in _LOADERS and call.arguments:
            self._require(call)
        elif call.name in ("raise", "fail") and call.first is not None:
            raised = child(call.first, "receiver") or call.first
            if raised.type in CONSTANT_NODES:
                self.owner.definition.raises.append((raised.start_point[0] + 1, one_line(text_of(raised), 80)))
                if raised is call.first:
                    self.use(EdgeKind.CALLS, raised, lambda: self.table.member(self.lower(raised), "new"))
        elif context.method is None and context.self_value is None:
            self._read_macro(call, context)

    def _read_macro(self, call: Call, context: Context) -> None:
        is_in_body = context.self_is_class or (context.self_is_guess and not context.is_example_group)
        macro = getattr(self, f"macro_{call.name.rstrip('!')}", None)
        if macro is not None and (is_in_body or (call.name == "include" and self.scope is self.file_scope)):
            macro(call)
        elif context.self_is_class:
            self.read_unknown_macro(call)
        if call.first is not None and call.first.type in ("method", "singleton_method"):
            self.extents[call.first.id] = call.node

    def _read_call_on_other(self, call: Call) -> None:
        if call.name in MIXIN_KINDS or call.name in SENDERS:
            is_on_variable = call.receiver is not None and call.receiver.type == "identifier"
            is_on_configuration = is_on_variable and self.context.owner is None and b"RSpec.configure" in self.source
            if is_on_configuration and call.name in MIXIN_KINDS:
                self.configure_examples(call)
            else:
                self.mix_in_from_outside(call)
        elif call.name in ("new", "define"):
            if call.node.id not in self.call_values and (factory := factory_name(call)):
                kind = SymbolKind.MODULE if factory == "Module" else SymbolKind.CLASS
                self.build_class(self.hidden_opening(kind, ""), call)
        elif self.is_includer(call.receiver) and (macro := getattr(self, f"macro_{call.name}", None)):
            self.read_in_includer(partial(macro, call))
        elif call.name in ("call", "yield") and self.is_own_block(call.receiver):
            self.note_yield(call.arguments)
            self.call_values[call.node.id] = self.lazy_value(self.lower_yield)

    def _read_arguments(self, call: Call) -> None:
        self.note_arguments(call)
        if (passed := call.block_argument) is not None:
            if name := literal_name(child(passed, 0)):
                self.use(EdgeKind.CALLS, passed, partial(self.method_passed_as_block, call, name))
            elif self.is_own_block(child(passed, 0)):
                self.note_block_type(partial(self.expected_block_of, call))
        if call.name in _METHOD_NAMERS and call.first is not None and (name := literal_name(call.first)):
            self.use(EdgeKind.REFERENCES, call.first, partial(self._named_method, call, name))

    def _named_method(self, call: Call, name: str) -> int:
        receiver = self.table.value_of(self.receiver_value(call))
        owner = self.table.instance(receiver) if call.name in _INSTANCE_METHOD_NAMERS else receiver
        return self.table.member(owner, name)

    def _open_any_block(self, call: Call) -> None:
        if call.name in CLASS_EVALUATORS:
            self.evaluate_in_class(call)
        else:
            self.read_test_call(call)
        if call.block is None or call.block.id in self.scopes_by_node:
            return
        context = self.context
        if call.name in _INSTANCE_EVALUATORS and call.receiver is not None:
            receiver = self.lazy_value(lambda: self.table.value_of(self.lower(call.receiver)))
            context = replace(context, self_value=receiver)
        elif call.name == "define_method" and context.self_is_class:
            context = replace(context, self_is_class=False)
        elif call.receiver is None and context.is_class_body and call.name not in _CLASS_BLOCK_CALLS:
            context = self.instance_context(is_guess=call.name not in _INSTANCE_BLOCK_CALLS)
        self.open_block(call, context)

    def on_lambda(self, node: Node, _: Captures) -> None:
        """A lambda that a class passes to a macro, as in `if: -> { paid? }`, may run on an instance."""
        context = self.context
        if node.id not in self.scopes_by_node:
            is_passed = context.is_class_body and self.owner is context.owner
            self.open_lambda(node, replace(context, self_is_guess=True) if is_passed else context)

    def _require(self, call: Call) -> None:
        path = call.arguments[-1]
        if path.type == "string" and (name := literal_name(path)):
            module = self.import_module(call.node, f"./{name}" if call.name == "require_relative" else name)
            self.drafts[0].wildcards.append(self.lazy_value(lambda: module))

    def on_operator(self, node: Node, _: Captures) -> None:
        if node.id in self.claimed:
            return
        kind, operator = node.type, child(node, "operator")
        if kind == "element_reference":
            self._use_operator(child(node, "object"), "[]", node.child(1))
            self.read_rails_element(node)
        elif operator is not None and (name := operator.type) not in LOGICAL_OPERATORS:
            if kind == "binary":
                self._use_operator(child(node, "left"), "!= ==" if name == "!=" else name, operator)
                if name == "<<":
                    self._collect(child(node, "left"), child(node, "right"))
            elif name in _UNARY_METHODS:
                self._use_operator(child(node, "operand"), _UNARY_METHODS[name], operator)

    def _collect(self, collection: Node | None, item: Node | None) -> None:
        """What is appended to an instance variable is one of its elements, if it is a list."""
        if collection is not None and collection.type == "instance_variable":
            self.add_elements(text_of(collection), "Array", lambda: [self.lower(item)])

    def _use_operator(self, operand: Node | None, names: str, place: Node | None) -> None:
        def method() -> int:
            row = self.lower(operand)
            if operand is not None and operand.type in ("self", *CONSTANT_NODES):
                return self.table.member(self.table.value_of(row), names.rpartition(" ")[2])
            return self.table.add(Op.OPERATOR, names, 0, (row,)) if self._may_be_project_object(row) else UNKNOWN

        if place is not None:
            self.use(EdgeKind.CALLS, place, method)

    def assign_other(self, target: Node, make: LazyExpr, statement: Node) -> None:
        is_read_too, kind = statement.type == "operator_assignment", target.type
        if kind in CONSTANT_NODES:
            self.assign_constant(target, make, statement)
        elif kind == "element_reference":
            self._use_operator(subject := child(target, "object"), "[]=", target.child(1))
            if subject is not None and subject.type == "instance_variable":
                self.add_elements(text_of(subject), "Hash", lambda: [UNKNOWN, self.lower(child(statement, "right"))])
        elif kind == "call":
            call = read_call(target)
            self.claimed.add(call.name_node.id)
            self.use(EdgeKind.CALLS, call.name_node, partial(self.method_of, replace(call, name=f"{call.name}=")))
            if call.receiver is not None and call.receiver.type == "self":
                self.assign_field(f"@{call.name}", self.lazy_value(make))
                self.read_rails_setting(call, statement)
        if not is_read_too and kind in ("call", "element_reference"):
            self.claimed.add(target.id)
