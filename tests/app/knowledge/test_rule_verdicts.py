"""A check passes only if it could have failed: its rules match something, and it read what they cover."""

import json

import pytest

from synapses import SynapsesError
from synapses.config.settings import user_file
from workspace import Workspace

NO_DB = {"id": "no-db", "from": "web", "to": "db"}
SKIPPED = f"LOGO = '{'x' * 30_000}'\n"


@pytest.fixture
def app(project):
    project.load("#- web/a.py\n#- db/engine.py\ndef query(): ...\n#- jobs/night.py\n").configure(rules=[NO_DB])
    return project.commit()


def check(project, *rules, **options):
    if rules:
        project.configure(rules=[{"id": f"r{number}"} | rule for number, rule in enumerate(rules)])
    return project.rules.check(**options).data


def unread(project, *rules, **options):
    data = check(project, *rules, **options)
    assert (data["passed"], data["problems"]) == (not (data["unread"] or data["violations"]), [])
    return [file["path"] for file in data["unread"]]


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ({"from": "webb", "to": "db"}, "'webb' matches no file"),
        ({"from": "web", "to": ["db", "cache/**"]}, "'cache/**' matches no file"),
        ({"to": "db/engine.py::gone"}, "'db/engine.py::gone' matches no file"),
        ({"to": "requests"}, "write 'package:requests'"),
        ({"from": "old", "to": "db"}, "'old' matches no source file"),
        ({"from": "web", "to": "old"}, "'old' matches no source file"),
        ({"from": ["web", "!**/*.py"], "to": "db"}, "its exceptions leave no file of 'web'"),
        ({"layers": ["web", "services", "db"]}, "'services' matches no file"),
        ({"layers": ["web | api", "db"]}, "'api' matches no file"),
        ({"layers": ["**/*.py", "db"]}, "'db' has no file that an earlier layer has not taken"),
        ({"no_cycles": "app/*/"}, "'app/*/' matches no file"),
    ],
)
def test_pattern_that_matches_nothing_fails_an_error_rule_and_warns_of_another(app, rule, problem):
    app.write("old/README.md", "Moved.")
    data = check(app, rule)
    assert (data["passed"], len(data["problems"]), problem in data["problems"][0]) == (False, 1, True)
    assert problem in app.rules.check().markdown
    assert app.rules.list().data["warnings"] == data["problems"]
    lenient = check(app, rule | {"severity": "warning"})
    assert (lenient["passed"], lenient["warnings"]) == (True, data["problems"])


@pytest.mark.parametrize(
    ("rule", "warnings"),
    [
        ({"from": "web", "to": "package:requests"}, 0),
        ({"from": "web", "to": "flask"}, 1),
        ({"to": "os.system"}, 1),
        ({"to": "eval"}, 1),
        ({"from": ["web", "!web/legacy"], "to": "db"}, 1),
        ({"paths": "billing/**", "description": "Be kind."}, 1),
    ],
)
def test_rule_that_can_still_fail_passes(app, rule, warnings):
    app.write("jobs/night.py", "import flask\n")
    data = check(app, rule)
    assert (data["passed"], len(data["warnings"])) == (True, warnings)


def test_ignored_code_can_be_forbidden_and_does_not_keep_a_moved_folder_alive(app):
    app.load("#- .gitignore\ngenerated/\n*_pb2.py\n")
    rule = {"from": "web", "to": ["db", "generated/**"]}
    assert check(app, rule)["passed"]
    app.load("#- generated/client.ts\n#- db/rows_pb2.py\n#- web/a.py\nimport db.rows_pb2\n")
    app.write("web/b.ts", "import '../generated/client'\n")
    assert [violation["target"] for violation in check(app)["violations"]] == ["db/rows_pb2.py", "generated/client.ts"]
    app.git("mv", "db/engine.py", "jobs")
    assert "'db' matches no" in check(app)["problems"][0]


