import json

import pytest

from synapses_graph.errors import SynapsesError

CELLS = [
    ("markdown", "# Study\nRemove the outliers first.\n![plot](data:image/png;base64," + "QUJD" * 9000 + ")"),
    ("code", "%matplotlib inline\nfrom prep import scrub\n!pip install a \\\n  b(\nscrub([])"),
    ("code", "def fit(rows):\n    # %% code\n    files = !ls\n    return scrub(rows)\n\n"),
    ("code", "%%bash\nscrub(1) | sort ("),
    ("code", ""),
    ("code", "%%time\n%timeit -n 3 fit([])\nscrub?\nshare = (5\n  % fit([]))"),
    ("code", "  fit([])\n  name = 'scrub'"),
]
OUTPUT = [{"output_type": "stream", "name": "stdout", "text": ["printed_only\n"]}]


def notebook(cells=CELLS, *, outputs=OUTPUT, as_lines=True, indent=1, **metadata):
    def cell(kind, source):
        return {"cell_type": kind, "source": source.splitlines(keepends=True) if as_lines else source}

    listed = [cell(*each) | {"outputs": outputs} for each in cells]
    return json.dumps({"cells": listed, "metadata": metadata, "nbformat": 4}, indent=indent)


@pytest.fixture
def study(project):
    project.write("prep.py", "def scrub(rows):\n    return rows\n")
    project.write("study.ipynb", notebook())
    return project


def test_code_cells_are_python_and_are_cited_by_cell_and_line(study):
    assert study.index().data["partly_parsed"] == []
    reply = study.impact("scrub")
    assert "- study.ipynb::fit (cell 3:1-4): calls scrub\n  3:4\t    return scrub(rows)\n" in reply.markdown
    assert "- study.ipynb::cell 2 (cell 2:1-5): calls scrub\n  2:5\tscrub([])\n" in reply.markdown
    assert "- study.ipynb:cell 7:2\tname = 'scrub'\n" in reply.markdown
    fit = next(caller for caller in reply.data["callers"] if caller["name"] == "fit")
    assert [(place["cell"], place["cell_line"]) for place in (fit, *fit["lines"])] == [(3, 1), (3, 4)]
    callers = [caller["name"] for caller in study.impact("fit").data["callers"] if caller["distance"] == 1]
    assert sorted(callers) == ["cell 6", "cell 7", "share"]


@pytest.mark.parametrize(
    ("place", "name"), [("cell 3:4", "fit"), ("3:4", "fit"), ("cell 2", "cell 2"), ("cell 1", "cell 1"), ("14", "fit")]
)
def test_a_place_in_a_cell_names_its_symbol(study, place, name):
    assert study.show(f"study.ipynb:{place}").data["entities"][0]["name"] == name


@pytest.mark.parametrize(("place", "missing"), [("cell 8", "no cell 8"), ("cell 3:5", "no line 5 in cell 3")])
def test_a_place_outside_the_cells_is_refused(study, place, missing):
    with pytest.raises(SynapsesError, match=missing):
        study.show(f"study.ipynb:{place}")


def test_the_text_above_a_cell_finds_its_code(study):
    assert study.search("remove outliers").data["results"][0]["id"] == "study.ipynb::cell 2"


def test_outputs_and_secrets_are_not_indexed_however_large_the_outputs(study):
    large = [*OUTPUT, {"output_type": "display_data", "data": {"image/png": "QUJD" * 700_000}}]
    study.write("big.ipynb", notebook([("code", 'password = "x9Kq2LmP7vRt"')], outputs=large))
    assert '1:1\tpassword = "<redacted>"' in study.show("big.ipynb").markdown
    assert [study.search(word, mode="exact").data["results"] for word in ("printed_only", "QUJD")] == [[], []]


def test_layout_outputs_and_old_format_do_not_change_the_graph(study):
    before = study.commit().exported()
    old = [{"cell_type": kind, "input" if kind == "code" else "source": source} for kind, source in CELLS]
    with_crlf = [(kind, source.replace("\n", "\r\n")) for kind, source in CELLS]
    saved = [notebook(as_lines=False, indent=None), notebook(outputs=[]), json.dumps({"worksheets": [{"cells": old}]})]
    for text in [*saved, notebook(with_crlf)]:
        study.write("study.ipynb", text)
        assert (study.exported(), study.impact(diff="working").data["changed"]) == (before, [])


