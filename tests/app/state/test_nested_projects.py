"""A submodule, or a project inside another, shares the state, so that no file is granted twice."""

import random

import pytest

from stored_work import (
    NO_WORK,
    add_submodule,
    assert_shared,
    assert_whole,
    check_out_submodules,
    claimed,
    fill,
    service,
    shared_work,
)
from synapses.config.settings import Settings
from synapses.hooks.claim_warnings import commit_claim_warning
from synapses.state.paths import rebase_glob
from synapses.team.targets import globs_overlap
from workspace import Workspace, together


@pytest.fixture
def superproject(tmp_path):
    """The superproject has the submodule `vend`, which has the submodule `deep`."""
    middle = Workspace(tmp_path / "middle").load("#- lib.py\n").commit()
    add_submodule(middle, service(tmp_path / "deep").commit(), "deep")
    add_submodule(top := Workspace(tmp_path / "top").load("#- main.py\n").commit(), middle, "vend")
    return top


@pytest.mark.usefixtures("each_database")
def test_work_in_a_submodule_outlives_its_worktree_and_follows_git_mv(superproject):
    other = check_out_submodules(superproject.worktree("other"))
    fill(Workspace(other.root / "vend/deep"))
    superproject.git("worktree", "remove", "--force", str(other.root))
    assert_shared(superproject, "vend/deep/pkg/tax.py", "vend/deep/pkg")
    Workspace(superproject.root / "vend").git("mv", "deep", "low")
    (deep := Workspace(superproject.root / "vend/low")).git("mv", "pkg", "src")
    assert_shared(deep, "src/tax.py", "src")
    assert_shared(superproject, "vend/low/src/tax.py", "vend/low/src")


def test_worktree_of_the_submodule_itself_shares_too(superproject, tmp_path):
    Workspace(superproject.root / "vend/deep").git("worktree", "add", "--quiet", str(tmp_path / "aside"))
    fill(Workspace(tmp_path / "aside"))
    assert_shared(superproject, "vend/deep/pkg/tax.py", "vend/deep/pkg")


def test_repository_that_becomes_a_submodule_brings_its_work(tmp_path):
    top = Workspace(tmp_path / "top").commit()
    inner = fill(service(top.root / "svc").commit())
    top.git("submodule", "add", "--quiet", "./svc", "svc")
    assert_shared(top, "svc/pkg/tax.py", "svc/pkg")
    assert_whole(inner)


@pytest.mark.usefixtures("each_database")
def test_claims_of_the_outer_project_hold_inside(monorepo):
    inner = Workspace(monorepo.root / "apps/svc")
    for target, seen in {
        ".": ["./"],
        "apps": ["./"],
        "vat": ["pkg/tax.py::vat"],
        "*.py": ["**/*.py"],
        "apps/*/pkg/t*.py": ["pkg/t*.py"],
        "**/svc/pkg/*.py": ["**/svc/pkg/*.py", "pkg/*.py"],
        "main.py": [],
        "apps/*.py": [],
    }.items():
        monorepo.claims.claim(target, agent="ann")
        held = claimed(monorepo)
        assert claimed(inner) == seen
        assert inner.claims.claim("pkg/tax.py", agent="bob").data["granted"] == (not seen)
        assert claimed(monorepo) == sorted(held + ([] if seen else ["apps/svc/pkg/tax.py"]))
        monorepo.claims.release(agent="ann")
        if not seen:
            monorepo.claims.release(agent="bob")


def test_globs_inside_a_folder_match_what_the_whole_glob_does():
    chance = random.Random(1)
    for _ in range(3000):
        glob = chance.choices(["a", "b", "*", "**", "?"], k=chance.randint(1, 4))
        folder, path = (chance.choices("ab", k=chance.randint(1, 3)) for _ in range(2))
        inside = rebase_glob("/".join(glob), "/".join(folder))
        is_met = any(globs_overlap([*filter(None, each.split("/")), "**"], path) for each in inside)
        assert is_met == globs_overlap([*glob, "**"], folder + path), (glob, folder, path)


