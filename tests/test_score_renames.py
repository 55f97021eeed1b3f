"""The scorer of benchmarks/score_renames.py, run as a user runs it, on a history of two commits."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "benchmarks/score_renames.py"
FILES = {
    "tax.py": "def vat(net): ...\n",
    "cart.py": "import tax\ndef total():\n    tax.vat(1)\n    tax.vat(2)\n    tax.vat(3)\n",
    "alias.py": "from tax import vat as levy\ndef quote():\n    levy(1)\n",
    "migrations/0001.py": "import tax\ndef forwards():\n    tax.vat(1)\n",
    "notes.md": "Call vat first.\nA vat holds wine.\nTax is added.\n",
}
CASE = {"repo": "our/shop", "language": "python", "kind": "function", "name": "vat", "path": "tax.py", "line": 1}
CASE |= {
    "answer": [{"path": "cart.py", "in": "code", "lines": [3]}, {"path": "notes.md", "in": "prose", "lines": [1, 3]}]
}
CASE |= {"labels": [{"path": "cart.py", "lines": [4]}, {"path": "alias.py", "lines": [1]}]}


@pytest.fixture
def score(tmp_path):
    clone = tmp_path / "our+shop/repo"
    for path, text in FILES.items():
        (clone / path).parent.mkdir(parents=True, exist_ok=True)
        (clone / path).write_text(text)
    commit = ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-qm", "edit"]
    for args in (["init", "-q"], ["add", "."], commit, commit, ["rev-parse", "HEAD"]):
        head = subprocess.run(["git", *args], cwd=clone, check=True, capture_output=True, text=True).stdout.strip()

    def run(cases, *flags):
        (tmp_path / "development").mkdir()
        (tmp_path / "development/shop.jsonl").write_text("\n".join(json.dumps(c | {"commit": head}) for c in cases))
        options = ["--clones", tmp_path, "--cases", tmp_path, "--results", tmp_path / "results.jsonl", *flags]
        command = ["--command", Path(sys.executable).with_name("synapses")]
        subprocess.run([sys.executable, SCRIPT, *options, *command], check=True, capture_output=True)
        return [json.loads(line) for line in (tmp_path / "results.jsonl").read_text().splitlines()]

    return run


def test_lines_are_judged_and_an_unknown_query_falls_back_or_misses_everything(score):
    moved, unknown = score([CASE | {"query": "gone.py::vat"}, CASE | {"query": "duty", "name": "duty", "line": 9}])

    assert moved["asked"] == "tax.py:1"
    assert [fault[:3] for fault in moved["faults"]] == [
        ["missed", "notes.md", 3],
        ["only a mention", "notes.md", 1],
        ["wrong", "cart.py", 5],
    ]
    counts = {name: moved["counts"][name] for name in ("answers", "reported", "by_edge", "unjudged")}
    assert counts == {"answers": 3, "reported": 2, "by_edge": 1, "unjudged": 2}
    assert (unknown["asked"], unknown["counts"]["answers"], unknown["counts"]["reported"]) == (None, 3, 0)


def test_every_line_of_grep_but_the_definition_is_an_edge(score):
    [result] = score([CASE | {"query": "tax.py::vat"}], "--grep")

    counts = {name: result["counts"][name] for name in ("by_edge", "edges", "right", "judged", "unjudged", "grep")}
    assert counts == {"by_edge": 2, "edges": 7, "right": 4, "judged": 6, "unjudged": 1, "grep": 0}
