"""A repository that git refuses or cannot read is never taken for a plain folder."""

import shutil

import pytest

from synapses import SynapsesError
from workspace import Workspace

FILES = "#- a.py\ndef f(): ...\n#- .git/info/exclude\nlocal.py\n#- local.py\ndef private(): ...\n"


def distrust(project, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


FAULTS = {
    "safe.directory": distrust,
    "bad config": lambda project, _: project.write(".git/config", "[core\n"),
    "not a git repository": lambda project, _: (project.root / ".git/HEAD").unlink(),
    "not on PATH": lambda project, monkeypatch: monkeypatch.setenv("PATH", str(project.root)),
}


@pytest.fixture
def repository(project):
    project.git("init", "--quiet")
    return project.load(FILES).commit()


@pytest.mark.parametrize("cause", FAULTS)
def test_a_refusal_is_an_error_that_names_its_cause(repository, monkeypatch, cause):
    repository.memory.save("Kept")
    FAULTS[cause](repository, monkeypatch)
    for call in (repository.index, repository.impact, repository.memory.list, lambda: repository.memory.save("Lost")):
        with pytest.raises(SynapsesError, match=cause):
            call()
    assert not list(repository.root.glob(".synapses/state.db*"))


def test_a_damaged_index_of_gits_is_an_error(repository):
    repository.write(".git/index", b"junk" * 40)
    with pytest.raises(SynapsesError, match=r"git failed.*index"):
        repository.search("private")


def test_an_empty_git_folder_makes_no_repository(project):
    (project.root / ".git").mkdir()
    assert project.load("#- a.py\n").files() == ["a.py"]


def test_an_inner_clone_that_git_cannot_read_is_reported_and_not_walked(repository):
    inner = Workspace(repository.root / "inner")
    inner.git("init", "--quiet")
    inner.load(FILES).commit().write(".git/index", b"junk" * 40)
    assert repository.files() == ["a.py"]
    (skipped,) = repository.status().data["skipped"]
    assert (skipped["path"], skipped["reason"][:18]) == ("inner/", "git cannot read it")


def test_a_diff_reports_an_inner_clone_that_git_cannot_read(repository):
    inner = Workspace(repository.root / "inner").load("#- b.py\n").commit()
    inner.write(".git/index", b"junk" * 40)
    repository.write("a.py", "def f(x): ...\n")
    reply = repository.impact(diff="working").markdown
    assert "a.py::f" in reply
    assert "inner/" in reply


def test_a_submodule_that_is_not_checked_out_is_reported_unless_it_is_excluded(repository, tmp_path):
    library = Workspace(tmp_path / "library").load("#- m.py\n").commit()
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", str(library.root), "lib")
    shutil.rmtree(repository.commit().root / "lib")
    assert repository.status().data["skipped"] == [{"path": "lib/", "reason": "the submodule is not checked out"}]
    for settings in ({"exclude": ["lib"]}, {"exclude": ["lib/**"]}, {"include": ["src/**"]}):
        repository.configure(**settings)
        assert repository.status().data["skipped"] == []