def test_unresolved_call_with_a_forbidden_name_is_reported_and_breaks_nothing(app):
    app.load("#- db/engine.py\nclass Engine:\n    def flush(self): ...\n#- web/a.py\ndef f(store): store.flush()\n")
    data = check(app, {"from": "web", "to": "Engine.flush"})
    assert (data["passed"], data["warnings"]) == (
        True,
        ["rule 'r0': unresolved calls could mean Engine.flush, at web/a.py:1"],
    )


def test_moved_folder_is_not_taken_for_the_standard_module_of_its_name(app):
    app.load("#- email/send.py\n").commit().git("mv", "email", "mail")
    assert not check(app, {"from": "web", "to": "email"})["passed"]


def test_users_rule_for_all_projects_need_not_match_and_one_for_this_project_must(app):
    rules = {"rules": [{"id": "mine", "from": "ui/**", "to": "store/**"}]}
    user_file().write_text(json.dumps(rules))
    assert check(app)["passed"]
    user_file().write_text(json.dumps({"projects": {str(app.root): rules}}))
    assert (check(app)["passed"], check(app.worktree("tree"))["passed"]) == (False, False)


def test_rule_about_code_that_is_not_staged_yet_lets_another_commit_pass(app):
    app.write("api/new.py", "")
    assert check(app, NO_DB, {"from": "api", "to": "db"}, diff="staged")["passed"]
    app.git("add", "synapses.json")
    assert not check(app, diff="staged")["passed"]


RULE = json.dumps(NO_DB)[1:-1]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (f'{{"rules": [{{{RULE}}}], "rules": []}}', "duplicate key 'rules'"),
        (f'// Ours.\n{{"rules": [{{{RULE}, to: "jobs"}}],}}', "duplicate key 'to'"),
        ('{"limits": {"max_files": 50, "max_files": 60}}', "duplicate key 'max_files'"),
        (f'{{"rules": [{{{RULE}, "transitve": true}}]}}', "the nearest is 'rules.transitive'"),
        (f'{{"Rules": [{{{RULE}}}]}}', "unknown key 'Rules'"),
        (f'{{"bans": [{{{RULE}}}]}}', "unknown key 'bans'"),
        (f'{{"context": {{"rules": [{{{RULE}}}]}}}}', "unknown key 'context.rules'"),
    ],
)
def test_duplicate_or_mistyped_key_fails_the_check_and_spares_packets(app, text, problem):
    app.write("synapses.json", text)
    data = check(app)
    assert (data["passed"], problem in data["problems"][0]) == (False, True)
    assert app.context("query").data["entities"]
    with pytest.raises(SynapsesError, match="a rule may be lost"):
        app.rules.update_baseline()


def test_comment_key_in_a_rule_and_an_unrelated_unknown_key_pass(app):
    app.configure(rules=[NO_DB | {"$comment": "Ours."}], colour="blue")
    assert check(app)["passed"]


def test_skipped_file_fails_the_check_until_it_is_excluded(app):
    app.write("web/page.py", SKIPPED)
    done = app.run("rules", "check")
    assert (done.returncode, done.stdout.startswith("Not passed: 1 file could not be read.")) == (1, True)
    assert "- web/page.py: minified" in done.stdout
    assert "add it to `exclude`" in done.stdout
    lenient = check(app, NO_DB | {"severity": "warning"})
    assert (lenient["passed"], len(lenient["unread"])) == (True, 1)
    app.configure(rules=[NO_DB], exclude=["web/page.py"])
    assert unread(app) == []


def test_file_that_could_not_break_the_rule_changes_nothing(app):
    for path in ("web/vendor.js", "web/logo.png", "web/rows.json", "jobs/big.py", "db/big.py", "db/README.md"):
        app.write(path, SKIPPED * 2)
    app.write("web/tool.pl", "print 1;\n")
    assert unread(app) == unread(app, {"from": "web", "to": "package:requests"}) == []
    assert unread(app, {"layers": ["jobs", "web", "db/engine.py"]}) == unread(app, {"no_cycles": ["web", "db"]}) == []
    assert unread(app, {"to": "db"}) == ["jobs/big.py"]
    app.write("web/vendor.js", f"require('fs'); eval(os('Too many requests', system)); {SKIPPED}")
    assert unread(app, {"to": ["package:os", "package:os.system", "package:requests"]}) == []
    assert unread(app, {"to": "package:fs"}) == unread(app, {"to": "package:eval"}) == ["web/vendor.js"]