def test_inner_project_sees_its_part_and_its_changes_keep_the_rest(monorepo):
    inner, sibling = Workspace(monorepo.root / "apps/svc"), service(monorepo.root / "apps/web")
    monorepo.memory.save("About the top.", files="main.py")
    monorepo.memory.save("Ask first.")
    first = monorepo.tasks.create("First", targets="main.py").data["id"]
    both = monorepo.tasks.create("Both", targets="main.py,apps/svc/pkg/tax.py", depends_on=first).data["id"]
    assert [episode["content"] for episode in inner.memory.list().data["episodes"]] == ["Ask first."]
    task = inner.tasks.update(both, targets="pkg/tax.py,pkg/cart.py").data["task"]
    assert (task["status"], shared_work(sibling)) == ("blocked", NO_WORK)
    monorepo.tasks.update(first, status="done")
    assert inner.tasks.next(agent="ann").data["id"] == both
    task = monorepo.tasks.overview().data["tasks"][0]
    assert (task["agent"], task["targets"]) == ("ann", ["apps/svc/pkg/tax.py", "apps/svc/pkg/cart.py", "main.py"])


def test_outer_project_changes_and_deletes_what_the_inner_stored(monorepo):
    inner = fill(Workspace(monorepo.root / "apps/svc"))
    (task,) = monorepo.tasks.overview().data["tasks"]
    monorepo.tasks.update(task["id"], targets="main.py,apps/svc/pkg/cart.py")
    for episode in monorepo.memory.list().data["episodes"]:
        monorepo.memory.delete(episode["id"])
    monorepo.adrs.dismiss("Use cents"), monorepo.claims.release("apps", agent="ann")
    assert shared_work(inner) == NO_WORK | {"tasks": ["pkg/cart.py"]}
    assert shared_work(monorepo) == NO_WORK | {"tasks": ["main.py", "apps/svc/pkg/cart.py"]}


def test_commit_hook_knows_a_claim_from_a_submodule_as_this_worktrees(superproject):

    deep = Workspace(superproject.root / "vend/deep")
    deep.write("pkg/tax.py", "RATE = 1\n"), deep.git("add", "--all")
    superproject.claims.claim("vend/deep/pkg/tax.py", agent="ann")
    assert commit_claim_warning(deep.root, Settings()) == ""
    superproject.claims.release(agent="ann")
    superproject.worktree("other").claims.claim("vend/", agent="ann")
    assert "held by ann" in commit_claim_warning(deep.root, Settings())


@pytest.mark.slow
@pytest.mark.parametrize("state", [{}, {"project": "team"}])
def test_submodule_uses_the_server_that_its_superproject_names(superproject, postgres_server, state):
    superproject.configure(state={"url": postgres_server.new_database(), **state})
    fill(Workspace(superproject.root / "vend/deep"))
    assert_shared(superproject, "vend/deep/pkg/tax.py", "vend/deep/pkg")
    assert not (superproject.root / ".git/synapses/state.db").exists()


@pytest.mark.slow
def test_given_keys_that_look_nested_stay_apart(tmp_path, postgres):
    one, other = service(tmp_path / "one"), service(tmp_path / "other")
    one.configure(state={"project": "team"}), other.configure(state={"project": "team/pkg"})
    fill(other)
    assert shared_work(one) == NO_WORK


@pytest.mark.slow
@pytest.mark.usefixtures("each_database")
def test_one_of_many_racing_at_three_depths_wins(superproject):
    work = """
root, path = [(".", "vend/deep/"), ("vend", "deep/"), ("vend/deep", "")][int(n) % 3]
synapses.Project(root).claims.claim(path + "pkg/tax.py", agent=n)
"""
    together(superproject, 6, work)
    assert claimed(superproject) == ["vend/deep/pkg/tax.py"]
