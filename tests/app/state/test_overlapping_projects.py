"""Projects that share files and no database never grant one file twice."""

import shutil

import pytest

from stored_work import claimed, service
from workspace import Workspace, together


@pytest.fixture(params=["outside git", "clone in a repository", "clone in a plain folder"])
def nested(request, tmp_path):
    outer = Workspace(tmp_path / "top").load("#- synapses.json\n{}\n#- main.py\n")
    if request.param == "clone in a repository":
        outer.commit()
    inner = service(outer.root / "libs/in")
    return outer, inner if request.param == "outside git" else inner.commit()


def holders(project, target, agent="bob"):
    return [each["agent"] for each in project.claims.claim(target, agent=agent).data["conflicts"]]


@pytest.mark.parametrize("target", ["libs/in/pkg/tax.py", "vat", "libs/", "**/tax.py"])
def test_claim_in_either_project_holds_in_the_other(nested, target):
    outer, inner = nested
    assert holders(inner, "pkg/tax.py", "ann") == []
    assert holders(outer, target) == ["ann"]
    inner.claims.release(agent="ann")
    assert holders(outer, target) == []
    assert holders(inner, "pkg/tax.py", "ann") == ["bob"]


def test_other_files_and_the_holder_are_not_refused(nested):
    outer, inner = nested
    inner.claims.claim("pkg/tax.py", agent="ann")
    assert holders(outer, ["libs/in/pkg/cart.py", "main.py"]) == holders(outer, "vat", "ann") == []


def test_task_does_not_take_what_the_other_project_has_granted(nested):
    outer, inner = nested
    inner.claims.claim("pkg/tax.py", agent="ann")
    outer.tasks.create("New rate", targets="libs/in/pkg")
    assert [each["agent"] for each in outer.tasks.next(agent="bob").data["conflicts"]] == ["ann"]
    assert claimed(outer) == []


def test_asking_the_inner_project_does_not_keep_its_copy_from_being_restored(tmp_path):
    outer, inner = service(tmp_path / "top"), service(tmp_path / "top/in")
    inner.memory.save("Round once.")
    shutil.rmtree(inner.root / ".synapses")
    inner.index()
    outer.claims.claim("in/", agent="bob")
    assert len(inner.memory.list().data["episodes"]) == 1


@pytest.mark.slow
def test_one_of_many_agents_in_both_projects_wins(nested):
    outer, inner = nested
    outer.index(), inner.index()
    work = "root, path = ('.', 'libs/in/pkg') if int(n) % 2 else ('libs/in', 'pkg')\n"
    together(outer, 4, work + "synapses.Project(root).claims.claim(path, agent=n)")
    assert len(claimed(outer) + claimed(inner)) == 1
