import os
import shutil
import subprocess
import sys

import pytest

from synapses import SynapsesError
from synapses_graph.index.index import Index
from synapses_graph.languages import is_indexable
from synapses_graph.sources.changes import compute_diff
from synapses_graph.sources.git_tree import GitTree
from synapses_graph.sources.snapshot import FileLimits
from workspace import Workspace

TREE = """
#- .gitignore
*_gen.py
!keep_gen.py
/secret/
#- app.py
#- a_gen.py
#- keep_gen.py
#- secret/x.py
#- pkg/build/tool.py
#- pkg/secret/y.py
#- web/.gitignore
out/
#- web/out/bundle.py
#- web/view.py
#- node_modules/dep/setup.py
#- env/pyvenv.cfg
#- env/bin/activate_this.py
#- notes.bin
"""


@pytest.mark.parametrize("in_git", [True, False])
def test_ignore_rules_hold_with_and_without_git(project, in_git):
    if in_git:
        project.commit()
    assert project.load(TREE).files() == [
        "app.py",
        "keep_gen.py",
        "pkg/build/tool.py",
        "pkg/secret/y.py",
        "web/view.py",
    ]


def test_tracked_untracked_and_deleted_files(project):
    project.load("#- kept.py\n#- deleted.py\n#- node_modules/patched.py\n").commit()
    (project.root / "deleted.py").unlink()
    project.write("new.py", "")
    assert project.files() == ["kept.py", "new.py", "node_modules/patched.py"]
    assert project.git("status", "--porcelain").split() == ["D", "deleted.py", "??", "new.py"]


def test_inner_clone_is_indexed_but_an_inner_worktree_is_not(project):
    project.load("#- app.py\n").commit()
    Workspace(project.root / "inner").load("#- .gitignore\nskip.py\n#- lib.py\n#- skip.py\n").commit()
    project.git("worktree", "add", "--quiet", "trees/copy")
    assert project.files() == ["app.py", "inner/lib.py"]


def test_submodule_is_indexed_and_its_checkouts_are_seen(project, tmp_path):
    library = Workspace(tmp_path / "library").load("#- a.py\ndef old(): ...\n").commit()
    library.load("#- a.py\ndef new(): ...\n").commit()
    project.commit().git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", str(library.root), "lib")
    assert "lib/a.py::new" in project.commit().symbols()
    project.git("-C", "lib", "checkout", "--quiet", "HEAD~")
    assert list(project.symbols()) == ["lib/a.py", "lib/a.py::old"]


@pytest.mark.skipif(sys.platform == "win32", reason="the fake git is a shell script")
def test_git_cannot_read_our_input(project, tmp_path):
    tools = Workspace(tmp_path / "bin")
    tools.write("git", f'#!/bin/sh\ncat >>"{tmp_path}/read"\nexec "{shutil.which("git")}" "$@"\n')
    (tools.root / "git").chmod(0o755)
    environment = os.environ | {"PATH": f"{tools.root}{os.pathsep}{os.environ['PATH']}"}
    assert project.load("#- a.py\n").commit().run("impact", input="a message", env=environment).returncode == 0
    assert "a message" not in (tmp_path / "read").read_text()


def test_diff_lists_the_files_once_and_finds_those_that_git_passes_over(project, monkeypatch):
    project.load("#- assumed.py\n#- same.py\n#- skipped.py\n").commit()
    project.git("update-index", "--assume-unchanged", "assumed.py")
    project.git("update-index", "--skip-worktree", "skipped.py")
    edited, commands, run = ["assumed.py", "new.py", "skipped.py"], [], subprocess.run
    for path in edited:
        project.write(path, "x = 1\n")
    monkeypatch.setattr(subprocess, "run", lambda words, **options: commands.append(words) or run(words, **options))
    diff = compute_diff(project.root, "working", is_indexable, lambda path: (project.root / path).read_text())
    assert [change.path for change in diff.changes] == edited
    assert sum("ls-files" in command for command in commands) == 1


def test_folder_that_its_repository_ignores_can_be_a_project(project):
    project.load("#- .gitignore\nrefs/\n#- refs/lib/a.py\n").commit()
    assert Workspace(project.root / "refs/lib").files() == ["a.py"]


def test_inherited_git_variables_are_not_followed(project, tmp_path, monkeypatch):
    other = Workspace(tmp_path / "other").load("#- theirs.py\n#- .git/info/exclude\nours.py\n")
    other.git("init", "--quiet")
    project.commit().write("ours.py", "")
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    assert project.files() == ["ours.py"]


def test_include_and_exclude(project):
    project.load("#- src/a.py\n#- src/gen/b.py\n#- tools/c.py\n")
    project.configure(include=["src/"], exclude=["gen/"])
    assert project.files() == ["src/a.py"]
    project.configure()
    assert project.files() == ["src/a.py", "src/gen/b.py", "synapses.json", "tools/c.py"]


def test_pattern_matches_either_spelling_of_an_accent(project):
    project.load("#- ge\u0301n/a.py\n#- caf\u00e9/b.py\n").configure(exclude=["g\u00e9n/", "cafe\u0301/"])
    assert project.files() == ["synapses.json"]


def test_no_read_leaves_the_root(project, tmp_path):
    outside = Workspace(tmp_path / "outside").load("#- a.py\ndef private(): ...\n")
    project.load("#- pkg/a.py\n").commit()
    (project.root / "pkg/a.py").unlink()
    (project.root / "pkg").rmdir()
    (project.root / "pkg").symlink_to(outside.root)
    (project.root / "link.py").symlink_to(outside.root / "a.py")
    (project.root / "up").symlink_to("..")
    assert [skipped["path"] for skipped in project.index().data["skipped"]] == ["link.py", "pkg", "pkg/a.py", "up"]
    assert project.symbols() == {}


def test_files_that_are_not_source_are_skipped_with_the_reason(project):
    project.configure(limits={"max_file_bytes": 100_000})
    project.write("big.py", "x = 1\n" * 20_000)
    project.write("binary.py", b"\0\1\2")
    project.write("minified.py", "x=1;" * 10_000)
    project.write("new\nline.py", "")
    project.write(os.fsdecode(b"caf\xe9.py"), "")
    reasons = {skipped["path"]: skipped["reason"].split()[0] for skipped in project.index().data["skipped"]}
    assert reasons == {
        "big.py": "larger",
        "binary.py": "binary",
        "minified.py": "minified",
        "new\\nline.py": "the",
        "caf\\udce9.py": "the",
    }
    project.write("big.py", "def small(): ...\n")
    assert "big.py::small" in project.symbols()


def test_too_many_files_is_refused(project):
    project.load("#- a.py\n#- b.py\n#- c.py\n").configure(limits={"max_files": 2})
    with pytest.raises(SynapsesError, match="more than 2 files"):
        project.index()


def test_commit_and_staged_tree_are_snapshots_that_share_facts(project, tmp_path):
    project.load("#- same.py\ndef same(): ...\n#- a.py\ndef committed(): ...\n").commit()
    project.write("a.py", "def staged(): ...\n")
    project.git("add", "a.py")
    project.write("a.py", "def edited(): ...\n")

    def read(revision):
        index = Index(
            project.root, GitTree(project.root, revision, is_indexable, FileLimits()), folder=tmp_path / "index"
        )
        return index.read(lambda graph, report: (graph.names(), report.parsed))

    assert read("HEAD") == (["a.py", "committed", "same", "same.py"], ["a.py", "same.py"])
    assert read(None) == (["a.py", "same", "same.py", "staged"], ["a.py"])
    with pytest.raises(SynapsesError, match="revision '--help'"):
        read("--help")
