"""Record the names of the events that are emitted and listened to, and follow a value through RxJS's `pipe`."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import child, nth_parent, subnodes
from synapses_graph.languages.typescript.named_fields import TypeScriptNamedFields
from synapses_graph.languages.typescript.values import unquote

_PLACE_BY_METHOD = dict.fromkeys((b"on", b"once", b"addListener", b"prependListener"), "listened event")
_PLACE_BY_METHOD[b"emit"] = "emitted event"
_KEEPS_VALUES = re.compile(
    r"take\w*|skip\w*|distinct\w*|share\w*|debounce\w*|throttle\w*|retry\w*|untilDestroyed"
    r"|filter|tap|first|last|delay|catchError|finalize|timeout|startWith"
)
_OPERATOR_CALL = re.compile(rb"\b(?:map|tap|filter|(?:switch|merge|concat|exhaust)Map)\(\s*$")


class TypeScriptEvents(TypeScriptNamedFields):
    notable_callees = TypeScriptNamedFields.notable_callees.union(_PLACE_BY_METHOD)

    def read_named_call(self, call: Node, callee: Node, name: bytes) -> None:
        if name not in _PLACE_BY_METHOD:
            super().read_named_call(call, callee, name)
            return
        receiver, (event, *others) = child(callee, "object"), self.arguments(call) or [call]
        while receiver is not None and unquote(child(receiver, "function", "property")) in ("on", "once"):
            receiver = child(receiver, "function", "object")  # Each of these returns the emitter.
        if receiver is not None and event.type in ("string", "identifier", "member_expression"):
            text = unquote(event) if event.type == "string" else ""
            listener = [partial(self.lower, node) for node in others[:1] if node.type not in self.lambda_nodes]
            self.add_written_name(event, text, _PLACE_BY_METHOD[name], receiver, event, *listener)

    def piped_value(self, call: Node, operators: list[Node]) -> int:
        """Return the observable that comes out of some of the operators of a call of `pipe`."""
        if not all(_KEEPS_VALUES.fullmatch(unquote(child(operator, "function"))) for operator in operators):
            return UNKNOWN
        return self.table.member(self.lower(child(call, "function", "object")), "_piped")

    def expected_value(self, node: Node, depth: int = 0) -> int:
        row = super().expected_value(node, depth)
        if node.type == "arrow_function" and _OPERATOR_CALL.search(self.source, node.start_byte - 16, node.start_byte):
            operator, call = nth_parent(node, 2), nth_parent(node, 4)
            operators = subnodes(child(call, "arguments"))
            if call is not None and operator in operators and unquote(child(call, "function", "property")) == "pipe":
                source = self.piped_value(call, operators[: operators.index(operator)])
                return self.table.first(self.table.member(source, "_observer"), row)
        return row
