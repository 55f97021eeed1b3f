"""`rules upsert` and `delete` change synapses.json, and nothing else that a person wrote in it."""

import json
import os
import random
from pathlib import Path

import pytest

from synapses import SynapsesError
from synapses.files import jsonc

WRITTEN = """// Ours.
{
    "exclude": ['vendor/'],  /* not ours */
    rules: [
        // Agreed in March.
        {
            "id": "no-tax", // Keep the id.
            "from": "shop/web.py",
            "to": "shop/tax.py",
            "owner": "platform",
        }, // The first.
    ],
}
"""


def settings_bytes(project):
    return (project.root / "synapses.json").read_bytes()


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_comments_layout_and_encoding_stay(shop, encoding, ending):
    def saved(text):
        return text.replace("\n", ending).encode(encoding)

    shop.write("synapses.json", saved(WRITTEN))
    shop.rules.upsert("no-tax", to="shop/tax.py,shop/money.py", description='Say "why" //')
    added = shop.rules.upsert("tiers", layers=["shop/money.py", "shop/tax.py"])
    expected = (
        WRITTEN.replace('"shop/tax.py"', '["shop/tax.py", "shop/money.py"]')
        .replace('"platform",\n', '"platform",\n            "description": "Say \\"why\\" //",\n')
        .replace("first.\n", 'first.\n        {"id": "tiers", "layers": ["shop/money.py", "shop/tax.py"]},\n')
    )
    assert (settings_bytes(shop), added.data["violation_count"]) == (saved(expected), 1)
    shop.rules.delete("tiers")
    shop.rules.upsert("no-tax", to="shop/tax.py", description="")
    assert settings_bytes(shop) == saved(WRITTEN.replace('"shop/tax.py"', '["shop/tax.py"]'))


def test_comments_inside_a_list_stay(project):
    project.write("synapses.json", '{"rules": [{"id": "a", "to": [\n  "x", // Why.\n  "y",\n  "z" // And why.\n]}]}')
    project.rules.upsert("a", to="x,z,w")
    assert settings_bytes(project) == b'{"rules": [{"id": "a", "to": [\n  "x", // Why.\n  "z", // And why.\n  "w"\n]}]}'


def test_first_rule_makes_the_file_and_names_no_path_of_this_machine(shop):
    shop.rules.upsert("a", from_=str(shop.root / "shop/web.py"), to="shop/tax.py")
    assert json.loads(settings_bytes(shop)) == {"rules": [{"id": "a", "from": "shop/web.py", "to": "shop/tax.py"}]}
    assert shop.rules.upsert("a", to="shop/tax.py").data["changed"] is False


