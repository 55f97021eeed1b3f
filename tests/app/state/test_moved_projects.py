"""A project keeps its state through the commands that move or clean its folder, and no other project gets it."""

import shutil

import pytest

from stored_work import NO_WORK, assert_shared, assert_whole, fill, service, shared_work, work_at
from synapses.setup.clients.catalog import CLIENTS
from synapses.setup.clients.connection import connect_client, disconnect_client
from synapses.state.mirror import mirror_folder_of
from workspace import Workspace


@pytest.mark.usefixtures("each_database")
class TestGitMv:
    @pytest.mark.parametrize(("old", "new", "root"), [("apps/svc", "api", "api"), ("apps", "all", "all/svc")])
    def test_staged_and_committed_and_under_the_old_name(self, monorepo, old, new, root):
        before = Workspace(monorepo.worktree("before").root / "apps/svc")
        fill(Workspace(monorepo.root / "apps/svc"))
        monorepo.git("mv", old, new)
        assert_whole(moved := Workspace(monorepo.root / root))
        monorepo.commit().git("clean", "-ffdx")
        assert_whole(moved)
        assert_shared(before)
        assert before.phase().data["phase"] is None

    def test_work_stored_under_the_new_name_is_seen_under_the_old(self, monorepo):
        before = Workspace(monorepo.worktree("before").root / "apps/svc")
        monorepo.git("mv", "apps/svc", "api")
        fill(Workspace(monorepo.root / "api"))
        assert_shared(before)
        monorepo.commit().git("checkout", "--quiet", "--detach", "HEAD~")
        assert_whole(Workspace(monorepo.root / "apps/svc"))

    def test_new_project_under_the_old_name_has_its_own_state(self, monorepo):
        fill(Workspace(monorepo.root / "apps/svc"))
        monorepo.git("mv", "apps/svc", "api")
        monorepo.commit()
        assert shared_work(new := service(monorepo.root / "apps/svc")) == NO_WORK
        assert new.claims.claim("pkg/tax.py", agent="cy").data["granted"]
        monorepo.commit()
        assert shared_work(new) == NO_WORK | {"claims": ["pkg/tax.py"]}
        assert_whole(Workspace(monorepo.root / "api"))
        monorepo.git("mv", "apps/svc", "web")
        assert shared_work(Workspace(monorepo.root / "web")) == NO_WORK | {"claims": ["pkg/tax.py"]}


def test_chain_of_moves_that_returns_and_leaves_again(monorepo):
    fill(Workspace(monorepo.root / "apps/svc"))
    for old, new in [("apps/svc", "a"), ("a", "b"), ("b", "apps/svc"), ("apps/svc", "a")]:
        (monorepo.root / "apps").mkdir(exist_ok=True)
        monorepo.git("mv", old, new)
        monorepo.commit()
        assert_whole(Workspace(monorepo.root / new))


def test_project_and_a_folder_in_it_are_moved_in_one_commit(monorepo):
    fill(Workspace(monorepo.root / "apps/svc"))
    monorepo.git("mv", "apps/svc", "é api"), monorepo.git("mv", "é api/pkg", "é api/src")
    assert_shared(Workspace(monorepo.commit().worktree("other").root / "é api"), "src/tax.py", "src")


def test_two_projects_that_swap_folders_keep_their_own(monorepo):
    service(monorepo.root / "apps/web").write("pkg/pages.py", "def page(): ...\n")
    fill(Workspace(monorepo.commit().root / "apps/svc"))
    for old, new in [("svc", "spare"), ("web", "svc"), ("spare", "web")]:
        monorepo.git("mv", f"apps/{old}", f"apps/{new}")
        monorepo.commit()
    assert shared_work(Workspace(monorepo.root / "apps/svc")) == NO_WORK
    assert_shared(Workspace(monorepo.root / "apps/web"))


def test_move_is_found_behind_many_later_commits(monorepo, monkeypatch):
    monkeypatch.setattr("synapses.state.rename_log._MIN_COMMITS_READ", 2)
    fill(Workspace(monorepo.root / "apps/svc"))
    monorepo.git("mv", "apps/svc", "api")
    monorepo.commit().commit().commit().commit()
    assert_whole(Workspace(monorepo.root / "api"))


def test_plain_mv_inside_git(monorepo):
    fill(Workspace(monorepo.root / "apps/svc"))
    assert_shared(Workspace((monorepo.root / "apps/svc").rename(monorepo.root / "api")))


def test_folder_that_git_never_knew_by_its_first_name(tmp_path):
    project, top = fill(service(tmp_path / "top/svc")), Workspace(tmp_path / "top")
    top.git("init", "--quiet")
    assert_whole(project)
    assert shared_work(Workspace(project.root.rename(top.root / "api"))) == work_at()
    assert shared_work(service(top.root / "svc")) == NO_WORK
    assert_shared(Workspace(top.commit().worktree("other").root / "api"))


def test_broken_branch_costs_a_warning_and_not_the_state(monorepo, caplog):
    project = fill(Workspace(monorepo.root / "apps/svc"))
    monorepo.commit().write(".git/refs/heads/broken", "1" * 40 + "\n")
    assert (shared_work(project), "does not follow renames" in caplog.text) == (work_at(), True)


