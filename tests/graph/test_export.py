import networkx
import pytest


@pytest.fixture
def odd(project):
    return project.load('#- a "b" <c>&.py\ndef f(): "bell \x07 ]]>"\ndef g(x):\n    f()\n    f()\n    x.f()\n')


def test_jsonl_has_symbols_then_a_row_for_each_call_site(odd):
    rows = odd.dump()
    assert [row["type"] for row in rows] == ["symbol"] * 3 + ["edge"] * 5
    assert [(row["line"], row["confidence"]) for row in rows if row["kind"] == "calls"] == [
        (3, "exact"),
        (4, "exact"),
        (5, "possible"),
    ]


def test_graphml_reads_back(odd):
    graph = networkx.parse_graphml(odd.exported("graphml"))
    assert list(graph.nodes) == list(odd.symbols())
    assert graph.number_of_edges() == 5


def test_drawings_escape_names_and_mark_guesses(odd):
    assert '  "a \\"b\\" <c>&.py::g" -> "a \\"b\\" <c>&.py::f" [label="calls", style=dashed];' in odd.exported("dot")
    mermaid = odd.exported("mermaid").splitlines()
    assert mermaid[1] == '  n0["a #34;b#34; #60;c#62;#38;.py"]'
    assert mermaid[-2:] == ["  n2 -->|calls| n1", "  n2 -.->|calls| n1"]