def test_skipped_file_counts_on_the_way_to_the_target_and_in_a_cycle(app):
    app.load(f"#- hub.py\n{SKIPPED}#- unused.py\n{SKIPPED}#- web/a.py\nimport hub\n")
    assert unread(app) == []
    for rule in (NO_DB | {"transitive": True}, {"layers": ["db", "web"]}, {"no_cycles": True}):
        assert unread(app, rule) == ["hub.py"]


def test_skipped_target_counts_where_it_can_be_used_without_an_import(app):
    app.load(f"#- j/Engine.java\n{SKIPPED}#- j/Page.java\nclass Page {{}}\n#- db/big.py\ndef flush(): ...\n{SKIPPED}")
    rule = {"from": "j/Page.java", "to": "j/Engine.java"}
    assert unread(app, rule) == []
    app.write("j/Page.java", "class Page { Engine e; }\n")
    assert (unread(app, rule), unread(app, {"from": "web", "to": "flush"})) == (["j/Engine.java"], ["db/big.py"])


@pytest.mark.parametrize(
    "rule", [{"from": "ui", "to": "store"}, {"layers": ["store", "ui"]}, {"from": "ui", "to": "package:http"}]
)
def test_rule_over_a_language_that_is_not_parsed_does_not_pass(app, rule):
    app.load("#- ui/page.dart\nvoid main() {}\n#- store/rows.dart\nclass Rows {}\n")
    assert check(app, rule)["unread"] == [{"path": "ui/page.dart", "reason": "Dart is not parsed"}]


@pytest.mark.parametrize(
    ("path", "text", "counts"),
    [
        ("web/b.py", "def f(:\n    db = 1  # import db.engine\n    return query(db)\n", False),
        ("web/b.py", "import os\nx = = 1\nengine = 'db'\n", False),
        ("web/b.py", "from db.engine imprt query\n", True),
        ("web/b.ts", "import ??? ] from '../db/rows'\n", True),
    ],
)
def test_partly_parsed_file_counts_only_if_an_import_may_be_lost(app, path, text, counts):
    app.load(f"#- {path}\n{text}#- db/rows.ts\nexport {{}}\n")
    data = check(app)
    assert (data["passed"], bool(data["unread"] or data["violations"])) == (not counts, counts)


def test_manifest_that_cannot_be_read_counts(app):
    app.load("#- tsconfig.json\n{oops\n")
    assert unread(app) == []
    app.load("#- web/b.ts\nimport '@db/rows'\n#- db/rows.ts\nexport {}\n")
    assert unread(app) == ["tsconfig.json"]


def test_diff_counts_only_unread_files_that_it_touches_or_newly_leads_to(app):
    app.load(f"#- web/page.py\n{SKIPPED}#- hub.py\n{SKIPPED}").configure(rules=[NO_DB | {"transitive": True}])
    app.commit().write("web/a.py", "X = 1\n")
    assert unread(app, diff="working") == []
    app.write("web/a.py", "import hub\n")
    assert unread(app, diff="working") == ["hub.py"]
    app.commit().write("web/a.py", "import hub\nX = 1\n")
    assert unread(app, diff="working") == []
    app.write("jobs/night.py", "import db.engine\n")
    assert (unread(app, diff="working"), unread(app, diff="staged")) == (["web/page.py"], [])
    app.commit().write("web/page.py", SKIPPED * 2)
    app.git("add", "--all")
    assert unread(app, diff="staged") == ["web/page.py"]


def test_sparse_checkout_keeps_its_baseline_and_is_not_told_to_drop_it(app):
    app.load("#- web/a.py\nimport db.engine\n#- jobs/night.py\nimport db.engine\n")
    app.configure(rules=[{"id": "no-db", "to": "db"}])
    app.rules.update_baseline()
    app.commit().git("sparse-checkout", "set", "jobs", "db")
    data = check(app)
    assert (data["unread"], data["baselined"], data["warnings"]) == (
        [{"path": "web/a.py", "reason": "outside the sparse checkout"}],
        1,
        [],
    )
    app.write("jobs/night.py", "")
    assert (unread(app, diff="working"), app.rules.update_baseline().data["kept"]) == ([], 1)
    entries = json.loads((app.root / "synapses.baseline.json").read_text())["violations"]
    assert [entry["path"] for entry in entries] == ["web/a.py"]


