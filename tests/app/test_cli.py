import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import redirect_stdout

import pytest

from synapses.cli.commands.watch import watch as watch_command
from synapses.watched_project import SharedWatcher
from synapses_graph.hints import hints_as_commands
from synapses_graph.index.difference import UpdateReport
from workspace import COMMAND, PATIENCE


def test_index_reports_what_it_did(shop):
    first, second = (json.loads(shop.run("index", "--json").stdout) for _ in range(2))
    assert first.keys() >= {"files", "parsed", "symbols", "edges", "seconds", "skipped"}
    assert (first["files"], first["parsed"], second["parsed"]) == (8, 8, 0)
    assert json.loads(shop.run("index", "--rebuild", "--json").stdout)["parsed"] == 8


@pytest.mark.parametrize(
    ("arguments", "ask"),
    [
        (
            ["context", "coupon discount", "--intent", "debug", "--token-budget", "300", "--brain-tier", "1"],
            lambda p: p.context("coupon discount", intent="debug", budget=300, tier=1),
        ),
        (
            ["context", "--task", "vat", "--file", "shop/web.py", "--phase", "testing"],
            lambda p: p.context("vat", files="shop/web.py", phase="testing"),
        ),
        (["context", "--mode", "path", "--from", "place_order", "--to", "vat"], lambda p: p.path("place_order", "vat")),
        (["show", "vat"], lambda p: p.show("vat")),
        (["search", "amount", "--mode", "exact", "--limit", "2"], lambda p: p.search("amount", mode="exact", limit=2)),
        (["path", "place_order", "vat"], lambda p: p.path("place_order", "vat")),
        (["map", "--scope", "shop"], lambda p: p.map(scope="shop")),
    ],
)
@pytest.mark.slow
def test_command_prints_what_the_api_returns(shop, arguments, ask):
    with hints_as_commands(None):
        reply = ask(shop)
    assert shop.run(*arguments).stdout == reply.markdown
    assert json.loads(shop.run(*arguments, "--json").stdout) == reply.data


def test_status_and_export(shop):
    assert "Languages: python 8" in shop.run("status").stdout
    assert shop.run("export", "--format", "dot").stdout == shop.exported("dot")


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("end", ["interrupt", "delete"])
def test_watch_prints_each_update_until_it_is_ended(shop, end):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "watch", "--json"], cwd=shop.root, **pipes) as watch:
        deadline = threading.Timer(PATIENCE, watch.kill)
        deadline.start()
        assert json.loads(watch.stdout.readline())["parsed"] == 8
        (shop.root / "shop/web.py").rename(shop.root / "shop/site.py")
        assert json.loads(watch.stdout.readline()).items() >= {"parsed": 1, "removed": 1}.items()
        watch.terminate() if end == "interrupt" else shop.root.rename(f"{shop.root}-gone")
        errors = watch.communicate()[1].splitlines()
        deadline.cancel()
    assert (watch.returncode, len(errors)) == ((0, 1) if end == "interrupt" else (2, 2))
    assert shop.root.exists() == (end == "interrupt")


def test_watch_does_not_report_its_own_log(shop, monkeypatch):
    def updates(watch):
        for path in ("watch.txt", "shop/tax.py", "watch.txt"):
            yield UpdateReport(parsed=[path])

    monkeypatch.setattr(SharedWatcher, "updates", updates)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with (shop.root / "watch.txt").open("w") as log, redirect_stdout(log):
        watch_command.callback(str(shop.root), as_json=False)
    assert [line.split()[2] for line in (shop.root / "watch.txt").read_text().splitlines()[1:]] == ["shop/tax.py;"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("command", ["status", "export"])
def test_full_output_is_one_line(shop, command):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, command], cwd=shop.root, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "synapses: cannot write the output: No space left on device\n")


def test_task_from_stdin(shop):
    assert shop.run("context", "-", input="coupon discount\n").stdout == shop.context("coupon discount").markdown


@pytest.mark.slow
def test_same_output_whatever_the_hash_seed(shop):
    def outputs(seed):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        commands = (["index", "--rebuild"], ["export"], ["context", "charge the cart total amount", "--json"])
        return [shop.run(*command, env=environment).stdout for command in commands][1:]

    assert outputs("1") == outputs("2")


def test_root_is_found_from_a_subfolder_unless_given(shop):
    shop.commit()
    inside = shop.root / "shop"
    assert json.loads(shop.run("status", "--json", cwd=inside).stdout)["root"] == str(shop.root)
    assert json.loads(shop.run("status", "--json", "--path", ".", cwd=inside).stdout)["root"] == str(inside)


def test_home_folder_is_not_indexed_unasked(shop):
    at_home = os.environ | {"HOME": str(shop.root), "USERPROFILE": str(shop.root)}
    assert "is a home or root folder" in shop.run("index", env=at_home).stderr
    assert not (shop.root / ".synapses").exists()
    assert shop.run("index", "--path", ".", env=at_home).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["context", " "], "the task is empty"),
        (["context", "x", "--intent", "fix"], "unknown intent 'fix'"),
        (["context", "x", "--phase", "qa"], "unknown phase 'qa'"),
        (["context", "x", "--budget", "-1"], "at least 100, not -1"),
        (["context", "x", "--budget", "lots"], "Invalid value for '--budget'"),
        (["context", "x", "--path", "missing"], "'missing' does not exist"),
        (["mcp", "--path", "missing"], "'missing' does not exist"),
        (["index", "--path", "shop/tax.py"], "is a file, not a folder"),
        (["show", "vatt"], "nearest: shop/tax.py::vat"),
        (["export", "--format", "png"], "unknown format 'png'"),
        (["connect"], "CLIENT is required: choose from claude, cursor"),
        (["indx"], "No such command"),
    ],
)
def test_bad_input_is_one_line_and_exit_code_2(shop, arguments, cause):
    done = shop.run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_warnings_go_to_stderr(shop):
    shop.configure(exlude=[])
    done = shop.run("index", "--json")
    assert json.loads(done.stdout)["files"] == 9  # The settings file is one.
    assert "warning" in done.stderr


def test_narrow_console_encoding_does_not_crash(project):
    project.write("a.py", "def arrow(): '→'\n")
    assert "\\u2192" in project.run("show", "arrow", env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_bar_shows_only_on_a_terminal(shop):
    eager = "from synapses.cli import main, terminal; terminal._BAR_DELAY_SECONDS = -1; main.main()"
    command = [COMMAND[0], "-P", "-c", eager, "index", "--rebuild"]
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run(command, cwd=shop.root, stdout=subprocess.DEVNULL, stderr=terminal, env=environment, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as stream:
        assert b"Linking" in stream.read(65536)
    assert subprocess.run(command, cwd=shop.root, capture_output=True, check=True).stderr == b""


@pytest.mark.parametrize("command", [["context"], ["view"], ["ask"], ["memory", "save"]], ids=" ".join)
def test_endless_input_is_refused_without_being_read_whole(shop, command):
    with open("/dev/zero") as endless:
        done = shop.run(*command, "-", stdin=endless)
    assert (done.returncode, "longer than the limit" in done.stderr) == (2, True)


def test_value_by_position_and_by_flag_is_refused_only_if_they_differ(shop):
    for other, code in (("round once", 0), ("twice", 2)):
        assert shop.run("memory", "search", "round", "once", "--query", other).returncode == code
