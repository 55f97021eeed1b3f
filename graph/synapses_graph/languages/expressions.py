"""Build a file's table of expressions, and copy out the part that other files can see."""

from collections.abc import Iterable

from synapses_graph.languages.facts import Expr, Op

UNKNOWN = 0
# More alternatives than this say nothing useful about a value.
MAX_ALTERNATIVES = 6
MAX_TUPLE_ITEMS = 8  # Those that are known by their position.
# How deeply an expression may nest and still be followed from another file.
MAX_OUTLINE_DEPTH = 24
NAMING_OPS = frozenset({Op.SYMBOL, Op.NAME, Op.MEMBER, Op.EITHER, Op.LOOKUP, Op.ALL})


class Expressions:
    def __init__(self) -> None:
        self.rows: list[Expr] = [(Op.UNKNOWN, "", 0, ())]
        self._numbers: dict[Expr, int] = {self.rows[0]: UNKNOWN}
        # Members of unknown values. A call site needs the name; as values they are unknown.
        self._opaque = {UNKNOWN}

    def add(self, op: int, name: str = "", number: int = 0, operands: tuple[int, ...] = ()) -> int:
        row = (op, name, number, operands)
        found = self._numbers.get(row)
        if found is None:
            found = self._numbers[row] = len(self.rows)
            self.rows.append(row)
        return found

    def is_unknown(self, row: int) -> bool:
        return row in self._opaque

    def symbol(self, ordinal: int) -> int:
        return self.add(Op.SYMBOL, "", ordinal)

    def member(self, receiver: int, name: str) -> int:
        if receiver not in self._opaque:
            return self.add(Op.MEMBER, name, 0, (receiver,))
        row = self.add(Op.MEMBER, name, 0, (UNKNOWN,))
        self._opaque.add(row)
        return row

    def apply(self, op: int, subject: int, *others: int, number: int = 0) -> int:
        """Add an operation whose result is unknown when its subject is."""
        return UNKNOWN if subject in self._opaque else self.add(op, "", number, (subject, *others))

    def call_method(self, receiver: int, name: str) -> int:
        return self.apply(Op.CALL, self.member(receiver, name))

    def instance(self, of_type: int) -> int:
        return self.apply(Op.INSTANCE, of_type)

    def type_of(self, value: int) -> int:
        return self.apply(Op.TYPE_OF, value)

    def inferred(self, value: int) -> int:
        return value if self.rows[value][0] == Op.INFERRED else self.apply(Op.INFERRED, value)

    def builtin_instance(self, type_name: str, *contents: int) -> int:
        """A value of a library type, such as a list that holds `contents`."""
        builtin = self.add(Op.BUILTIN, type_name)
        return self.instance(self.apply(Op.INDEX, builtin, *map(self.type_of, contents)) if contents else builtin)

    def read(self, row: int) -> int:
        return self.apply(Op.READ, row) if self.rows[row][0] in NAMING_OPS else row

    def function(self, result: int, *parameters: int) -> int:
        """A function known only by what it returns and takes, which are values and not types."""
        return self.instance(self.add(Op.FUNCTION_TYPE, "", 0, tuple(map(self.type_of, (result, *parameters)))))

    def all_of(self, definitions: Iterable[int]) -> int:
        known = tuple(dict.fromkeys(row for row in definitions if row not in self._opaque))
        return self.add(Op.ALL, "", 0, known) if len(known) > 1 else known[0] if known else UNKNOWN

    def either(self, alternatives: Iterable[int]) -> int:
        return self._choice(Op.EITHER, alternatives)

    def first(self, *alternatives: int) -> int:
        return self._choice(Op.FIRST, alternatives)

    def _choice(self, op: int, alternatives: Iterable[int]) -> int:
        known = [row for row in alternatives if row not in self._opaque]
        if len(known) > 1 and len(distinct := tuple(dict.fromkeys(known))) > 1:
            return self.add(op, "", 0, distinct[:MAX_ALTERNATIVES])
        return known[0] if known else UNKNOWN


class OutlineCopier:
    """Renumbers rows in the order asked for, so that the copy is the same whatever else the file holds."""

    def __init__(self, source: Expressions) -> None:
        self.table = Expressions()
        self._source = source
        self._copied: dict[int, int] = {}

    def copy(self, row: int, depth: int = 0) -> int:
        if not row or self._source.is_unknown(row) or depth > MAX_OUTLINE_DEPTH:
            return UNKNOWN
        if row not in self._copied:
            op, name, number, operands = self._source.rows[row]
            if operands:
                operands = tuple([self.copy(operand, depth + 1) for operand in operands])
            self._copied[row] = self.table.add(op, name, number, operands)
        return self._copied[row]
