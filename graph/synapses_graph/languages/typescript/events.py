"""Record the names of the events that are emitted and listened to, and follow a value through `pipe` and selectors."""

import re
from functools import cached_property, partial

from tree_sitter import Node

from synapses_graph.languages.expressions import MAX_TUPLE_ITEMS, UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, nth_parent, subnodes
from synapses_graph.languages.typescript.named_fields import TypeScriptNamedFields
from synapses_graph.languages.typescript.stubs import stub_type
from synapses_graph.languages.typescript.values import unquote

_PLACE_BY_METHOD = dict.fromkeys((b"on", b"once", b"addListener", b"prependListener"), "listened event")
_PLACE_BY_METHOD[b"emit"] = "emitted event"
_KEEPS_VALUES = re.compile(
    r"take\w*|skip\w*|distinct\w*|share\w*|debounce\w*|throttle\w*|retry\w*|untilDestroyed"
    r"|filter|tap|first|last|delay|catchError|finalize|timeout|startWith|auditTime|sampleTime|observeOn"
)
# The stub's observable has a method for each kind of operator that changes the values.
_MEMBER_BY_OPERATOR = dict.fromkeys(("switchMap", "mergeMap", "concatMap", "exhaustMap"), "_flattened")
_MEMBER_BY_OPERATOR |= dict.fromkeys(("map", "select"), "_mapped")
_OPERATOR_CALL = re.compile(rb"\b(?:map|tap|filter|(?:switch|merge|concat|exhaust)Map)\(\s*$")


class TypeScriptEvents(TypeScriptNamedFields):
    notable_callees = TypeScriptNamedFields.notable_callees.union(_PLACE_BY_METHOD)

    @cached_property
    def _has_selectors(self) -> bool:
        return b"createSelector" in self.source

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
        names = [unquote(child(operator, "function")) for operator in operators]
        if not all(name in _MEMBER_BY_OPERATOR or _KEEPS_VALUES.fullmatch(name) for name in names):
            return UNKNOWN
        row = self.table.member(self.lower(child(call, "function", "object")), "_piped")
        for name, operator in zip(names, operators, strict=True):
            if name in _MEMBER_BY_OPERATOR:
                method = self.table.member(row, _MEMBER_BY_OPERATOR[name])
                row = self.table.add_if_known(Op.CALL, method, self.lower(child(operator, "arguments", -1)))
        return row

    def combined_value(self, call: Node) -> int:
        """`combineLatest([a$, b$])` gives tuples, which the stub cannot say."""
        sources = child(call, "arguments", 0)
        if sources is None or sources.type != "array" or sources.named_child_count < 2:
            return UNKNOWN
        observers = [self.table.member(self.lower(source), "_observer") for source in subnodes(sources)]
        items = [self.table.add_if_known(Op.PARAMETER, row) for row in observers[:MAX_TUPLE_ITEMS]]
        return self.table.instance(
            stub_type(self.table, "rxjs", "Observable", self.table.type_of(self.tuple_of(items)))
        )

    def expected_value(self, node: Node, depth: int = 0) -> int:
        if self._has_selectors and node.type == "arrow_function" and (inputs := _input_selectors(node)):
            return self.table.function(UNKNOWN, *(self.table.add_if_known(Op.CALL, self.lower(s)) for s in inputs))
        row = super().expected_value(node, depth)
        if node.type == "arrow_function" and _OPERATOR_CALL.search(self.source, node.start_byte - 16, node.start_byte):
            operator, call = nth_parent(node, 2), nth_parent(node, 4)
            operators = subnodes(child(call, "arguments"))
            if call is not None and operator in operators and unquote(child(call, "function", "property")) == "pipe":
                source = self.piped_value(call, operators[: operators.index(operator)])
                return self.table.first(self.table.member(source, "_observer"), row)
        return row


def _input_selectors(projector: Node) -> list[Node]:
    """The last argument of `createSelector` is given the results of the others, which may be in a list."""
    call = nth_parent(projector, 2)
    arguments = subnodes(child(call, "arguments")) if unquote(child(call, "function")) == "createSelector" else []
    if len(arguments) < 2 or arguments[-1] != projector:
        return []
    return subnodes(arguments[0]) if arguments[0].type == "array" else arguments[:-1]
