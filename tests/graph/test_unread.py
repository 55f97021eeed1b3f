"""No reply passes for complete while a file that could change it was not read."""

import subprocess

import pytest

from workspace import Workspace

TAX = "#- core/tax.py\ndef vat(n):\n    return n\n"
CALLER = "from core.tax import vat\ndef page():\n    return vat(1)\n"
PADDING = f'LOGO = "{"A" * 30_000}"\n'


def unread(reply):
    paths = [entry["path"] for entry in reply.data["unread"]]
    assert all(path in reply.markdown for path in paths)
    return paths


def with_submodule(project, tmp_path, files):
    library = Workspace(tmp_path / "library").load(files).commit()
    project.commit().git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", str(library.root), "lib")
    return Workspace(project.commit().root / "lib")


@pytest.mark.parametrize(
    ("path", "text"),
    [("web/page.py", PADDING + CALLER), ("web/page.py", CALLER + "#\n" * 1_100_000), ("web/page.pyx", CALLER)],
    ids=["minified", "too large", "not parsed"],
)
def test_a_file_that_could_hold_a_caller_is_named_and_no_other(project, path, text):
    project.load(TAX).write(path, text)
    project.write("web/other.py", PADDING)
    project.write("web/bundle.js", "vat(1);" * 10_000)
    for reply in (project.impact("vat"), project.show("vat"), project.context("Change vat", intent="modify")):
        assert unread(reply) == [path]


def test_a_name_that_only_a_skipped_file_has_is_no_plain_miss(project):
    project.load(TAX).write("web/page.py", PADDING + "def render_logo(): ...\n")
    for reply in (project.context("Why does render_logo fail?"), project.search("render_logo", mode="exact")):
        assert unread(reply) == ["web/page.py"]


def test_what_a_sparse_checkout_lacks_is_unread_and_is_not_taken_for_removed(project):
    project.load(TAX + "#- web/page.py\n" + CALLER + "#- web/other.py\ndef other(): ...\n").commit()
    project.write("web/other.py", "def other(): return 1\n")
    project.commit().git("sparse-checkout", "set", "core")
    assert project.impact("vat").data["unread"] == [{"path": "web/page.py", "reason": "outside the sparse checkout"}]
    since = project.impact(diff="HEAD~")
    assert (since.data["changed"], unread(since)) == ([], ["web/other.py"])
    project.git("sparse-checkout", "disable")
    assert unread(project.impact("vat")) == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("big.py", PADDING + "def f(): ...\n", PADDING),
        ("grown.py", "def f(): ...\n", PADDING + "def f(): ...\n"),
        ("main.dart", "void f() {}\n", "void g() {}\n"),
    ],
)
def test_a_changed_file_that_was_not_parsed_is_unread(project, path, old, new):
    project.write(path, old)
    project.commit().write(path, new)
    assert unread(project.impact()) == unread(project.context(intent="review")) == [path]
    assert "removed" not in project.impact().markdown


def test_a_diff_reaches_into_a_submodule(project, tmp_path):
    project.load("#- app.py\nfrom lib.m import f\ndef use(): f(1)\n")
    inner = with_submodule(project, tmp_path, "#- m.py\ndef f(a): ...\n")

    def broken(diff):
        return [entry["id"] for entry in project.impact(diff=diff).data["broken"]]

    inner.write("m.py", "def f(a, b): ...\n")
    assert (broken("working"), broken("staged")) == (["app.py::use"], [])
    inner.commit()
    project.git("add", "lib")
    assert broken("working") == broken("staged") == ["app.py::use"]
    project.commit()
    assert (broken("working"), broken("HEAD~..HEAD")) == ([], ["app.py::use"])
    project.git("submodule", "deinit", "--quiet", "lib")
    assert unread(project.impact("use")) == unread(project.impact(diff="HEAD~..HEAD")) == ["lib/"]


def test_conflict_markers_are_told_of(project):
    project.load(TAX).commit().git("branch", "other")
    for branch, header in (("other", "vat(n, k)"), ("main", "vat(m)")):
        project.git("checkout", "--quiet", branch)
        project.load(TAX.replace("vat(n)", header)).commit()
    with pytest.raises(subprocess.CalledProcessError):
        project.git("merge", "other")
    for reply in (project.context("change vat"), project.show("core/tax.py"), project.impact()):
        assert "Merge conflict markers are in core/tax.py" in reply.markdown


def test_an_edit_to_a_secret_is_a_change_and_the_reply_says_what_it_masks(project):
    project.write("settings.py", 'API_KEY = "first-value"\n')
    project.commit().write("settings.py", 'API_KEY = "second-value"\n')
    assert [entry["id"] for entry in project.impact().data["changed"]] == ["settings.py::API_KEY"]
    for reply in (project.show("API_KEY"), project.impact("API_KEY"), project.search("API_KEY")):
        assert "Secret values are shown as <redacted>" in reply.markdown


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_in_the_diff(project, flag):
    project.load(TAX + "#- page.py\n" + CALLER).commit().git("update-index", flag, "core/tax.py")
    project.load(TAX.replace("vat(n)", "vat(n, k)"))
    assert [entry["id"] for entry in project.impact().data["broken"]] == ["page.py::page"]


def test_code_behind_a_link_out_of_the_project_is_unread(project, tmp_path):
    project.load(TAX + "#- web/home.py\n").configure(rules=[{"id": "no-tax", "from": "web", "to": "core"}])
    (project.root / "web/again.py").symlink_to("home.py")
    assert project.rules.check().data["passed"]
    (tmp_path / "page.py").write_text(CALLER)
    (project.root / "web/page.py").symlink_to(tmp_path / "page.py")
    assert unread(project.impact("vat")) == unread(check := project.rules.check()) == ["web/page.py"]
    assert not check.data["passed"]


def test_a_long_document_that_has_a_routes_path_is_named(project):
    project.load("""
#- app.py
from flask import Flask
app = Flask(__name__)
@app.post("/api/v1/auth/login")
def enter(): ...
""")
    padding = "# More of the document.\n" * 3000
    project.write("openapi.yml", f"paths:\n  /auth/login:\n{padding}")
    project.write("words.yml", f"auth: login\n{padding}")
    assert unread(project.impact("POST /api/v1/auth/login")) == ["openapi.yml"]
