"""A record that refers to a file or folder follows its rename."""

import shutil
import subprocess

import pytest

from stored_work import assert_shared, claimed, fill, service, shared_work, work_at
from synapses.config.settings import StateSettings
from synapses.state.records import Claim, Episode, TeamTask
from synapses.state.store import StateStore

RENAMES = [("pkg/tax.py", "pkg/levy.py", ("pkg/levy.py", "pkg")), ("pkg", "src", ("src/tax.py", "src"))]


@pytest.fixture
def repo(tmp_path):
    return service(tmp_path / "svc").commit()


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize(("old", "new", "paths"), RENAMES)
def test_git_mv_is_followed_and_a_worktree_with_the_old_name_keeps_it(repo, old, new, paths):
    before = fill(repo).worktree("before")
    repo.git("mv", old, new)
    assert_shared(repo, *paths)
    assert_shared(repo.commit().worktree("after"), *paths)
    assert_shared(before)


@pytest.mark.parametrize(("old", "new", "paths"), RENAMES)
@pytest.mark.parametrize("is_in_git", [False, True])
def test_plain_mv_is_followed(tmp_path, old, new, paths, is_in_git):
    project = service(tmp_path / "svc")
    fill(project.commit() if is_in_git else project)
    (project.root / old).rename(project.root / new)
    assert_shared(project, *paths)
    text = (project.root / paths[0]).read_text()
    (project.root / paths[0]).unlink(), project.write(paths[0], text + "\nEXEMPT = ()\n")
    assert_shared(project, *paths)


def test_claim_on_the_new_name_holds_where_the_file_has_the_old(repo):
    before = repo.worktree("before")
    repo.git("mv", "pkg/tax.py", "pkg/levy.py")
    repo.claims.claim("vat", agent="ann")
    assert claimed(before) == ["pkg/tax.py::vat"]
    assert not before.claims.claim("pkg/tax.py", agent="bob").data["granted"]


def test_renamed_claim_is_one_claim_under_both_names(repo):
    repo.claims.claim("pkg/tax.py,pkg/c*.py", agent="ann")
    repo.git("mv", "pkg", "src")
    repo.claims.claim("src/tax.py", agent="ann")
    assert claimed(repo) == ["src/c*.py", "src/tax.py"]
    assert not repo.claims.claim("pkg/tax.py", agent="bob").data["granted"]
    repo.claims.release("pkg/tax.py", agent="ann")
    assert claimed(repo) == ["src/c*.py"]


def test_new_file_under_a_name_that_was_renamed_before_is_not_followed(repo):
    repo.git("mv", "pkg/tax.py", "pkg/levy.py")
    repo.commit().claims.claim("pkg/tax.py", agent="ann")
    assert claimed(repo) == ["pkg/tax.py"]


def test_file_that_was_claimed_before_it_was_made_is_followed(repo):
    repo.claims.claim("pkg/new.py", agent="ann")
    repo.write("pkg/new.py", "def fresh(): ...\n")
    repo.commit().git("mv", "pkg/new.py", "pkg/old.py")
    assert claimed(repo) == ["pkg/old.py"]


def test_folder_is_followed_though_ignored_files_stay_behind(repo):
    fill(repo).git("mv", "pkg", "src")
    repo.commit().write("pkg/__pycache__/tax.pyc", "")
    assert_shared(repo, "src/tax.py", "src")


def test_deleted_file_or_folder_is_not_taken_for_another(repo):
    repo.write("copy/tax.py", (repo.root / "pkg/tax.py").read_text())
    repo.commit().claims.claim("pkg/tax.py,pkg/", agent="ann")
    shutil.rmtree(repo.root / "pkg")
    repo.write("web/pages.py", "def page(): ...\n")
    assert claimed(repo) == claimed(repo.commit()) == ["pkg/", "pkg/tax.py"]


def test_claim_follows_its_file_into_another_project(monorepo):
    other = service(monorepo.root / "apps/web")
    monorepo.commit()
    service(monorepo.root / "apps/svc").claims.claim("pkg/tax.py", agent="ann")
    monorepo.git("mv", "apps/svc/pkg/tax.py", "apps/web/levy.py")
    assert not other.claims.claim("levy.py", agent="bob").data["granted"]


def test_export_from_before_a_rename_follows_it_after_an_import(repo, tmp_path):
    exported = fill(service(tmp_path / "other")).export_state().markdown
    repo.git("mv", "pkg", "src")
    repo.commit().import_state(exported)
    assert shared_work(repo) == work_at("src/tax.py", "src") | {"claims": []}


@pytest.mark.parametrize("is_renamed", [False, True])
def test_reading_takes_one_git_call_while_the_repository_is_unchanged(repo, monkeypatch, is_renamed):
    fill(repo)
    if is_renamed:
        repo.git("mv", "pkg", "src")
        shared_work(repo.commit())
    calls, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda command, **options: calls.append(command) or run(command, **options))
    with StateStore(repo.root, StateSettings()).reading() as state:
        assert [len(state.all(kind)) for kind in (Episode, Claim, TeamTask)] == [2, 1, 1]
    assert len(calls) == 1
