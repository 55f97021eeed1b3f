import json
import re
from pathlib import Path

import pytest

from synapses import SynapsesError
from synapses.config.settings import Settings, load_settings, user_file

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
