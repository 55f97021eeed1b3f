"""Read what Ruby's tests say about methods without calling them: stubs, doubles, matchers and factories."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, text_of
from synapses_graph.languages.ruby.specs import RubySpecs
from synapses_graph.languages.ruby.syntax import Call, camelize, keywords, literal_name, read_call
from synapses_graph.languages.scopes import LazyExpr
from synapses_graph.model import EdgeKind

_EXPECTATIONS = frozenset({"to", "not_to", "to_not", "should", "should_not"})
_MOCHA_CALLS = frozenset({"stubs", "expects", "stub", "unstub", "should_receive"})
_DOUBLES = frozenset({"instance_double", "instance_spy", "class_double", "class_spy", "object_double"})
_FACTORIES = frozenset({"create", "build", "build_stubbed", "create_list", "build_list", "create_pair", "Fabricate"})
_MATCHERS_OF_NAMES = frozenset({"receive", "have_received", "receive_message_chain", "respond_to"})
_MATCHERS_OF_KEYWORDS = frozenset({"receive_messages", "have_attributes"})
_PREDICATE_PREFIXES = (("be_a_", ""), ("be_an_", ""), ("be_", ""), ("have_", "has_"))
TEST_DOUBLE_CALLS = _EXPECTATIONS | _MOCHA_CALLS | _DOUBLES | _FACTORIES | {"any_instance"}


def _is_factory_call(call: Call) -> bool:
    is_named = call.name in _FACTORIES and call.first is not None and call.first.type == "simple_symbol"
    return is_named and (call.receiver is None or call.receiver.text == b"FactoryBot")


class RubyDoubles(RubySpecs):
    def read_test_double(self, call: Call) -> None:
        if call.name in _EXPECTATIONS:
            self._read_expectation(call)
        elif call.name in _MOCHA_CALLS and call.receiver is not None:
            names = call.names()[:1] or [(key, name) for key, name, _ in keywords(call.arguments)]
            self._refer(names, partial(self.lower, call.receiver))
        elif call.name == "any_instance":
            self.call_values[call.node.id] = self.lazy_value(partial(self.instance, call.receiver))
        elif call.name in _DOUBLES and call.first is not None:
            double = self.call_values[call.node.id] = self.lazy_value(partial(self._doubled, call))
            self._refer([(key, name) for key, name, _ in keywords(call.arguments)], partial(self.bound_expr, double))
        elif _is_factory_call(call):
            self.call_values[call.node.id] = self.lazy_value(partial(self._made_by_factory, call))

    def _refer(self, names: list[tuple[Node, str]], subject: LazyExpr, kind: EdgeKind = EdgeKind.REFERENCES) -> None:
        for node, name in names:
            self.use(kind, node, partial(self._method_named, subject, name))

    def _method_named(self, subject: LazyExpr, name: str) -> int:
        receiver = self.table.value_of(subject())
        return UNKNOWN if self.table.is_unknown(receiver) else self.table.member(receiver, name)

    def _doubled(self, call: Call) -> int:
        name = literal_name(call.first)
        row = self.table.value_of(self.constant(name.split("::")) if name.strip(":") else self.lower(call.first))
        return self.table.inferred(self.table.instance(row) if call.name.startswith("instance") else row)

    def class_of_factory(self, name: str) -> int:
        """A factory is named after its class, unless it says otherwise."""
        return self.constant(["", camelize(name)])

    def _made_by_factory(self, call: Call) -> int:
        made = self.table.inferred(self.table.instance(self.class_of_factory(literal_name(call.first))))
        made = self.table.builtin_instance("Array", made) if call.name.endswith(("_list", "_pair")) else made
        return self.table.first(self.table.add_if_known(Op.CALL, self.method_of(call)), made)

    def _subject_of(self, expectation: Node | None) -> int:
        if expectation is None or expectation.text == b"is_expected":
            return self.subject()
        call = read_call(expectation) if expectation.type == "call" else None
        if call is None or not call.name.startswith(("expect", "allow")):
            return self.lower(expectation)
        return self.instance(call.first) if call.name.endswith("any_instance_of") else self.lower(call.first)

    def _read_expectation(self, call: Call) -> None:
        matcher, subject = call.first, partial(self._subject_of, call.receiver)
        while (inner := child(matcher, "receiver")) is not None:  # It is like `receive(:pay).with(1).once`.
            matcher = inner
        if matcher is None or matcher.type not in ("call", "identifier"):
            return
        name, arguments = text_of(matcher), []
        if matcher.type == "call":
            name, arguments = (read := read_call(matcher)).name, read.arguments
        if name in _MATCHERS_OF_NAMES:
            names = [(node, text) for node in arguments if (text := literal_name(node))]
            self._refer(names if name == "respond_to" else names[:1], subject)
        elif name in _MATCHERS_OF_KEYWORDS:
            self._refer([(key, text) for key, text, _ in keywords(arguments)], subject)
        elif prefixes := next((pair for pair in _PREDICATE_PREFIXES if name.startswith(pair[0])), None):
            predicate = f"{prefixes[1]}{name.removeprefix(prefixes[0])}?"
            self._refer([(child(matcher, "method") or matcher, predicate)], subject)