def test_in_a_sparse_checkout_a_symbol_may_be_unread_and_a_folder_can_still_be_lost(app):
    app.configure(rules=[{"id": "a", "from": "web", "to": "query"}, {"id": "b", "from": "web", "to": "jobs"}])
    app.commit().git("sparse-checkout", "set", "web", "jobs", "tasks")
    app.write("web/a.py", "X = 1\n")
    assert (unread(app), unread(app, diff="working")) == (["db/engine.py"], [])
    app.write("web/a.py", "from db.engine import query\n")
    assert unread(app, diff="working") == ["db/engine.py"]
    app.git("mv", "jobs", "tasks")
    assert "'jobs' matches no file" in check(app, diff="staged")["problems"][0]


def test_many_unread_files_stay_within_the_budget(app):
    for number in range(60):
        app.write(f"web/page_{number}.py", SKIPPED)
    reply = app.rules.check(budget=100)
    assert (len(reply.markdown) <= 350, reply.data["unread_count"], len(reply.data["unread"]) < 10) == (True, 60, True)
    assert len(check(app)["unread"]) == 60


@pytest.fixture
def plugin(app, tmp_path):
    source = Workspace(tmp_path / "source").load("#- old.py\nimport db.engine\nX = 1\n").commit()
    app.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", str(source.root), "web/plugin")
    app.commit()
    return Workspace(app.root / "web/plugin")


def test_diff_reaches_into_a_submodule_and_follows_its_renames(app, plugin):
    def paths(diff):
        return [violation["path"] for violation in check(app, diff=diff)["violations"]]

    plugin.git("mv", "old.py", "moved.py")
    plugin.write("new.py", "import db.engine\n")
    assert (paths("working"), paths("staged")) == (["web/plugin/new.py"], [])
    plugin.commit()
    app.git("add", "--all")
    assert paths("staged") == ["web/plugin/new.py"]
    app.commit()
    assert (paths("HEAD~1..HEAD"), paths("working")) == (["web/plugin/new.py"], [])


def test_submodule_that_is_not_checked_out_is_unread_and_keeps_its_baseline(app, plugin):
    app.rules.update_baseline()
    newer = plugin.commit().git("rev-parse", "HEAD").strip()
    app.git("submodule", "deinit", "--quiet", "--force", "web/plugin")
    assert (unread(app), unread(app, diff="staged")) == (["web/plugin/"], [])
    assert app.rules.update_baseline().data["kept"] == 1
    app.git("update-index", "--cacheinfo", f"160000,{newer},web/plugin")
    assert unread(app, diff="staged") == ["web/plugin/"]
    assert unread(app, {"from": "jobs", "to": "db"}) == []


def test_exclude_that_is_not_staged_does_not_hide_a_staged_change(app):
    app.write("web/b.py", "import db.engine\n")
    app.git("add", "--all")
    app.configure(rules=[NO_DB], exclude=["web/b.py"])
    data = check(app, diff="staged")
    assert not data["passed"]
    assert "leaves web/b.py out of the check" in data["problems"][0]
    app.git("add", "--all")
    assert check(app, diff="staged")["passed"]
    app.configure(rules=[NO_DB], exclude=["web/b.py", "jobs"])
    assert check(app, diff="staged")["passed"]


@pytest.mark.parametrize("name", ['f"db.{name}"', '"db." + name', '"db.%s" % name', '"db.{}".format(name)'])
def test_import_of_a_computed_module_depends_on_its_package(app, name):
    app.write("web/a.py", f"import importlib\ndef load(name):\n    return importlib.import_module({name})\n")
    assert [each["path"] for each in check(app)["violations"]] == ["web/a.py"]
