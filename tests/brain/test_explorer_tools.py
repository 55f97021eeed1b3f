"""The explorer's tools, and the jail around them."""

import os
import subprocess
import threading
import time

import pytest

from synapses import SynapsesError
from synapses.ask import explorer_tools
from synapses.config.settings import load_settings
from synapses_brain.deadline import Deadline
from synapses_brain.explorer import tool
from synapses_brain.explorer.shown_lines import ShownLines
from synapses_brain.explorer.tool import ExplorerTool, clip_result

KEY = "-----BEGIN " + "PRIVATE KEY-----\nHUSHHUSHHUSH\n-----END PRIVATE KEY-----"
SECRETS = {
    **dict.fromkeys((".env", "deploy/.env.production", "tls/server.pem", "id_rsa", "config/secrets.yaml"), "HUSH=1\n"),
    **dict.fromkeys((".aws/notes.py", "SERVER.KEY", "private/plan.py"), "HUSH = 1\n"),
    "notes.txt": KEY,
    "signing.py": f'SIGNING = """{KEY}"""\n',
}


def use(project, name, **arguments):
    (found,) = [each for each in explorer_tools(project, load_settings(project.root)) if each.name == name]
    assert found.argument_error(arguments) is None
    return clip_result(found.call(arguments, 10**6, Deadline(600, time.monotonic())), 10**6)


def said(project, name, **arguments):
    try:
        return use(project, name, **arguments)
    except SynapsesError as error:
        return str(error)


