"""What surrounds a call: the calls that are chained to it, and the functions that it is written in.

Laravel's builders and groups take their meaning from these, and a term knows only what is inside it.
"""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.languages.php.term_values import ENCLOSING_FUNCTIONS
from synapses_graph.languages.terms import FileTerms, TermOp
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.values import Frame, Lazy, ListValue, Record, Value

_MAX_CHAINED_CALLS = 30


class _Users(Struct, frozen=True):
    calls_on: dict[int, list[int]]  # It maps a row to the calls of its methods.
    passed_to: dict[int, int]  # It maps a function's number to the first call that it is an argument of.


def _find_users(terms: FileTerms) -> _Users:
    rows, users = terms.rows, _Users(defaultdict(list), {})
    for row, (op, _, _, operands) in enumerate(rows):
        if op == TermOp.CALL:
            if rows[operands[0]][0] == TermOp.MEMBER:
                receiver = rows[operands[0]][3][0]
                users.calls_on[rows[receiver][3][0] if rows[receiver][0] == TermOp.CAST else receiver].append(row)
            for argument in (rows[operand] for operand in operands[1:]):
                value = rows[argument[3][0]] if argument[0] == TermOp.KEYWORD else argument
                if value[0] == TermOp.FUNCTION:
                    users.passed_to.setdefault(value[2], row)
    return users


def _users(frame: Frame) -> _Users:
    memo = frame.evaluator.resolver.memo
    return memo.cached(("users of terms", frame.file), lambda: _find_users(frame.terms), _Users({}, {}))


def written_name(call: Lazy) -> str:
    """Return the name of a call's function or method, without evaluating its receiver."""
    return call.operands[0].term[1].removesuffix("()") if call.term[0] == TermOp.CALL else ""


def chained_calls(call: Call) -> Iterator[tuple[str, Call]]:
    """Yield each later call of a chain with its name. A chain may go on from a variable."""
    calls_on, pending = _users(call.frame).calls_on, [call.lazy.row]
    for row in pending:
        for later in (Lazy(call.frame, later) for later in calls_on.get(row, ()) if len(pending) < _MAX_CHAINED_CALLS):
            pending.append(later.row)
            yield written_name(later), Call(later, None, later.operands[1:], None)


def call_given(frame: Frame, function: int) -> Lazy | None:
    """Return the call that a closure is passed to."""
    row = _users(frame).passed_to.get(function)
    return None if row is None else Lazy(frame, row)


def enclosing_functions(call: Lazy) -> list[int]:
    """Return their numbers, innermost first. Only a file that may declare routes records them."""
    lists = (a.operands[0] for a in call.operands[1:] if a.term[:2] == (TermOp.KEYWORD, ENCLOSING_FUNCTIONS))
    return [function.term[2] for functions in lists for function in functions.operands]


def chain_start(call: Lazy) -> Lazy:
    while call.term[0] in (TermOp.CALL, TermOp.MEMBER, TermOp.CAST):
        call = call.operands[0]
    return call


def entries(array: Value) -> Iterator[tuple[Value, Value]]:
    """Yield the keys and values of an array. A key may be a class or a constant, and a list's are None."""
    if isinstance(array, ListValue):
        yield from ((None, part.value()) for part in array.parts if isinstance(part, Lazy))
    for field in array.fields if isinstance(array, Record) else ():
        value, *key = field.operands
        if field.term[0] == TermOp.KEYWORD:
            yield key[0].value() if key else None if field.term[1].isdecimal() else field.term[1], value.value()


def option(array: Value, name: str) -> Value:
    return array.get(name) if isinstance(array, Record) else None
