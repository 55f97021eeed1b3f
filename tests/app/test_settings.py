import json
import re
from functools import reduce
from operator import attrgetter
from pathlib import Path
from typing import Annotated

import msgspec
import pytest

from synapses import SynapsesError
from synapses.config.keys import setting_keys_of
from synapses.config.schema import all_keys
from synapses.config.settings import Settings, load_settings, user_file
from synapses_brain.settings import BrainSettings, RerankerSettings
from synapses_graph.context.intents import INTENTS
from synapses_graph.model import EdgeKind
from synapses_graph.setting import ProjectMay, Setting

EXAMPLE = Path(__file__).parents[2] / "synapses.json.example"


def test_example_is_valid_and_warns_of_nothing(shop, caplog):
    shop.write("synapses.json", EXAMPLE.read_bytes())
    assert load_settings(shop.root) != Settings()
    assert shop.context("coupon discount").data["entities"]
    assert caplog.messages == []


def test_brain_block_is_read(project):
    brain = {
        "enabled": True,
        "model": "llama3",
        "url": "http://localhost:11434",
        "default_tier": 1,
        "max_tier": 2,
        "timeout_seconds": 30,
    }
    project.configure(brain=brain)
    settings = load_settings(project.root).brain
    assert {key: getattr(settings, key) for key in brain} == brain


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_comments_trailing_commas_and_marks(project, encoding):
    project.write("synapses.json", '// ours\r\n{"exclude": ["é//b",], /* x */}'.encode(encoding))
    assert load_settings(project.root).exclude == ("é//b",)


def test_layers_and_ceilings(project):
    own = {
        "exclude": ["own"],
        "include": ["own"],
        "context": {"token_budget": 111},
        "brain": {"enabled": False, "max_tier": 1},
        "projects": {str(project.root): {"context": {"intent": "plan"}}, "/elsewhere": {"include": ["other"]}},
    }
    user_file().write_text(json.dumps(own))
    project.configure(exclude=["project"], context={"intent": "debug"}, brain={"enabled": True, "max_tier": 3})
    settings = load_settings(project.root)
    assert (settings.include, settings.exclude) == (("own",), ("project",))
    assert (settings.context.token_budget, settings.context.intent) == (111, "plan")
    assert (settings.brain.enabled, settings.brain.max_tier) == (False, 1)


def test_unknown_key_warns_and_names_the_nearest(project, caplog):
    project.configure(exlude=[], edge_weights={"debug": {"calls": {"inn": 1}}})
    load_settings(project.root)
    assert [message.partition("synapses.json: ")[2] for message in caplog.messages] == [
        "unknown key 'exlude'; the nearest is 'exclude'",
        "unknown key 'edge_weights.debug.calls.inn'; the nearest is 'edge_weights.debug.calls.in'",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"exclude": [}', "not valid JSON: line 2"),
        ("[]", "must hold one JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"exclude": "docs"}', "`exclude`: Expected `array`, got `str`"),
        ('{"exclude": ["!"]}', "bad path pattern"),
        ('{"brain": {"max_tier": 9}}', "`brain.max_tier`: Expected `int` <= 3"),
        ('{"limits": {"max_files": 0}}', "`limits.max_files`: Expected `int` >= 1"),
        ('{"context": {"intent": "fix"}}', "unknown intent 'fix'"),
        ('{"context": {"disabled_signals": ["luck"]}}', "unknown signal 'luck'"),
        ('{"edge_weights": {"debug": {"calls": NaN}}}', "`edge_weights.debug.calls`"),
    ],
    ids=lambda value: value[:30],
)
def test_broken_settings_name_the_cause(shop, text, cause):
    shop.write("synapses.json", text)
    with pytest.raises(SynapsesError, match=re.escape(cause)):
        shop.context("total")