@pytest.fixture
def guarded(shop, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/file.py").write_text("HUSH = 1\n")
    shop.commit().configure(exclude=["private/"])
    for path, text in SECRETS.items():
        shop.write(path, text)
    for link, target in {"out": "../outside", "out.py": "../outside/file.py", "plain.txt": ".env", "g": ".git"}.items():
        (shop.root / link).symlink_to(target)
    return shop


def test_file_tools(shop):
    assert use(shop, "read_file", path="./shop\\tax.py", start_line=6) == (
        "## shop/tax.py\n6\tdef vat(net):\n7\t    return quantize(net * STANDARD_RATE)"
    )
    assert "has only 7 lines" in said(shop, "read_file", path="shop/tax.py", start_line=8)
    assert "use list_directory" in said(shop, "read_file", path="shop")
    assert "there is no 'tax.py'" in said(shop, "read_file", path="tax.py")
    shop.write(".hidden", "")
    assert ["./shop/" in (top := use(shop, "list_directory").split("\n")), "./.hidden" in top] == [True, False]
    assert use(shop, "list_directory", path="shop", pattern="c*.py") == "./shop/cart.py\n./shop/checkout.py"
    assert use(shop, "list_directory", pattern="shop/**/t*.py") == "./shop/tax.py"
    assert "./shop/web.py" in use(shop, "list_directory", pattern="**/*")
    assert use(shop, "file_info", path=str(shop.root / "shop/__init__.py")).startswith("A file of 22 bytes")


def test_code_and_graph_tools_show_lines_that_can_be_cited(shop):
    def lines(name, **arguments):
        return ShownLines().with_output(use(shop, name, **arguments)).numbers_by_path

    assert lines("search_code", pattern="STANDARD_rate", ignore_case=True) == {"shop/tax.py": {4, 6, 7}}
    assert lines("search_code", pattern="vat(", file_path="shop/cart.py") == {"shop/cart.py": {10, 15}}
    assert lines("list_definitions", file_path="shop/cart.py") == {"shop/cart.py": {4, 7, 10, 17, 18}}
    assert "  def total(self)  # Sum the prices" in use(shop, "list_definitions", file_path="shop/cart.py")
    assert {6, 7} <= lines("show_symbol", symbol="vat")["shop/tax.py"]
    assert 15 in lines("get_impact", symbol="vat")["shop/cart.py"]
    assert 15 in lines("get_context", task="coupon discount")["shop/cart.py"]
    assert 5 in lines("call_path", start="handle_post", goal="vat")["shop/checkout.py"]
    assert "shop" in use(shop, "project_map")


def test_git_tools(shop):
    assert "not a git repository" in said(shop, "git_status")
    shop.git("init", "--quiet", "--initial-branch=main")
    assert use(shop, "git_log") == "There is no commit yet."
    shop.commit().write("shop/tax.py", (shop.root / "shop/tax.py").read_text().replace("0.2", "0.25"))
    shop.write("staged.py", "x = 1\n")
    shop.git("add", "staged.py")
    shop.write("new.py", "y = 1\n")
    assert use(shop, "git_status") == "On main.\nmodified: shop/tax.py\nadded and staged: staged.py\nuntracked: new.py"
    assert use(shop, "git_changed_files", staged=True) == "./staged.py"
    assert use(shop, "git_changed_files", include_untracked=True) == "./shop/tax.py\n./staged.py\n./new.py"
    assert use(shop, "git_diff", staged=True) == "## staged.py\n...\n1\t+x = 1"
    assert "\n\t-STANDARD_RATE = 0.2\n4\t+STANDARD_RATE = 0.25\n" in use(shop, "git_diff", file_path="shop")
    assert "+y = 1" in use(shop, "git_diff")
    for _ in range(51):
        shop.write("new.py", os.urandom(8).hex())
        shop.git("commit", "--quiet", "--message=more", "--all", *shop.git("add", "new.py").split())
    counts = [len(use(shop, "git_log", **given).split("\n")) for given in ({}, {"count": 99}, {"file_path": "shop"})]
    assert counts == [10, 50, 2]


def test_file_that_both_sides_of_a_merge_added_is_in_conflict(shop):
    shop.commit().git("branch", "other")
    for branch in ("other", "main"):
        shop.git("checkout", "--quiet", branch)
        shop.write("new.py", f"{branch} = 1\n")
        shop.commit()
    with pytest.raises(subprocess.CalledProcessError):
        shop.git("merge", "other")
    assert use(shop, "git_status") == "On main.\nin conflict: new.py"


def test_no_tool_leaves_the_root_or_shows_a_secret(guarded, tmp_path):
    outside = ["../outside/file.py", str(tmp_path / "outside/file.py"), "out/file.py", "out.py", "shop/../../outside"]
    masked = {"notes.txt", "signing.py"}
    for path in masked:
        assert "2\t<redacted>\n3\t-----END" in use(guarded, "read_file", path=path)
    closed = [*SECRETS.keys() - masked, "plain.txt", ".git/config", "g/config", ".synapses/index.db"]
    for path in [*outside, *closed, "a\0b", "\ud800"]:
        for name, argument in (("read_file", "path"), ("list_definitions", "file_path")):
            with pytest.raises(SynapsesError, match=r"outside the project|secrets|excluded|not a path"):
                use(guarded, name, **{argument: path})
    for path in [*outside, "out", ".git", ".env"]:
        for name, argument in (("list_directory", "path"), ("file_info", "path"), ("git_log", "file_path")):
            with pytest.raises(SynapsesError, match=r"outside the project|secrets"):
                use(guarded, name, **{argument: path})

    def everything():
        calls = [("search_code", {"pattern": "hush", "ignore_case": True}), ("get_context", {"task": "signing hush"})]
        calls += [("show_symbol", {"symbol": "SIGNING"}), ("git_diff", {}), ("git_diff", {"staged": True})]
        calls += [("git_status", {}), ("list_directory", {"pattern": "**/*"})]
        return "\n".join(use(guarded, name, **arguments) for name, arguments in calls)

    shown = everything()
    guarded.git("add", "--all")
    shown += everything()
    guarded.commit().git("rm", "--quiet", ".env", "notes.txt")
    shown += everything()
    assert [word for word in ("HUSH", "server.pem", ".env") if word in shown] == []


def test_source_about_secrets_and_a_link_inside_the_root_are_open(shop):
    for path in ("id_utils.py", "secrets.go", "app/credentials.py", "environment.md", "keyboard.txt"):
        shop.write(path, "open\n")
        assert use(shop, "read_file", path=path) == f"## {path}\n1\topen"
    (shop.root / "link.py").symlink_to("id_utils.py")
    assert use(shop, "read_file", path="link.py") == "## id_utils.py\n1\topen"


def test_argument_is_never_a_git_option_or_pattern_and_no_filter_runs(shop, tmp_path):
    shop.write("--all", "x\n")
    shop.write(".gitattributes", "*.py filter=spy diff=spy\n")
    shop.commit()
    time.sleep(1.1)  # Or git itself compares the content of files that are as new as its index.
    shop.git("update-index", "--refresh")
    for key in ("filter.spy.clean", "diff.spy.textconv", "diff.external"):
        shop.git("config", key, f"touch {tmp_path}/ran; cat")
    shop.write("shop/tax.py", (shop.root / "shop/tax.py").read_text().replace("0.2", "0.3"))
    for path in (f"--output={tmp_path}/ran", "-p", ":(top)", ":!x", "*"):
        assert use(shop, "git_log", file_path=path) == "No commit touches it."
        assert use(shop, "git_diff", file_path=path) == "No change to show."
    assert use(shop, "git_log", file_path="--all").endswith("Test: change")
    assert ("modified: shop/tax.py" in use(shop, "git_status"), "0.3" in use(shop, "git_diff")) == (True, True)
    assert not (tmp_path / "ran").exists()


def test_output_is_cut_and_odd_files_are_refused(shop):
    shop.write("long.txt", "line\n" * 500)
    shop.write("wide.txt", ("é" * 399 + "\n") * 100)
    long, wide = (use(shop, "read_file", path=path) for path in ("long.txt", "wide.txt"))
    assert (len(long.split("\n")), long.endswith("198\tline\n[cut: 302 more lines]")) == (200, True)
    assert (len(wide) <= 20_000, wide.endswith("more lines]")) == (True, True)
    for number in range(120):
        shop.write(f"many/{number}.txt", "")
    assert use(shop, "list_directory", path="many").split("\n")[100:] == ["[20 more: narrow the pattern]"]
    os.mkfifo(shop.root / "pipe")
    shop.write("blob", b"\0\1\2" * 9)
    (shop.root / "loop").symlink_to("loop")
    for path, why in (("pipe", "not a file"), ("blob", "not text"), ("loop", "there is no")):
        assert why in said(shop, "read_file", path=path)


def test_tool_that_hangs_is_given_up(monkeypatch):
    monkeypatch.setattr(tool, "MAX_TOOL_SECONDS", 0.05)
    released = threading.Event()
    with pytest.raises(SynapsesError, match="stuck took over"):
        ExplorerTool("stuck", "", {}, lambda _: released.wait()).call({}, 100, Deadline(600, time.monotonic()))
    released.set()


def test_search_does_not_tell_whether_a_closed_file_matches(guarded):
    assert use(guarded, "search_code", pattern="HUSHHUSH") == use(guarded, "search_code", pattern="HUSHHUSK")


def test_pattern_finds_files_in_hidden_folders(guarded):
    guarded.write(".github/workflows/ci.yml", "on: push\n")
    assert use(guarded, "list_directory", pattern="**/*.yml") == "./.github/workflows/ci.yml"
    assert ".github" not in use(guarded, "list_directory")


@pytest.mark.parametrize("path", ["app/[id]/page.ts", "my dir/é b.py", "app/(shop)/a.ts"])
def test_citation_of_an_odd_path_counts_as_read(path):
    (cited,) = ShownLines().with_output(f"## {path}\n1\tx\n").check_citations(f"See {path}:1.", [])
    assert (cited.path, cited.was_read) == (path, True)
