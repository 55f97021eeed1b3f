"""Build a file's table of expressions, and copy out those that other files can see. A row is an index into it."""

from collections.abc import Iterable

from synapses_graph.languages.facts import SELF_TYPE, Expr, Op

UNKNOWN = 0
# More alternatives than this say nothing useful about a value.
MAX_ALTERNATIVES = 6
MAX_TUPLE_ITEMS = 8  # Only this many items of a tuple are tracked by position.
# Other files see the deeper parts of an expression as unknown.
MAX_OUTLINE_EXPR_DEPTH = 24
NAME_REFERENCE_OPS = frozenset({Op.SYMBOL, Op.NAME, Op.MEMBER, Op.EITHER, Op.LOOKUP, Op.OVERLOAD_SET, Op.OPERATOR})
NAME_REFERENCE_OPS |= {Op.IMPLICIT_METHOD, Op.OPERATOR_OVERLOAD, Op.CONVERSION, Op.SCOPED_NAME, Op.SCOPED_CALLEE}


class ExpressionTable:
    def __init__(self) -> None:
        self.rows: list[Expr] = [(Op.UNKNOWN, "", 0, ())]
        self._row_by_expr: dict[Expr, int] = {self.rows[0]: UNKNOWN}
        # A member of an unknown value is unknown too, but it gets a row because a call site needs its name.
        self._unknown_rows = {UNKNOWN}

    def add(self, op: int, name: str = "", number: int = 0, operands: tuple[int, ...] = ()) -> int:
        expr = (op, name, number, operands)
        row = self._row_by_expr.get(expr)
        if row is None:
            row = self._row_by_expr[expr] = len(self.rows)
            self.rows.append(expr)
        return row

    def is_unknown(self, row: int) -> bool:
        return row in self._unknown_rows

    def symbol(self, ordinal: int) -> int:
        return self.add(Op.SYMBOL, "", ordinal)

    def member(self, receiver: int, name: str) -> int:
        if receiver not in self._unknown_rows:
            return self.add(Op.MEMBER, name, 0, (receiver,))
        row = self.add(Op.MEMBER, name, 0, (UNKNOWN,))
        self._unknown_rows.add(row)
        return row

    def add_if_known(self, op: int, subject: int, *others: int, number: int = 0) -> int:
        """Add an operation whose result is unknown when its subject is."""
        return UNKNOWN if subject in self._unknown_rows else self.add(op, "", number, (subject, *others))

    def call_method(self, receiver: int, name: str) -> int:
        return self.add_if_known(Op.CALL, self.member(receiver, name))

    def tuple_item(self, sequence: int, position: int, otherwise: int = UNKNOWN) -> int:
        return self.add_if_known(Op.TUPLE_ITEM, sequence, otherwise, number=position)

    def instance(self, type_row: int) -> int:
        return self.add_if_known(Op.INSTANCE, type_row)

    def type_of(self, value: int) -> int:
        return self.add_if_known(Op.TYPE_OF, value)

    def self_type(self, bound: int) -> int:
        return self.add(Op.TYPE_PARAMETER, SELF_TYPE, 0, (bound,))

    def inferred(self, value: int) -> int:
        return value if self.rows[value][0] == Op.MARK_INFERRED else self.add_if_known(Op.MARK_INFERRED, value)

    def builtin_instance(self, type_name: str, *contents: int) -> int:
        """Add an instance of a type from the library stub, such as a list that holds `contents`."""
        type_row = self.add(Op.BUILTIN, type_name)
        if contents:
            type_row = self.add(Op.INDEX, "", 0, (type_row, *map(self.type_of, contents)))
        return self.add(Op.INSTANCE, "", 0, (type_row,))

    def value_of(self, row: int) -> int:
        return self.add_if_known(Op.VALUE_OF, row) if self.rows[row][0] in NAME_REFERENCE_OPS else row

    def function(self, result: int, *parameters: int) -> int:
        """Add a function of which only the result and parameters are known. Pass them as values, not as types."""
        return self.instance(self.add(Op.FUNCTION_TYPE, "", 0, tuple(map(self.type_of, (result, *parameters)))))

    def overload_set(self, definitions: Iterable[int]) -> int:
        known = tuple(dict.fromkeys(row for row in definitions if row not in self._unknown_rows))
        return self.add(Op.OVERLOAD_SET, "", 0, known) if len(known) > 1 else known[0] if known else UNKNOWN

    def either(self, alternatives: Iterable[int]) -> int:
        return self._add_alternatives(Op.EITHER, alternatives)

    def first(self, *alternatives: int) -> int:
        return self._add_alternatives(Op.FIRST, alternatives)

    def _add_alternatives(self, op: int, alternatives: Iterable[int]) -> int:
        known: list[int] = []
        for row in alternatives:
            if row not in self._unknown_rows and row not in known and len(known) < MAX_ALTERNATIVES:
                known.append(row)
        if len(known) > 1:
            return self.add(op, "", 0, tuple(known))
        return known[0] if known else UNKNOWN


class ExpressionCopier:
    """Copy rows in the order of the requests, so that the copy does not depend on the file's other expressions."""

    def __init__(self, source: ExpressionTable) -> None:
        self.table = ExpressionTable()
        self._source_table = source
        self._copied_rows: dict[int, int] = {}

    def copy(self, row: int, depth: int = 0) -> int:
        if not row or self._source_table.is_unknown(row) or depth > MAX_OUTLINE_EXPR_DEPTH:
            return UNKNOWN
        if row not in self._copied_rows:
            op, name, number, operands = self._source_table.rows[row]
            if operands:
                operands = tuple([self.copy(operand, depth + 1) for operand in operands])
            self._copied_rows[row] = self.table.add(op, name, number, operands)
        return self._copied_rows[row]