# For each key: the user's value, the project's, and what counts when only the project sets it and when both do.
FREE, OWN = "the project's", "the user's"
RULE, PROFILE = {"id": "a", "to": "x"}, {"id": "a", "size_gib": 1, "ollama": "a"}
WHO_MAY_SET = {
    "include": (["a"], ["b"], FREE),
    "exclude": (["a"], ["b"], FREE),
    "include_clones": (["a"], ["b"], FREE),
    "edge_weights": ({"debug": {"depth": 1}}, {"debug": {"depth": 5}}, FREE),
    "context.token_budget": (500, 9000, FREE),
    "context.intent": ("plan", "debug", FREE),
    "context.disabled_signals": (["a"], ["b"], FREE),
    "limits.max_files": (5, 900_000, FREE),
    "limits.max_file_bytes": (5, 9_000_000, FREE),
    "limits.call_wait_seconds": (5, 90, FREE),
    "limits.hook_seconds": (5, 90, FREE),
    "brain.enabled": (False, True, (True, False)),
    "brain.model": ("a", "b", FREE),
    "brain.url": ("http://localhost:1", "http://localhost:2", FREE),
    "brain.default_tier": (0, 2, FREE),
    "brain.max_tier": (1, 3, (3, 1)),
    "brain.timeout_seconds": (5, 90, (90, 5)),
    "brain.context_tokens": (2000, 9000, (9000, 2000)),
    "brain.reranker": ("a", {"url": "http://localhost:2", "model": "b"}, FREE),
    "brain.api_key": ("a", "b", OWN),
    "brain.allow_remote_model": (False, True, OWN),
    "brain.profiles": ([PROFILE], [PROFILE | {"id": "b"}], OWN),
    "brain.preferred_profile": ("a", "b", FREE),
    "brain.llama_server": ("/a", "/b", OWN),
    "brain.ask_seconds": (5, 900, (900, 5)),
    "brain.ask_steps": (2, 20, (20, 2)),
    "sandbox.backend": ("docker", "host", OWN),
    "sandbox.allow_unsafe_local": (False, True, OWN),
    "sandbox.network_mode": ("none", "host", OWN),
    "sandbox.writable_roots": (["a"], ["b"], OWN),
    "sandbox.readable_roots": (["a"], ["b"], OWN),
    "sandbox.reveal": (["a"], ["b"], OWN),
    "sandbox.environment": (["A"], ["B"], OWN),
    "sandbox.image": ("a", "b", OWN),
    "sandbox.allow": (["a"], ["b"], OWN),
    "sandbox.deny": (["a"], ["b"], (["b"], ["a", "b"])),
    "sandbox.timeout_seconds": (900, 600, (300, 600)),
    "sandbox.max_processes": (900, 600, (512, 600)),
    "sandbox.max_output_bytes": (9_000_000, 3_000_000, (2_000_000, 3_000_000)),
    "sandbox.ask_may_run": (False, True, OWN),
    "rules": (
        [RULE],
        [RULE | {"to": "y"}, RULE | {"id": "b"}],
        ([RULE | {"to": "y"}, RULE | {"id": "b"}], [RULE, RULE | {"id": "b"}]),
    ),
    "adr.folder": ("a", "b", FREE),
    "adr.format": ("madr", "nygard", FREE),
    "agents.may_weaken_rules": (False, True, OWN),
    "state.url": (
        "postgresql://localhost/a",
        "postgresql://localhost/b",
        ("postgresql://localhost/b", "postgresql://localhost/a"),
    ),
    "state.project": ("a", "b", FREE),
}


def nested(path, value):
    return reduce(lambda inner, name: {name: inner}, reversed(path.split(".")), value)


def value_in_effect(project, path, user, in_project):
    user_file().write_text(json.dumps(user))
    project.write("synapses.json", json.dumps(in_project))
    return attrgetter(path)(load_settings(project.root))


@pytest.mark.parametrize("path", WHO_MAY_SET)
def test_who_may_set_each_key(project, caplog, path):
    def parsed(value):
        return attrgetter(path)(msgspec.convert(nested(path, value), Settings))

    users, projects, outcome = WHO_MAY_SET[path]
    if outcome == OWN:
        expected = [attrgetter(path)(Settings()), parsed(users)]
    else:
        expected = [parsed(value) for value in ((projects, projects) if outcome == FREE else outcome)]
    in_effect = [value_in_effect(project, path, user, nested(path, projects)) for user in ({}, nested(path, users))]
    assert (in_effect, caplog.text.count("counts only in your own file")) == (expected, 2 if outcome == OWN else 0)


