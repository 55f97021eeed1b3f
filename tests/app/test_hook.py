"""The commit hook, under real `git commit` and the real pre-commit tool."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from synapses_graph.index import database
from workspace import PATIENCE, Workspace, names_in_index

REPOSITORY = Path(__file__).parents[2]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="the hooks here rely on file modes and links"),
]


@pytest.fixture
def repo(tmp_path):
    return Workspace(tmp_path / "it's a $repo").load("#- a.py\ndef first(): ...\n").commit()


def try_commit(project, name, *options):
    project.write("a.py", f"def {name}(): ...\n")
    return subprocess.run(["git", "commit", "-am", name, *options], cwd=project.root, capture_output=True, text=True)


def refreshes(project, name):
    done = try_commit(project, name)
    assert done.returncode == 0, done.stderr
    return name in names_in_index(project)


def write_hook(project, path, text, mode=0o755):
    project.write(path, text)
    (project.root / path).chmod(mode)
    return project.root / path


def test_commit_refreshes_the_index_and_stages_nothing(repo):
    assert json.loads(repo.run("hook", "install", "--json").stdout)["changed"]
    assert not json.loads(repo.run("hook", "install", "--json").stdout)["changed"]
    repo.write("untracked.py", "")
    done = try_commit(repo, "second")
    assert (done.returncode, done.stderr, "second" in names_in_index(repo)) == (0, "", True)
    assert repo.git("show", "--name-only", "--format=").split() == ["a.py"]
    assert repo.git("status", "--porcelain") == "?? untracked.py\n"
    repo.run("hook", "uninstall")
    assert not (repo.root / ".git/hooks/pre-commit").exists()
    assert not refreshes(repo, "third")
    assert repo.run("hook", "uninstall").stdout == "The hook was not installed.\n"


THEIRS = {
    "sh": "#!/bin/sh\nset -eu\necho ran >> ran.log\n[ ! -e refuse ]\nexit $?",
    "bash": "#!/usr/bin/env bash\necho ran >> ran.log # café\nexec test ! -e refuse\n",
    "no first line": "echo ran >> ran.log\n[ ! -e refuse ]\n",
    "shell, then python": f"#!/bin/sh\n'''exec' {sys.executable} \"$0\" \"$@\"\n' '''\nimport os\n"
    "open('ran.log', 'a').write('ran\\n')\nexit(os.path.exists('refuse'))\n",
    "python": f"#!{sys.executable}\nimport os\nopen('ran.log', 'a').write('ran\\n')\nexit(os.path.exists('refuse'))\n",
}


@pytest.mark.parametrize("kind", [*THEIRS, "link"])
def test_existing_hook_still_runs_still_decides_and_comes_back_whole(repo, kind):
    text, hook = THEIRS.get(kind, THEIRS["sh"]), repo.root / ".git/hooks/pre-commit"
    written = write_hook(repo, "pre-commit" if kind == "link" else hook, text, 0o750)
    if kind == "link":
        repo.commit()
        hook.symlink_to("../../pre-commit")
    for _ in range(2):
        assert repo.run("hook", "install").returncode == 0
    assert refreshes(repo, "second")
    assert (repo.root / "ran.log").read_text() == "ran\n"
    repo.write("refuse", "")
    assert try_commit(repo, "third").returncode == 1
    repo.run("hook", "uninstall")
    assert (written.read_text(), hook.stat().st_mode & 0o777, hook.is_symlink()) == (text, 0o750, kind == "link")
    assert [path.name for path in hook.parent.glob("*synapses*")] == []


def test_hook_that_is_switched_off_stays_off(repo):
    hook = write_hook(repo, ".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n", 0o644)
    repo.run("hook", "install")
    assert refreshes(repo, "second")
    repo.run("hook", "uninstall")
    assert (hook.read_text(), os.access(hook, os.X_OK)) == ("#!/bin/sh\nexit 1\n", False)


def test_what_the_user_adds_to_our_hook_survives_uninstalling(repo):
    repo.run("hook", "install")
    hook = repo.root / ".git/hooks/pre-commit"
    hook.write_text(hook.read_text() + "exit 1\n")
    repo.run("hook", "uninstall")
    assert try_commit(repo, "second").returncode == 1


def test_hooks_path_is_honoured_and_a_committed_hook_is_harmless_in_a_clone(repo, tmp_path):
    repo.git("config", "core.hooksPath", "tools/hooks")
    config = (repo.root / ".git/config").read_text()
    repo.run("hook", "install")
    assert refreshes(repo, "second")
    assert (repo.root / ".git/config").read_text() == config
    assert sys.executable not in (repo.root / "tools/hooks/pre-commit").read_text()
    repo.commit().git("clone", "--quiet", "--config=core.hooksPath=tools/hooks", ".", str(tmp_path / "clone"))
    clone = Workspace(tmp_path / "clone")
    assert (try_commit(clone, "third").stderr, names_in_index(clone)) == ("", set())


def test_husky_keeps_its_folder_and_runs_our_line(repo):
    repo.git("config", "core.hooksPath", ".husky/_")
    script = write_hook(repo, ".husky/pre-commit", "echo ran >> ran.log\n", 0o644)
    assert "husky is not set up" in repo.run("hook", "install").stdout
    assert (repo.git("config", "core.hooksPath"), (repo.root / ".husky/_").exists()) == (".husky/_\n", False)
    write_hook(repo, ".husky/_/pre-commit", '#!/bin/sh\nsh -e "$(dirname "$0")/../pre-commit"\n')
    assert refreshes(repo, "second")
    assert (repo.root / "ran.log").read_text() == "ran\n"
    repo.run("hook", "uninstall")
    assert script.read_text() == "echo ran >> ran.log\n"


def test_linked_worktree_can_install_and_gets_its_own_whole_index(repo, tmp_path):
    repo.write("b.py", "def untouched(): ...\n")
    repo.commit().git("worktree", "add", "--quiet", str(tmp_path / "tree"))
    tree = Workspace(tmp_path / "tree")
    assert tree.run("hook", "install").returncode == 0
    assert refreshes(repo, "in_main")
    Workspace(tree.root / "inner").load("#- c.py\ndef in_clone(): ...\n").commit()
    assert refreshes(tree, "in_tree")
    assert names_in_index(tree) >= {"untouched", "in_clone"}
    assert ("in_main" in names_in_index(tree), "in_tree" in names_in_index(repo)) == (False, False)
    assert repo.git("status", "--porcelain") == ""


def test_projects_in_one_repository_are_installed_apart(repo):
    inner = Workspace(repo.root / "web app; x").load("#- w.py\ndef in_web(): ...\n")
    repo.run("hook", "install")
    repo.run("hook", "install", "--path", str(inner.root))
    repo.run("hook", "uninstall")
    assert not refreshes(repo, "second")
    assert "in_web" in names_in_index(inner)


def break_launcher(repo):
    launcher = repo.root / ".git/synapses/pre-commit"
    launcher.write_text(launcher.read_text().replace(sys.executable, "/uninstalled/python"))


def make_foreign(repo):
    repo.index()
    connection = database.open_db(repo.root / ".synapses/index.db")
    database.write_index_header(connection, database.IndexHeader("newer"))
    connection.close()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda repo: repo.write("synapses.json", "{oops"), "is not valid JSON"),
        (lambda repo: repo.configure(limits={"max_files": 1}), "more than 1 files"),
        (make_foreign, "another version"),
    ],
)
def test_without_rules_an_internal_error_is_a_warning_and_the_commit_goes_on(repo, fault, words):
    write_hook(repo, ".git/hooks/pre-commit", "#!/bin/sh -e\n")
    repo.run("hook", "install")
    fault(repo)
    done = try_commit(repo, "second")
    assert (done.returncode, done.stderr.count("\n"), words in done.stderr) == (0, 1, True), done.stderr
    assert repo.run("hook", "run").returncode == 0


NO_DB = {"id": "no-db", "from": "web", "to": "db"}
BAN = {"id": "no-pdb", "to": "package:pdb"}


def test_staged_violation_refuses_the_commit_and_an_old_or_unstaged_one_does_not(repo):
    def commit(*options):
        return subprocess.run(["git", "commit", "-m", "x", *options], cwd=repo.root, capture_output=True, text=True)

    repo.load("#- old.py\nimport pdb\n#- b.py\n").configure(rules=[BAN])
    write_hook(repo.commit(), ".git/hooks/pre-commit", "#!/bin/sh -e\n")
    repo.run("hook", "install")
    repo.write("b.py", "\nimport pdb\n")
    repo.git("add", "b.py")
    repo.write("b.py", "# Mended, but not staged.\n")
    refused = commit()
    assert (refused.returncode, "- b.py:2 imports pdb" in refused.stderr, "old.py" in refused.stderr) == (
        1,
        True,
        False,
    )
    repo.git("add", "b.py")
    repo.write("a.py", "import pdb\n")
    assert "- a.py:1 imports pdb" in commit("--all").stderr  # git stages this in a file of its own.
    assert (commit().returncode, repo.git("status", "--porcelain")) == (0, " M a.py\n")


def test_rules_hold_with_another_versions_index_and_before_the_first_commit(project):
    project.load("#- a.py\nimport pdb\n").configure(rules=[BAN])
    project.git("init", "--quiet")
    project.git("add", "--all")
    make_foreign(project)
    done = project.run("hook", "run")
    assert (done.returncode, "- a.py:1 imports pdb" in done.stdout, done.stderr) == (1, True, "")


@pytest.fixture
def ruled(repo):
    repo.load("#- web/a.py\n#- db/engine.py\n").configure(rules=[NO_DB])
    repo.commit().run("hook", "install")
    return repo


def commit_of(project, text):
    project.write("web/a.py", text)
    project.git("add", "--all")
    return subprocess.run(["git", "commit", "-m", "x"], cwd=project.root, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("layer", "setting"),
    [
        ("own", {"context": {"token_budget": "8000"}}),
        ("own", {"projects": []}),
        ("own", None),
        ("block", {"brain": {"max_tier": 9, "model": "m"}}),
        ("project", {"limits": {"hook_seconds": "soon"}, "sandbox": 1}),
        ("project", {"exclude": "docs", "state": {"url": 5}}),
    ],
)
def test_mistyped_unrelated_setting_leaves_the_rules_on(ruled, layer, setting):
    if layer == "project":
        ruled.configure(rules=[NO_DB], **setting)
    else:
        own = {"projects": {str(ruled.root): setting}} if layer == "block" else setting
        Path(os.environ["SYNAPSES_CONFIG"]).write_text(json.dumps(own) if own else "{oops")
    refused = commit_of(ruled, "import db.engine\n")
    assert (refused.returncode, "web/a.py:1 imports db/engine.py" in refused.stderr) == (1, True), refused.stderr
    taken = commit_of(ruled, "X = 1\n")
    assert (taken.returncode, "goes on without that setting" in taken.stderr) == (0, True)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda repo: repo.write("synapses.json", json.dumps({"rules": [NO_DB]})[:-1]), "is not valid JSON"),
        (lambda repo: repo.configure(rules=[NO_DB | {"severity": "fatal"}]), "`rules[0].severity`"),
        (lambda repo: repo.write("synapses.json", "{oops"), "is not valid JSON"),
        (lambda repo: repo.configure(rule=[NO_DB]), "unknown key 'rule'"),
        (lambda repo: repo.write("synapses.json", json.dumps({"rules": [NO_DB]})[:-1] + ',"rules":[]}'), "duplicate"),
        (lambda repo: repo.configure(rules=[NO_DB], limits={"max_files": 1}), "more than 1 files"),
        (lambda repo: repo.configure(rules=[NO_DB], limits={"hook_seconds": 0.001}), "limits.hook_seconds"),
        (lambda repo: repo.git("mv", "db", "storage"), "'db' matches no file"),
        (lambda repo: repo.write("web/big.py", f"X = '{'x' * 30_000}'"), "web/big.py: minified"),
    ],
)
def test_commit_is_refused_when_a_rule_cannot_be_checked(ruled, fault, words):
    fault(ruled)
    done = commit_of(ruled, "X = 1\n")
    assert (done.returncode, words in done.stderr, "--no-verify" in done.stderr) == (1, True, True), done.stderr


def test_rules_that_only_warn_never_refuse_a_commit(ruled):
    ruled.configure(rules=[NO_DB | {"severity": "warning"}], limits={"max_files": 1})
    done = commit_of(ruled, "X = 1\n")
    assert (done.returncode, "a check of the rules" in done.stderr) == (0, True)


def test_launcher_says_when_synapses_is_gone(ruled):
    break_launcher(ruled)
    done = commit_of(ruled, "import db.engine\n")
    assert (done.returncode, "the rules were not checked" in done.stderr) == (0, True)


def test_sparse_checkout_can_commit_and_is_held_to_a_target_that_it_lacks(ruled):
    ruled.load("#- jobs/night.py\n").configure(rules=[{"id": "no-db", "to": "db"}])
    ruled.commit().git("sparse-checkout", "set", "web")
    assert (commit_of(ruled, "X = 1\n").stderr, commit_of(ruled, "import db.engine\n").returncode) == ("", 1)


@pytest.mark.parametrize("sharing", ["global", "local", "link"])
def test_uninstall_leaves_the_check_of_a_repository_that_shares_the_hook(tmp_path, monkeypatch, sharing):
    (shared := tmp_path / "hooks").mkdir()
    if sharing == "global":
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    one, other = (Workspace(tmp_path / name).load("#- web/a.py\n#- db/engine.py\n") for name in "ab")
    for each in (one, other):
        each.configure(rules=[NO_DB])
        each.commit()
        if sharing == "link":
            shutil.rmtree(each.root / ".git/hooks")
            (each.root / ".git/hooks").symlink_to(shared)
        else:
            each.git("config", f"--{sharing}", "core.hooksPath", str(shared))
        each.run("hook", "install")
    done = json.loads(one.run("hook", "uninstall", "--json").stdout)
    assert (done["installed"], done["changed"]) == (False, True)
    assert [commit_of(each, "import db.engine\n").returncode for each in (one, other)] == [0, 1]


@pytest.mark.parametrize(("place", "is_noted"), [("far/away", True), ("beside", False), ("it's a $repo/inner", False)])
def test_uninstall_leaves_its_own_hook_to_a_repository_that_borrows_it(ruled, tmp_path, place, is_noted):
    (tmp_path / place).mkdir(parents=True)
    other = Workspace(tmp_path / place).load("#- web/a.py\n#- db/engine.py\n")
    other.configure(rules=[NO_DB])
    other.commit().git("config", "core.hooksPath", str(ruled.root / ".git/hooks"))
    other.run("hook", "install")
    if not is_noted:
        (ruled.root / ".git/synapses/hook-users").unlink()
    assert "runs it too" in ruled.run("hook", "uninstall").stdout
    assert commit_of(other, "import db.engine\n").returncode == 1
    other.run("hook", "uninstall")
    ruled.run("hook", "uninstall")
    assert not (ruled.root / ".git/hooks/pre-commit").exists()


def test_uninstall_leaves_a_line_that_git_tracks_for_the_other_clones(ruled):
    ruled.git("config", "core.hooksPath", "hooks")
    ruled.run("hook", "install")
    ruled.commit().run("hook", "uninstall")
    assert (ruled.git("status", "--porcelain"), commit_of(ruled, "import db.engine\n").returncode) == ("", 0)


def test_uninstall_reads_the_launcher_of_an_earlier_release(ruled):
    launcher, run = ruled.root / ".git/synapses/pre-commit", f"run {sys.executable} -P -m synapses hook run --path"
    head = '# Written by `synapses hook install`.\nrun() { "$@" --refusal-code 86 || [ $? != 86 ] || exit 86; }\n'
    launcher.write_text(f"{head}{run} .\n{run} ./web\n")
    ruled.run("hook", "uninstall", "--path", "web")
    assert commit_of(ruled, "import db.engine\n").returncode == 1
    ruled.run("hook", "uninstall")
    assert not (ruled.root / ".git/hooks/pre-commit").exists()


def test_refresh_that_takes_too_long_finishes_after_the_commit(repo):
    repo.configure(limits={"hook_seconds": 0.001})
    repo.run("hook", "install")
    done, deadline = try_commit(repo, "second"), time.monotonic() + PATIENCE
    assert (done.returncode, "limits.hook_seconds" in done.stderr) == (0, True)
    while "second" not in names_in_index(repo):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("cause", ["goes by its own name", "git tracks it"])
def test_hook_that_renaming_would_switch_off_is_left_alone(repo, cause):
    repo.git("config", "core.hooksPath", "hooks")
    if cause == "git tracks it":
        write_hook(repo, "hooks/pre-commit", THEIRS["python"])
        repo.commit()
    else:
        write_hook(repo, "hooks/any", '#!/bin/sh\nexec "checks/$(basename "$0")"\n')
        (repo.root / "hooks/pre-commit").symlink_to("any")
    before = {file: file.read_bytes() for file in (repo.root / "hooks").iterdir()}
    done = repo.run("hook", "install")
    assert (done.returncode, cause in done.stderr) == (2, True)
    assert {file: file.read_bytes() for file in (repo.root / "hooks").iterdir()} == before


def test_commit_does_not_wait_for_another_writer(repo):
    repo.run("hook", "install")
    with repo.another_writer():
        done = try_commit(repo, "second")
    assert (done.returncode, done.stderr) == (0, "")


def test_install_says_why_it_cannot(repo, project):
    repo.git("config", "core.hooksPath", os.devnull)
    for where, cause in ((project, "not in a git repository"), (repo, "hooks are switched off")):
        done = where.run("hook", "install")
        assert (done.returncode, cause in done.stderr) == (2, True)


def pre_commit(project, *arguments):
    subprocess.run([sys.executable, "-m", "pre_commit", *arguments], cwd=project.root, check=True, capture_output=True)


@pytest.mark.parametrize("ours_first", [True, False])
def test_hook_and_the_pre_commit_tool_share_the_file(repo, ours_first):
    refuse = {"id": "no", "name": "no", "entry": "refused", "language": "pygrep"}
    repo.write(
        ".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": [refuse | {"files": "py$"}]}]})
    )
    repo.commit()
    if ours_first:
        repo.run("hook", "install")
    pre_commit(repo, "install")
    repo.run("hook", "install")
    assert refreshes(repo, "second")
    assert try_commit(repo, "refused").returncode == 1
    repo.run("hook", "uninstall")
    assert not refreshes(repo, "third")
    assert try_commit(repo, "refused").returncode == 1


def test_renamed_hook_outlives_an_install_of_the_pre_commit_tool(repo):
    repo.write(".pre-commit-config.yaml", "repos: []\n")
    write_hook(repo.commit(), ".git/hooks/pre-commit", THEIRS["python"])
    repo.write("refuse", "")
    repo.run("hook", "install")
    pre_commit(repo, "install")
    assert try_commit(repo, "second").returncode == 1
    repo.run("hook", "uninstall")
    assert try_commit(repo, "second").returncode == 1
    assert (repo.root / "ran.log").read_text() == "ran\nran\n"


def test_pre_commit_tool_runs_our_manifest(repo, tmp_path, monkeypatch):
    """It is told to use the Synapses under test. Installing one from the manifest is left to `.ci/run`."""
    source = Workspace(tmp_path / "source")
    shutil.copy(REPOSITORY / ".pre-commit-hooks.yaml", source.root)
    revision = source.commit().git("rev-parse", "HEAD").strip()
    hooks = [{"id": "synapses", "language": "system"}]
    repo.write(
        ".pre-commit-config.yaml", json.dumps({"repos": [{"repo": str(source.root), "rev": revision, "hooks": hooks}]})
    )
    repo.commit()
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    pre_commit(repo, "install")
    assert refreshes(repo, "second")
    repo.write("synapses.json", "{oops")
    assert not refreshes(repo, "third")


RULED = """
#- svc/synapses.json
{"rules": [{"id": "no-db", "from": "web.py", "to": "db.py"}]}
#- svc/web.py
#- svc/db.py
X = 1
"""


def refuses_violation(repo, folder):
    repo.write(f"{folder}/web.py", "import db\n")
    done = try_commit(repo, "broken")
    repo.write(f"{folder}/web.py", "")
    return done.returncode == 1 and "web.py:1 imports db.py" in done.stderr


@pytest.mark.parametrize("move", ["staged", "committed", "twice", "by commit --all", "old folder reused"])
def test_hook_follows_a_project_that_git_has_moved(repo, move):
    repo.load(RULED).commit().run("hook", "install", "--path", "svc")
    if move == "by commit --all":
        (repo.root / "svc").rename(repo.root / "api")
        repo.git("add", "api")
    else:
        repo.git("mv", "svc", "between" if move == "twice" else "api")
    if move == "twice":
        repo.commit().git("mv", "between", "api")
    if move == "old folder reused":
        repo.write("svc/notes.txt", "")
    if move in ("committed", "twice", "old folder reused"):
        repo.commit()
    assert refuses_violation(repo, "api")


def test_hook_of_a_moved_project_serves_older_branches_and_can_be_uninstalled(repo):
    repo.load(RULED).commit().git("branch", "old")
    repo.git("mv", "svc", "api")
    repo.commit().run("hook", "install", "--path", "api")
    repo.git("switch", "old")
    assert refuses_violation(repo, "svc")
    repo.run("hook", "uninstall", "--path", "svc")
    assert not (repo.root / ".git/hooks/pre-commit").exists()
