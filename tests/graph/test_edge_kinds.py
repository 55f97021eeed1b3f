"""The table of edge kinds is complete, and every reply treats a kind as its row says."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from synapses_graph import model
from synapses_graph.context.intents import INTENTS
from synapses_graph.model import EdgeKind, EdgeProperties, EdgeWeightByIntent
from workspace import ids

SOURCE, TARGET = "upper.py::alpha", "lower.py::omega"
TABLE = Path(model.__file__).read_text(encoding="utf-8")


@pytest.mark.parametrize("field", [*EdgeProperties.__struct_fields__, *INTENTS])
def test_row_without_a_property_or_an_intent_fails_at_import(field):
    incomplete = re.sub(rf"\b{field}=(?:\w+\(.*\)|[^,)]+),?", "", TABLE, count=1)
    with pytest.raises(TypeError, match=f"Missing required argument '{field}'"):
        exec(incomplete, {"__name__": "incomplete"})


def test_kind_without_a_row_fails_at_import():
    with pytest.raises(ValueError, match="not enough values"):
        exec(TABLE.replace("    # fmt: on", "    ROWLESS = 99"), {"__name__": "incomplete"})


def test_number_that_is_taken_fails_at_import():
    with pytest.raises(ValueError, match="duplicate values"):
        exec(TABLE.replace("IMPORTS = 2,", "IMPORTS = 1,"), {"__name__": "duplicated"})


def test_table_has_a_weight_for_each_intent_and_no_other():
    assert set(EdgeWeightByIntent.__struct_fields__) == set(INTENTS)


@pytest.fixture(params=EdgeKind, ids=lambda kind: kind.label)
def kind(request, project):
    """Join two unrelated functions by one edge of each kind in turn, written straight into the index."""
    project.write("upper.py", "def alpha():\n    return 1\n")
    project.write("lower.py", "def omega():\n    return 2\n")
    project.commit().update()
    with closing(sqlite3.connect(project.root / ".synapses/index.db")) as index, index:
        keys = dict(index.execute("SELECT name, key FROM symbols"))
        # The index stores a `contains` edge from the member to its owner.
        source, target = ("omega", "alpha") if request.param is EdgeKind.CONTAINS else ("alpha", "omega")
        index.execute("INSERT INTO edges VALUES (?, ?, ?, 2, 0, 0)", (keys[source], request.param, keys[target]))
    return request.param


def reasons(reply, section="entities"):
    return {entity["id"]: entity["why"] for entity in reply.data[section]}


def test_export_has_the_edge(project, kind):
    assert (SOURCE, TARGET) in project.edges(kind.label)


def test_walk_follows_the_edge_by_its_setting_and_words_it(project, kind):
    row = kind.properties
    project.configure(edge_weights={"understand": {kind.label: 1}})
    assert reasons(project.context("omega"))[SOURCE] == f"{row.verb} omega"
    assert reasons(project.context("alpha"))[TARGET] == f"{row.passive_verb} alpha"
    project.configure(edge_weights={"understand": {kind.label: 0}})
    assert (ids(project.context("omega")), ids(project.context("alpha"))) == ([TARGET], [SOURCE])


@pytest.mark.parametrize(("direction", "start", "end"), [("inward", "omega", SOURCE), ("outward", "alpha", TARGET)])
def test_walk_scores_a_neighbour_by_the_weight_in_the_row(project, kind, direction, start, end):
    project.configure(edge_weights={"plan": {"decay": 1}})
    weight = getattr(kind.properties, direction).plan
    scores = {entity["id"]: entity["score"] for entity in project.context(start, intent="plan").data["entities"]}
    expected = weight * 0.7  # The neighbour has none of the task's words.
    assert scores.get(end) == (pytest.approx(expected) if expected >= 0.2 else None)


def test_show_and_impact_list_the_edge_in_its_section(project, kind):
    row, impact = kind.properties, project.impact(["omega"])
    for section in ("callers", "overrides"):
        expected = {SOURCE: f"{row.verb} omega"} if section == row.section else {}
        assert reasons(impact, section) == expected
        assert ids(project.show("omega"), section) == list(expected)
    assert (TARGET in ids(project.show("alpha"), "callees")) == row.is_listed_as_callee


@pytest.mark.parametrize("forbidden", ["lower.py", TARGET])
def test_rules_count_the_edge_if_the_row_says_so(project, kind, forbidden):
    project.configure(rules=[{"id": "apart", "from": "upper.py", "to": forbidden}])
    reply = project.rules.check()
    # An import leads to a file, so it never breaks a rule on a symbol.
    counts = kind.properties.counts_for_rules and (kind, forbidden) != (EdgeKind.IMPORTS, TARGET)
    assert len(reply.data["violations"]) == counts
    assert (f"upper.py:2 {kind.properties.verb} {TARGET}" in reply.markdown) == counts


def test_claims_are_coupled_if_the_row_has_a_rank(project, kind):
    project.claims.claim("alpha", agent="first")
    reply, is_coupled = project.claims.claim("omega", agent="second"), kind.properties.coupling_rank is not None
    assert [item["edge"]["kind"] for item in reply.data["coupled"]] == ([kind.label] if is_coupled else [])
    assert (f"{SOURCE} {kind.properties.verb} {TARGET}" in reply.markdown) == is_coupled


def test_call_path_takes_the_edge_if_the_row_has_a_cost(project, kind):
    # A call of a base method runs the override, so that edge is taken backwards.
    start, goal = (TARGET, SOURCE) if kind is EdgeKind.OVERRIDES else (SOURCE, TARGET)
    # `contains` leads only into a nested function.
    is_taken = kind.properties.call_path_cost is not None and kind is not EdgeKind.CONTAINS
    assert ids(project.path(start, goal)) == ([start, goal] if is_taken else [])


def test_map_counts_the_edge_if_the_row_says_so(project, kind):
    most_used = [name for module in project.map().data["modules"] for name in module["most_used"]]
    assert most_used == ([TARGET] if kind.properties.counts_for_map else [])
