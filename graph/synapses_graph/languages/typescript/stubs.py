"""Refer to the stubs of `frameworks/typescript/`, for code whose shape shows a framework that it need not import."""

from synapses_graph.languages.expressions import ExpressionTable
from synapses_graph.languages.facts import Op

STUB_PREFIX = "stub:"


def stub_type(table: ExpressionTable, stub: str, name: str, *arguments: int) -> int:
    generic = table.member(table.add(Op.MODULE, STUB_PREFIX + stub), name)
    return table.add(Op.INDEX, "", 0, (generic, *arguments)) if arguments else generic