def test_a_diff_names_only_the_cells_that_changed(study):
    study.commit()
    for cells, change in (
        ([*CELLS[:3], ("code", "print(1)"), *CELLS[3:]], "added"),
        (CELLS[:3] + CELLS[4:], "removed"),
    ):
        study.write("study.ipynb", notebook(cells))
        reply = study.impact(diff="working").data
        assert [(item["id"], item["change"]) for item in reply["changed"]] == [("study.ipynb::cell 4", change)]
        assert (reply["broken"], reply["mentions"]) == ([], [])
    assert study.dump() == study.rebuilt().dump()


def test_removing_or_changing_a_function_breaks_the_cells_that_call_it(study):
    for text in ("", "def scrub(rows, limit):\n    return rows\n"):
        study.write("prep.py", "def scrub(rows):\n    return rows\n")
        study.commit().write("prep.py", text or "x = 1\n")
        assert {"fit", "cell 2"} <= {item["name"] for item in study.impact(diff="working").data["broken"]}


def test_a_rule_cites_the_cell(study):
    study.write("synapses.json", json.dumps({"rules": [{"id": "no-prep", "from": "*.ipynb", "to": "prep.py"}]}))
    assert "study.ipynb:cell 2:2 imports prep.py" in study.rules.check().markdown


def test_what_cannot_be_read_is_named(study):
    study.write("cut.ipynb", notebook()[:-300])
    study.write("r.ipynb", notebook(kernelspec={"name": "ir", "language": "R"}))
    study.write("slip.ipynb", notebook([("code", "a = 1"), ("code", "b = 2\nf(b,"), ("code", "def kept(): ...")]))
    study.write(".ipynb_checkpoints/study-checkpoint.ipynb", notebook())
    data = study.index().data
    assert {item["path"]: item["reason"] for item in data["skipped"] + data["partly_parsed"]} == {
        "cut.ipynb": "not a valid notebook (Input data was truncated)",
        "r.ipynb": "a notebook in 'R', and only Python's are parsed",
        "slip.ipynb": "syntax error near cell 2:2",
    }
    assert [name for name in study.symbols() if name.endswith(("::kept", "::fit"))] == [
        "slip.ipynb::kept",
        "study.ipynb::fit",
    ]


def test_secrets_in_commands_and_in_cells_of_other_languages_are_masked(project):
    sources = [
        "%env API_KEY=Zq83LmPw77aaKKd9\n%env DB_PASSWORD Zq84LmPw77aa\n!export API_TOKEN=Zq85LmPw77aaKKd9",
        "out = !mysql -u root \\\n  --password=Zq86LmPw77aa\nconnect(password=kept_variable)",
        "%%writefile .env\nOTHER=Zq87LmPw77aa",
        "%%writefile -a db.yaml\nhost: kept_host\npassword: Zq88LmPw77aa",
        "%%bash\nexport DB_PASSWORD=Zq89LmPw77aa",
        "%%sql\nCREATE USER ann PASSWORD 'Zq90LmPw77aa'",
    ]
    project.write("keys.ipynb", notebook([("markdown", "Größe"), ("code", ""), *(("code", s) for s in sources)]))
    found = [len(project.search(word, mode="exact").data["results"]) for word in ("Zq", "kept_", "<redacted>")]
    assert found == [0, 2, 6]


def test_a_name_that_a_later_cell_reuses_is_another_thing(project):
    sources = [
        "class A:\n    def run(self): ...\nclass B:\n    def run(self): ...\ndef step(): ...",
        "model = A()\ndef first(): return step(), later()",
        "model.run()",
        "model = B()\ndef step(): ...\ndef later(): ...",
        "model.run()\nstep()",
    ]
    project.write("a.ipynb", notebook([("code", source) for source in sources]))
    expected = {"A.run": ["cell 3"], "B.run": ["cell 5"], "step": ["first"], "step#2": ["cell 5"], "later": ["first"]}
    callers = {name: project.impact(f"a.ipynb::{name}").data["callers"] for name in expected}
    assert {name: [caller["name"] for caller in found] for name, found in callers.items()} == expected
    project.commit()
    for removed, broken in ((1, ["cell 2"]), (3, ["first"])):
        project.write("a.ipynb", notebook([("code", source) for source in sources if source != sources[removed]]))
        assert [item["name"] for item in project.impact(diff="working").data["broken"]] == broken


def test_a_route_cites_its_cell_and_outputs_need_not_be_strict_json(project):
    cells = [("code", "from flask import Flask\napp = Flask('a')"), ("code", "@app.get('/a')\ndef a(): ...")]
    project.write("a.ipynb", notebook(cells, outputs=[{"data": [float("nan"), "\ud83d"]}]))
    assert "- a.ipynb:cell 2:1: GET /a -> a" in project.show("a.ipynb::a").markdown