def test_root_is_taken_off_the_start_of_each_pattern_and_nowhere_else(shop):
    root = shop.root.as_posix()  # In a container it may be /app, and the pattern src/app/**.
    rule = shop.rules.upsert("a", to=[f"src{root}/**", f"!{root}/shop/tax.py"]).data["rule"]
    assert rule["to"] == [f"src{root}/**", "!shop/tax.py"]
    rule = shop.rules.upsert("b", layers=f"{root}/a + {root}/b|{root}/c").data["rule"]
    assert rule["layers"] == ["a + b|c"]


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_give_the_value_meant_and_keep_every_comment(seed):
    chance = random.Random(seed)

    def gap():
        return chance.choice(["", " ", "\n", "\n  ", f' // c{chance.random()} ,"}}\n', f"/* c{chance.random()} ] */"])

    for _ in range(40):
        value = {f"k{n}": chance.choice([1, "a//b", None, [], {"x": "}"}]) for n in range(chance.randrange(4))}
        entries = [f'{gap()}"{key}": {json.dumps(inner)}{gap()}' for key, inner in value.items()]
        text = "{" + ",".join(entries) + chance.choice(["", ","] if value else [""]) + gap() + "}"
        comments = [word for word in text.split() if word.startswith("c0")]
        for key in chance.sample(["k0", "k1", "k2", "new"], 3):
            if key in value and chance.random() < 0.6:
                text, _ = jsonc.without_entry(text, [key]), value.pop(key)
            else:
                text, value[key] = jsonc.with_value(text, [key], [{"a": 1}]), [{"a": 1}]
            assert jsonc.parse(text) == value
        assert [word for word in text.split() if word.startswith("c0")] == comments


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"from_": "a"}, "needs `to`, `layers`, `no_cycles`, or `paths`"),
        ({"to": "a", "layers": "a,b"}, "can be of one kind only"),
        ({"paths": "a"}, "needs a `description`"),
        ({"layers": "a"}, "at least two layers"),
        ({"layers": "a,b |"}, "an empty layer"),
        ({"to": "app/[z-a]"}, "bad path pattern"),
        ({"to": "package:"}, "only a prefix"),
        ({"to": "a\nb"}, "control character"),
        ({"to": "a", "severity": "fatal"}, "unknown severity 'fatal'"),
        ({"no_cycles": "a", "transitive": True}, "which need `to`"),
    ],
)
def test_bad_rule_is_refused_and_the_file_is_left(project, fields, cause):
    project.write("synapses.json", WRITTEN)
    with pytest.raises(SynapsesError, match=cause):
        project.rules.upsert("new", **fields)
    assert settings_bytes(project) == WRITTEN.encode()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"rules": [', "not valid JSON"),
        ('{"rules": {"id": "a"}}', "`rules`: Expected `array`"),
        ('{"rules": [{"id": "a", "to": "b"}, {"id": "a", "to": "c"}]}', "2 rules have the id 'a'"),
    ],
)
def test_malformed_file_is_not_written_over(project, text, cause):
    project.write("synapses.json", text)
    with pytest.raises(SynapsesError, match=cause):
        project.rules.upsert("new", to="a")
    assert settings_bytes(project) == text.encode()


@pytest.mark.parametrize(
    "change",
    [
        {"severity": "warning"},
        {"to": "shop/other.py"},
        {"from_": "shop/**,!shop/web.py"},
        {"to": "**"},
        {"transitive": False},
        {"description": "Obsolete."},
        None,
    ],
)
def test_agent_may_not_weaken_a_rule_unless_the_users_own_file_allows_it(project, change):
    rule = {"id": "a", "description": "Why.", "from": "shop/**", "to": "db/**", "transitive": True}
    project.configure(rules=[rule], agents={"may_weaken_rules": True})
    before = settings_bytes(project)

    def weaken():
        return (
            project.rules.upsert("a", **change, may_weaken=False)
            if change
            else project.rules.delete("a", may_weaken=False)
        )

    with pytest.raises(SynapsesError, match="for the user to decide"):
        weaken()
    assert settings_bytes(project) == before
    Path(os.environ["SYNAPSES_CONFIG"]).write_text('{"agents": {"may_weaken_rules": true}}')
    weaken()
    assert settings_bytes(project) != before


def test_agent_may_make_a_rule_stricter(project):
    project.configure(rules=[{"id": "a", "severity": "warning", "from": ["x", "!x/y"], "to": "db"}])
    stricter = {"severity": "error", "from_": "x", "to": "db,cache", "transitive": True, "description": "Why."}
    assert project.rules.upsert("a", **stricter, may_weaken=False).data["changed"]


def test_users_rules_add_to_the_projects_and_are_not_edited(project):
    Path(os.environ["SYNAPSES_CONFIG"]).write_text('{"rules": [{"id": "mine", "to": "package:pdb"}]}')
    project.configure(rules=[{"id": "ours", "to": "package:mock"}, {"id": "mine", "to": "package:nothing"}])
    assert [(rule["id"], rule["to"]) for rule in project.rules.list().data["rules"]] == [
        ("ours", "package:mock"),
        ("mine", "package:pdb"),
    ]
    with pytest.raises(SynapsesError, match="is in your own settings"):
        project.rules.delete("mine")
