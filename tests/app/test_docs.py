"""The suite notices when the docs fall behind."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from synapses_graph.model import EdgeKind
from workspace import COMMAND, all_commands

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_generated_blocks_are_current():
    done = subprocess.run([sys.executable, ROOT / "scripts/reference", "--check"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_rules_example_gives_the_report_shown(project):
    project.load("#- app/domain/order.py\n\n\nimport app.rates\n#- app/rates.py\nimport requests\n")
    project.load("#- app/db/engine.py\nclass Engine:\n    def flush(self): ...\n")
    for folder in ("handlers", "services", "jobs", "cache"):
        project.write(f"app/{folder}/__init__.py", "")
    project.write("synapses.json", re.findall(r"(?s)```json\n(.*?)```", page("rules.md"))[0])
    assert f"$ synapses rules check\n{project.rules.check().markdown}```" in page("rules.md")


def test_claims_example_gives_the_reply_shown(shop):
    shop.claims.claim("vat", agent="ann", purpose="New rate")
    reply = shop.claims.claim("Cart.total", agent="bob").markdown
    assert re.sub(r"until .* left", "until 09:30:00 UTC (30 min left", reply) in page("teams.md")


def test_api_example_runs(shop, monkeypatch, capsys):
    monkeypatch.chdir(shop.root)
    exec(re.findall(r"(?s)```python\n(.*?)```", page("python-api.md"))[0], {})
    assert "shop/cart.py::Cart.total matches coupon, discount" in capsys.readouterr().out


@pytest.mark.parametrize(
    "file", [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))], ids=lambda file: file.name
)
def test_links_lead_somewhere(file):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", file.read_text(encoding="utf-8")):
        linked = file.parent / target if target else file
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_each_edge_kind_is_named():
    (listed,) = re.findall(r"An \*\*edge\*\* has `kind` \(([^)]*)\)", page("context.md"))
    assert re.findall(r"\w+", listed) == [kind.label for kind in EdgeKind]


def test_code_map_has_the_layers_that_are_checked():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["importlinter"]
    checked = {each["containers"][0]: each["layers"] for each in contracts["contracts"] if each.get("exhaustive")}
    mapped = {
        package: [" | ".join(re.findall(r"`(\w+)", cell)) for cell in re.findall(r"(?m)^\| (`[^|]*)", table)]
        for package, table in re.findall(r"(?ms)^### `(\w+)`(.*?)(?=^#)", page("architecture.md"))
    }
    assert (len(mapped), mapped) == (3, checked)


@pytest.mark.parametrize("name", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_source_files_that_a_page_names_exist(name):
    tops = ("synapses", "graph", "brain", "migrations", "tests", "benchmarks")
    paths = [file.as_posix() + ("/" if file.is_dir() else "") for top in tops for file in (ROOT / top).rglob("*")]
    named = re.findall(r"`([\w/]+(?:\.pyi?|/))`", (ROOT / name).read_text(encoding="utf-8"))
    unknown = [each for each in named if not any(f"/{each}" in path for path in paths)]
    assert (len(named) > 5, unknown) == (True, [])


def test_example_test_for_contributors_passes(check):
    namespace = {}
    exec(re.findall(r"(?s)```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8"))[0], namespace)
    namespace["test_call_follows_an_alias"](check)


@pytest.mark.slow
def test_readme_question_finds_its_answer_in_this_repository(project):
    shutil.copytree(ROOT / "graph", project.root / "graph")
    (task,) = re.findall(r'bin/synapses context "(.*)"', (ROOT / "README.md").read_text(encoding="utf-8"))
    assert "def why_not_source" in project.context(task).markdown


@pytest.mark.slow
def test_readme_commands_run_and_give_the_answer_shown(shop):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    commands, shown = re.search(r"(?s)## From the shell\n\n```sh\n(.*?)```.*?````\n(.*?)````", readme).groups()
    script = f'set -e\nsynapses() {{ {shlex.join(COMMAND)} "$@"; }}\n{commands.replace(" && ", "; ")}'
    done = subprocess.run(["sh", "-c", script], cwd=shop.commit().root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    printed = iter(done.stdout.splitlines())
    assert [line for line in shown.splitlines() if line != "..." and line not in printed] == []


def test_flags_that_the_manual_gives_to_a_command_exist():
    commands = dict(all_commands())
    text = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")))
    checked = 0
    for line in re.findall(r"(?m)(?:^|`|\$ )synapses ([a-z][^`\n#&|]*)", text):
        words = line.partition(" -- ")[0].split()
        command = commands.get(" ".join(words[:2])) or commands[words[0]]
        known = {flag for option in command.params for flag in option.opts + option.secondary_opts}
        flags = {word for word in words if word.startswith("--")}
        assert flags <= known, line
        checked += len(flags)
    assert checked > 20


def test_each_environment_variable_is_named():
    source = "".join(f.read_text(encoding="utf-8") for top in ("synapses", "brain") for f in (ROOT / top).rglob("*.py"))
    manual = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "docs").glob("*.md"))
    assert {name for name in re.findall(r'"(SYNAPSES_\w+)"', source) if name not in manual} == set()
