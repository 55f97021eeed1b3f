"""`synapses init`, and the schema that its settings point at."""

import json
import re
import shlex
import sys
from pathlib import Path

import jsonschema
import pytest

from synapses.config.schema import settings_schema
from synapses.files import jsonc
from workspace import Workspace

ROOT = Path(__file__).parents[3]

pytestmark = pytest.mark.usefixtures("home", "programs")


def init(project, *flags, code=0):
    done = project.run("init", "--json", *flags)
    assert (done.returncode, done.stderr) == (code, "")
    return json.loads(done.stdout)


def statuses(data):
    return {each["client"]: each["status"] for each in data["clients"]} | {"hook": data["hook"]}


def test_yes_connects_the_agents_in_use_and_a_second_run_changes_nothing(shop, home, programs):
    shop.commit().write(".vscode/settings.json", "{}")
    (home / ".codex").mkdir()
    programs("claude", "true")
    first = init(shop, "--yes")
    assert statuses(first) == dict.fromkeys(("claude", "vscode", "codex"), "connected") | {"hook": "installed"}
    assert "def total(self)" in shop.run(*shlex.split(first["sample"])[1:]).stdout
    settings = json.loads((shop.root / "synapses.json").read_text())
    jsonschema.validate(settings, json.loads((shop.root / settings["$schema"]).read_text()))
    hook = shop.root / ".git/hooks/pre-commit"
    before = shop.contents(), hook.read_bytes()
    second = init(shop, "--yes")
    assert ((shop.contents(), hook.read_bytes()), first["changed"], second["changed"]) == (before, True, False)
    assert (statuses(second), second["sample"]) == (statuses(first), first["sample"])


def test_with_nobody_to_ask_only_the_settings_are_written(shop, programs):
    programs("claude", "true")
    assert statuses(init(shop.commit())) == {"claude": "declined", "hook": "declined"}
    assert shop.git("status", "--short") == "?? synapses.json\n"
    assert not (shop.root / ".git/hooks/pre-commit").exists()


def test_person_is_asked_about_each(shop, programs):
    programs("claude", "true"), programs("gemini", "true")
    seen = shop.commit().at_a_terminal("init", typed="\nn\ny\n")
    assert "Connect Claude Code, by editing .mcp.json and CLAUDE.md? [Y/n]" in seen
    assert [(shop.root / path).exists() for path in (".mcp.json", ".gemini", ".git/hooks/pre-commit")] == [1, 0, 1]


def test_one_broken_file_stops_nothing_else_and_the_users_settings_stay(shop):
    shop.write(".mcp.json", "{")
    shop.write("synapses.json", own := b'// mine\n{"exclude": ["tests/"]}')
    data = init(shop, "--client", "claude", "--client", "zed", code=1)
    assert statuses(data) == {"claude": "failed", "zed": "connected", "hook": "off"}
    assert (shop.contents()["synapses.json"], shop.contents()[".mcp.json"]) == (own, b"{")


def test_files_with_this_machines_paths_are_pointed_out_and_can_be_made_portable(shop):
    assert "To commit .mcp.json" in shop.run("init", "--client", "claude").stdout
    assert [init(shop, "--client", "claude", "--portable")["changed"] for _ in range(2)] == [True, False]
    assert str(shop.root) not in (shop.root / ".mcp.json").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name")
def test_folder_whose_name_is_not_unicode(tmp_path):
    odd = Workspace(tmp_path / "odd\udcff").load("#- a.py\ndef f(): ...\n")
    assert [odd.run(*words).returncode for words in (["init"], ["view", "f"])] == [0, 0]


def test_empty_folder_has_an_example_query_too(project):
    assert project.run(*shlex.split(init(project)["sample"])[1:]).returncode == 0


def test_schema_takes_each_documented_example_and_describes_each_key():
    validator = jsonschema.Draft202012Validator(schema := settings_schema())
    validator.check_schema(schema)
    pages = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    examples = [jsonc.parse(block) for block in re.findall(r"(?s)```json\n(.*?)```", pages)]
    examples = [each for each in examples if each.keys() & schema["properties"].keys()]
    examples += [jsonc.parse((ROOT / name).read_text()) for name in ("synapses.json", "synapses.json.example")]
    assert (len(examples) > 5, [error.message for each in examples for error in validator.iter_errors(each)]) == (1, [])
    models = [schema, *(schema["$defs"][name] for name in ("BrainSettings", "LimitSettings", "Rule"))]
    bare = [key for model in models for key, about in model["properties"].items() if "description" not in about]
    assert (bare, re.findall(r"\\\\[AZ]", json.dumps(schema))) == (["$schema"], [])


@pytest.mark.parametrize(
    "settings",
    [
        {"exlude": []},
        {"context": {"token_budget": 5}},
        {"context": {"intent": "guess"}},
        {"rules": [{"to": "a"}]},
        {"projects": {"/a": {"brain": {"max_tier": 4}}}},
    ],
)
def test_schema_refuses(settings):
    assert not jsonschema.Draft202012Validator(settings_schema()).is_valid(settings)
