"""This repository's layers, as synapses.json and as import-linter have them, give one verdict."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
RULES = {
    "Packages": "packages",
    "Inside the graph": "inside-the-graph",
    "Inside the application": "inside-the-application",
    "Only the server speaks MCP": "only-the-server-speaks-mcp",
}
PLANTED = {
    "graph/synapses_graph/sources/text.py": "def late():\n    from synapses_graph.search import task\n",
    "synapses/output/status.py": "from synapses.state import store\n",
    "synapses/hooks/script.py": "from mcp import types\n",
    "brain/synapses_brain/tiers/choice.py": "import synapses.config.roots\n",
}


def by_import_linter(root):
    """Return each broken rule with the lines that break it."""
    paths = os.pathsep.join(str(root / folder) for folder in (".", "graph", "brain"))
    command = [str(Path(sys.executable).with_name("lint-imports")), "--no-cache"]
    environment = os.environ | {"PYTHONPATH": paths, "COLUMNS": "500"}
    report = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True).stdout
    assert all(re.search(f"(?m)^{name} (?:KEPT|BROKEN)", report) for name in RULES), report
    _, *sections = re.split(r"(?m)^(.+)\n-+$", report.partition("Broken contracts\n")[2])
    return {
        (RULES[name], module, int(line))
        for name, section in zip(sections[::2], sections[1::2], strict=True)
        for module, line in re.findall(r"(?m)^- +([\w.]+) -> [\w.]+ \(l\.(\d+)", section)
    }


def by_synapses(project):
    data = project.rules.check().data
    assert data["warnings"] == []
    modules = [re.sub(r"^(?:graph|brain)/|\.py$", "", v["path"]).replace("/", ".") for v in data["violations"]]
    return {(v["rule"], module, v["line"]) for v, module in zip(data["violations"], modules, strict=True)}


@pytest.mark.slow
def test_both_agree_before_and_after_violations_are_planted(project):
    for folder in ("synapses", "graph", "brain"):
        shutil.copytree(ROOT / folder, project.root / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "synapses.json"):
        shutil.copy(ROOT / file, project.root)
    assert by_synapses(project) == by_import_linter(project.root) == set()
    for path, text in PLANTED.items():
        project.write(path, (project.root / path).read_text(encoding="utf-8") + text)
    found = by_synapses(project)
    assert found == by_import_linter(project.root)
    assert {rule for rule, *_ in found} == set(RULES.values())
