"""A packet's section of tests: the likeliest ones by name, and the commands that run them."""

from synapses_graph.context.draft import CHANGED_SECTION, PacketNote
from synapses_graph.context.intents import SHOW_COMMAND_INTENT
from synapses_graph.context.neighbours import Neighbour, NeighbourFinder
from synapses_graph.context.reaching_tests import ReachingTest, find_likeliest_tests
from synapses_graph.context.section_inputs import SectionInputs
from synapses_graph.context.served_tests import is_test_case
from synapses_graph.hints import Hint
from synapses_graph.model import Symbol

_MAX_COMMAND_BYTES = 400
# The search for less likely tests is short. In a large project even that would add a third to a packet's time.
_FURTHER_STEPS, _MAX_FILES_FOR_FURTHER_STEPS = 24, 1000
_IMPACT = Hint("`get_impact`", "`synapses impact`")


def add_tests(s: SectionInputs) -> None:
    focus = s.draft.focus
    steps = _FURTHER_STEPS if s.graph.count_rows("files") <= _MAX_FILES_FOR_FURTHER_STEPS else 0
    found = {symbol: find_likeliest_tests(s.neighbours, [symbol], steps // len(focus)) for symbol in focus}
    for symbol, (tests, _) in found.items():
        if not tests and not symbol.is_test:
            s.draft.remark(f"No test is known to reach {symbol.qualified_name}.")
    groups = {symbol: _likeliest(tests) for symbol, (tests, _) in found.items()}
    s.add_section("tests", 0.4, groups, limit=None if s.intent is SHOW_COMMAND_INTENT else s.sample_size)
    # A review's focus has no test code, and only the first of many changes.
    changed = [c.symbol for c in s.draft.candidates.values() if CHANGED_SECTION in c.all_sections]
    others = [symbol for symbol in changed if symbol not in found]
    searches = [*found.values(), find_likeliest_tests(s.neighbours, others, steps)]
    own = [symbol for symbol in focus + changed if is_test_case(s.graph, symbol)]
    reaching = (test.step.symbol for tests, _ in searches for test in tests)
    _add_commands(s, [*own, *reaching], is_complete=all(is_complete for _, is_complete in searches))


def _add_commands(s: SectionInputs, tests: list[Symbol], *, is_complete: bool) -> None:
    if tests := [test for test in dict.fromkeys(tests) if s.draft.is_in_scope(test)]:
        from synapses_graph.context.runners.selection import select_tests

        commands = select_tests(s.neighbours, s.root, tests, _MAX_COMMAND_BYTES).commands
        for command in commands:
            more = (
                "" if is_complete or command is not commands[-1] else f"\n({_IMPACT} also finds the less likely tests)"
            )
            s.draft.notes.append(PacketNote("commands", command.shell_line() + more, frozenset(), command.to_json()))


def _likeliest(tests: list[ReachingTest]) -> list[Neighbour]:
    best = max((test.chance for test in tests if test.is_test_case), default=0)
    return [test.step for test in tests if test.chance >= best]


def nearest_tests(neighbours: NeighbourFinder, symbol: Symbol) -> list[Neighbour]:
    """Return the tests that are likeliest to run a symbol, each with its own first step."""
    return [test.step for test in find_likeliest_tests(neighbours, [symbol], 0)[0]]
