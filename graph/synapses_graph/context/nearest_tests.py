"""A packet's section of tests: the likeliest ones by name, and the commands that run all that reach the focus."""

from synapses_graph.context.draft import CHANGED_SECTION, PacketNote
from synapses_graph.context.intents import SHOW_COMMAND_INTENT
from synapses_graph.context.neighbours import Neighbour, NeighbourFinder
from synapses_graph.context.reaching_tests import ReachingTest, find_reaching_tests
from synapses_graph.context.section_inputs import SectionInputs
from synapses_graph.context.served_tests import is_test_case
from synapses_graph.model import Symbol

_MAX_COMMAND_BYTES = 400
_MAX_FOCUS_SEARCHED_APART = 10


def add_tests(s: SectionInputs) -> None:
    focus = s.draft.focus
    is_few = len(focus) <= _MAX_FOCUS_SEARCHED_APART
    reaching = {symbol: find_reaching_tests(s.neighbours, [symbol], only_likeliest=not is_few) for symbol in focus}
    for symbol, tests in reaching.items():
        if not tests and not symbol.is_test:
            s.draft.remark(f"No test is known to reach {symbol.qualified_name}.")
    groups = {symbol: _likeliest(tests) for symbol, tests in reaching.items()}
    s.add_section("tests", 0.4, groups, limit=None if s.intent is SHOW_COMMAND_INTENT else s.sample_size)
    # A review's focus has no test code, and only the first of many changes.
    changed = [c.symbol for c in s.draft.candidates.values() if CHANGED_SECTION in c.all_sections]
    others = [symbol for symbol in dict.fromkeys(focus + changed) if not is_few or symbol not in reaching]
    found = [*reaching.values(), find_reaching_tests(s.neighbours, others)]
    own = [symbol for symbol in focus + changed if is_test_case(s.graph, symbol)]
    _add_commands(s, [*own, *(test.step.symbol for tests in found for test in tests)])


def _add_commands(s: SectionInputs, tests: list[Symbol]) -> None:
    if tests := [test for test in dict.fromkeys(tests) if s.draft.is_in_scope(test)]:
        from synapses_graph.context.runners.selection import select_tests

        for command in select_tests(s.neighbours, s.root, tests, _MAX_COMMAND_BYTES).commands:
            s.draft.notes.append(PacketNote("commands", command.shell_line(), frozenset(), command.to_json()))


def _likeliest(tests: list[ReachingTest]) -> list[Neighbour]:
    best = max((test.chance for test in tests if test.is_test_case), default=0)
    return [test.step for test in tests if test.chance >= best]


def nearest_tests(neighbours: NeighbourFinder, symbol: Symbol) -> list[Neighbour]:
    """Return the tests that are likeliest to run a symbol, each with its own first step."""
    return [test.step for test in find_reaching_tests(neighbours, [symbol], only_likeliest=True)]