def test_project_that_replaces_a_deleted_one_gets_nothing(monorepo):
    fill(Workspace(monorepo.root / "apps/svc"))
    shutil.rmtree(monorepo.root / "apps/svc")
    other = Workspace(monorepo.root / "apps/other").load("#- synapses.json\n{}\n#- pkg/mail.py\ndef send(): ...\n")
    assert shared_work(other) == NO_WORK
    monorepo.commit()
    assert shared_work(other) == NO_WORK


@pytest.mark.parametrize("where", [".", "..", "../.."])
def test_git_init_and_clean_with_no_call_between(tmp_path, where):
    root = fill(service(tmp_path / "a/b/svc")).root
    Workspace((root / where).resolve()).commit().git("clean", "-ffdx")
    assert not (root / ".synapses").exists()
    assert_whole(Workspace(root))


def test_mv_git_init_and_clean_with_no_call_between(tmp_path):
    project = Workspace(fill(service(tmp_path / "svc")).root.rename(tmp_path / "api"))
    project.commit().git("clean", "-ffdx")
    assert_shared(project)


def test_git_init_above_shows_the_work_at_the_top_and_in_a_worktree(tmp_path):
    fill(service(tmp_path / "top/svc"))
    assert_shared(Workspace(tmp_path / "top").commit().worktree("other"), "svc/pkg/tax.py", "svc/pkg")


def test_git_init_mv_and_clean_with_no_call_between_is_seen_under_the_old_name(tmp_path):
    fill(service(tmp_path / "top/svc"))
    before = (top := Workspace(tmp_path / "top").commit()).worktree("before")
    top.git("mv", "svc", "api"), top.git("clean", "-ffdx")
    assert_shared(Workspace(before.root / "svc"))
    assert_whole(Workspace(top.root / "api"))


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize("where", ["apps/svc", "apps"])
@pytest.mark.parametrize("is_tracked", [True, False])
def test_git_init_inside_a_repository(monorepo, where, is_tracked):
    project = fill(Workspace(monorepo.root / "apps/svc"))
    if not is_tracked:
        monorepo.git("rm", "-r", "--quiet", "--cached", "apps")
    (inner := Workspace(monorepo.root / where)).git("init", "--quiet")
    assert_shared(project)
    inner.commit().git("clean", "-ffdx")
    assert_whole(project)


def test_git_init_above_a_repository_and_then_git_add(tmp_path):
    project = fill(service(tmp_path / "top/svc").commit())
    (top := Workspace(tmp_path / "top")).git("init", "--quiet")
    assert_whole(project)
    top.commit()
    assert_whole(project)


def test_clone_in_the_place_of_a_deleted_project_gets_nothing(monorepo, tmp_path):
    fill(Workspace(monorepo.root / "apps/svc"))
    monorepo.git("rm", "-r", "--quiet", "apps/svc")
    shutil.rmtree(monorepo.root / "apps", ignore_errors=True)
    monorepo.commit().git("clone", "--quiet", str(service(tmp_path / "other").commit().root), "apps/svc")
    assert shared_work(Workspace(monorepo.root / "apps/svc")) == NO_WORK


def test_outside_git_it_survives_mv_and_the_loss_of_either_copy(tmp_path, monkeypatch):
    project = Workspace(fill(service(tmp_path / "svc")).root.rename(tmp_path / "api"))
    assert_whole(project)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "other data"))
    assert_shared(project)
    shutil.rmtree(project.root / ".synapses")
    assert_whole(project)


@pytest.mark.parametrize("is_in_git", [False, True])
def test_new_folder_at_the_same_path_gets_nothing(tmp_path, is_in_git):
    shutil.rmtree(fill(service(tmp_path / "svc")).root)
    new = service(tmp_path / "svc")
    assert shared_work(new.commit() if is_in_git else new) == NO_WORK


def test_data_folder_that_cannot_be_written_costs_only_the_mirror(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "file"))
    assert_whole(fill(service(tmp_path / "svc")))
    assert "no spare copy" in caplog.text


@pytest.mark.usefixtures("home")
def test_receipts_of_connect_follow_too(tmp_path):
    project, own = service(tmp_path / "top/svc"), '{"mcpServers": {"synapses": {"command": "old"}}}'
    project.write(".mcp.json", own)
    connect_client(project.root, CLIENTS["claude"])
    (top := Workspace(tmp_path / "top").commit()).git("clean", "-ffdx")
    connect_client(project.root, CLIENTS["cursor"])
    top.git("mv", "svc", "api")
    disconnect_client(top.root / "api", CLIENTS["claude"])
    assert (top.root / "api/.mcp.json").read_text() == own


@pytest.mark.parametrize("is_in_git_first", [False, True])
def test_any_query_puts_state_that_has_no_copy_out_of_reach_of_git_clean(tmp_path, is_in_git_first):
    project = service(tmp_path / "svc")
    project.memory.save("Round once.")
    shutil.rmtree(mirror_folder_of(project.root))  # The first release made none.
    if is_in_git_first:
        project.commit()
    project.search("vat")
    project.commit().git("clean", "-fdx")
    assert [each["content"] for each in project.memory.list().data["episodes"]] == ["Round once."]