def test_a_project_may_set_no_other_key():
    open_keys = {".".join(e.path) for e in all_keys() if e.key.setting.project_access is not ProjectMay.NOT_SET}
    blocks = {"context", "limits", "brain", "sandbox", "adr", "state"}
    in_rules = ("id", "description", "severity", "from", "to", "transitive", "layers", "no_cycles", "paths")
    inner = {"brain.reranker.url", "brain.reranker.model", *(f"rules.{name}" for name in in_rules)}
    in_wrappers = ("call", "kind", "path", "prefix", "suffix", "method", "method_argument", "handler")
    inner |= {"wrappers", *(f"wrappers.{name}" for name in in_wrappers)}
    assert open_keys == blocks | inner | {path for path, (*_, outcome) in WHO_MAY_SET.items() if outcome != OWN}


@pytest.mark.parametrize("remote", [{"allow_remote_model": True}, {"url": "https://models.invalid"}])
@pytest.mark.parametrize(("name", "value"), [("enabled", True), ("model", "b"), ("reranker", "b")])
def test_project_cannot_route_prompts_that_may_leave_the_machine(project, caplog, remote, name, value):
    assert value_in_effect(project, f"brain.{name}", {"brain": remote}, {"brain": {name: value}}) is None
    assert f"`brain.{name}` counts only in your own file" in caplog.text
    assert value_in_effect(project, "brain.enabled", {"brain": remote}, {"brain": {"enabled": False}}) is False


def test_project_cannot_choose_the_server_for_a_remote_model(project):
    user, in_project = {"brain": {"allow_remote_model": True}}, {"brain": {"url": "http://localhost:2"}}
    assert value_in_effect(project, "brain.url", user, in_project) == "http://localhost:11434"


class RerankerWithNewKey(RerankerSettings, frozen=True):
    new: Annotated[int, Setting("A new key.")] = 0


class BrainWithNewKey(BrainSettings, frozen=True):
    new: Annotated[int, Setting("A new key.")] = 0
    undeclared: int = 0
    reranker: Annotated[str | RerankerWithNewKey, Setting("As before.", ProjectMay.SET)] = RerankerWithNewKey()


class SettingsWithNewKey(Settings, frozen=True):
    new: Annotated[int, Setting("A new key.")] = 0
    brain: Annotated[BrainWithNewKey, Setting("As before.", ProjectMay.SET)] = BrainWithNewKey()


@pytest.mark.parametrize("path", ["new", "brain.new", "brain.reranker.new", "brain.undeclared"])
def test_new_key_counts_only_in_the_users_file(project, monkeypatch, caplog, path):
    monkeypatch.setattr("synapses.config.settings.Settings", SettingsWithNewKey)
    assert (value_in_effect(project, path, nested(path, 1), {}), caplog.messages) == (1, [])
    assert value_in_effect(project, path, {}, nested(path, 2)) == 0
    assert caplog.messages == [
        f"{project.root / 'synapses.json'}: `{path}` counts only in your own file, {user_file()}"
    ]
    assert value_in_effect(project, path, nested(path, 1), nested(path, 2)) == 1


def test_every_key_has_a_description():
    def undescribed(block_type):
        return [".".join(entry.path) for entry in all_keys(block_type) if not entry.key.setting.description.strip()]

    assert (undescribed(Settings), undescribed(SettingsWithNewKey)) == ([], ["brain.undeclared"])
    # The keys of any other Struct that declares no setting would be missed above.
    assert [e.path for e in all_keys() if e.key.block_type and not e.key.declared_block_type] == [("edge_weights",)]


def test_edge_weights_take_each_kind_of_edge_under_each_intent(project, caplog):
    project.configure(edge_weights={intent: {kind.label: 0.125 for kind in EdgeKind} for intent in INTENTS})
    weights = load_settings(project.root).edge_weights
    tuned = [intent.with_settings(getattr(weights, name)) for name, intent in INTENTS.items()]
    assert ({intent.inward[kind] for intent in tuned for kind in EdgeKind}, caplog.messages) == ({0.125}, [])


def test_no_field_is_inspected_when_there_are_no_settings(project, monkeypatch):
    setting_keys_of.cache_clear()
    monkeypatch.delattr(msgspec, "convert")
    assert (load_settings(project.root), setting_keys_of.cache_info().misses) == (Settings(), 0)
