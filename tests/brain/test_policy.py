"""What the sandbox's policy makes of a command, before anything runs."""

import json
import random
import shlex
import subprocess
from pathlib import Path

import pytest

from synapses import SynapsesError
from synapses.config.settings import load_settings
from synapses_brain.sandbox.policy import judge_command
from synapses_brain.sandbox.settings import SandboxSettings
from synapses_brain.sandbox.shell_parser import ShellParseError, parse_command_line


def judged(line, **settings):
    return judge_command(
        line, Path.cwd(), Path.cwd(), SandboxSettings(backend="host", allow_unsafe_local=True, **settings)
    )


@pytest.mark.parametrize(
    ("line", "risk", "writes"),
    [
        ("ls -la | grep 'a|b' 2>/dev/null", "LOW", False),
        ("echo 'rm -rf $HOME' \"a > b\" 2>&1;", "LOW", False),
        ("wc -l <in.txt src/*.py", "LOW", False),
        ("./ls", "MEDIUM", False),
        ("PATH=. ls", "MEDIUM", False),
        ("python3 -c \"print('ok')\"", "MEDIUM", False),
        ("pytest -q && git status", "MEDIUM", False),
        ("touch output.txt", "MEDIUM", True),
        ("echo x>>log", "MEDIUM", True),
        ("sed -i.bak s/a/b/ f", "MEDIUM", True),
        ("true\n/bin/rm -rf build", "HIGH", True),
        ("find . -name x -delete", "HIGH", True),
        ("find . -exec rm {} \\;", "HIGH", True),
        ("env A=1 timeout 5 bash -ec 'true; curl x'", "HIGH", False),
        ("python -m pip install x", "HIGH", True),
        ("python -m pytest tests/docker", "MEDIUM", False),
        ("uv run pytest -k rm", "MEDIUM", False),
        ("uv run --with x python -m pip install y", "HIGH", True),
        ("xargs -I {} nice -n 5 rm {}", "HIGH", True),
        ("git -C . push", "HIGH", False),
    ],
)
def test_risk_and_write_intent(line, risk, writes):
    decision = judged(line)
    assert (decision.refusals, decision.risk.name, decision.writes) == ([], risk, writes)
    assert (decision.approval_reason is None) == (risk == "LOW")


@pytest.mark.parametrize(
    "line",
    [
        *("", " ", "echo 'open", 'echo "open', "echo $(id)", "echo `id`", 'echo "$HOME"', "$CMD", "(ls)", "ls &"),
        *("ls |", "| ls", "ls >", "ls ;; ls", "cat <<E", "cat <(ls)", "for a in b; do ls; done", "{ ls; }", "A=1"),
        *("eval ls", "ls ~", "ls # x", "ls 'a b'*", "sh -c 'echo $(id)'", "sh -c -- 'rm x'", "ls \0", "ls \\"),
        "echo hi 3>/dev/null",
        pytest.param("a" * 60_000, id="long"),
    ],
)
def test_what_cannot_be_parsed_is_refused(line):
    decision = judged(line)
    assert (decision.script, decision.refusals[0].startswith("it cannot be parsed: ")) == (None, True)


def test_shell_reads_the_rewritten_line_as_it_was_judged(tmp_path):
    pieces, rng = [*"ab \t'\"\\$;|&<>#=!{}é", "' '", '"a"', "\\'", "\n"], random.Random(0)
    scripts = []
    while len(scripts) < 400:
        try:
            script = parse_command_line("show " + "".join(rng.choices(pieces, k=rng.randint(1, 9))))
        except ShellParseError:
            continue
        if shlex.split(script.text) == script.commands[0].words:
            scripts.append(script)
    program = "\n".join(["show() { printf '%s\\0' show \"$@\"; printf '\\1'; }", *(each.text for each in scripts)])
    printed = subprocess.run(["sh", "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert [run.split("\0")[:-1] for run in printed.split("\1")[:-1]] == [each.commands[0].words for each in scripts]


def test_deny_is_loose_and_allow_is_strict():
    lists = {"allow": ("pytest", "git *", "sh"), "deny": ("git push",)}
    for line in ("git push", "git -C . 'pu'sh", "pytest; git push", "sh -c '/usr/bin/env git push'"):
        assert judged(line, **lists).refusals == ["sandbox.deny has 'git push'"]
    for line in ("ls", "./pytest", "pytest | tee x", "pytest >x", "LD_PRELOAD=x pytest", "git"):
        assert judged(line, **lists).refusals[0].endswith("is not in sandbox.allow")
    allowed = judged("pytest -q && git log", **lists)
    assert (allowed.refusals, allowed.approval_reason) == ([], None)


def test_glob_is_denied_by_what_it_stands_for(project, monkeypatch):
    monkeypatch.chdir(project.load("#- a.py\n#- b.py\n").root)
    assert [judged(f"cat {glob}", deny=("cat a.py",)).refusals for glob in ("a.p?", "b.*")] == [
        ["sandbox.deny has 'cat a.py'"],
        [],
    ]


def test_repository_can_only_tighten_the_sandbox(project, users, caplog):
    users(sandbox={"deny": ["make"], "timeout_seconds": 60})
    loosening = {"backend": "host", "allow_unsafe_local": True, "network_mode": "host", "writable_roots": ["/"]}
    loosening |= {"readable_roots": ["~"], "reveal": ["*"], "environment": ["TOKEN"], "image": "x", "allow": ["*"]}
    project.configure(sandbox=loosening | {"deny": ["npm"], "timeout_seconds": 600, "max_processes": 9})
    expected = SandboxSettings(deny=("make", "npm"), timeout_seconds=60, max_processes=9)
    assert (load_settings(project.root).sandbox, caplog.text.count("only in your own")) == (expected, len(loosening))


def test_writable_root_cannot_be_led_out_by_a_link(project, tmp_path):
    (project.root / "build").symlink_to(tmp_path)
    with pytest.raises(SynapsesError, match="'build' leads out"):
        judge_command("ls", project.root, project.root, SandboxSettings(writable_roots=("build",)))


def test_with_no_back_end_it_fails_closed_unless_the_user_allows_the_host(project, users, programs, monkeypatch):
    programs("sh", 'exec /bin/sh "$@"')
    programs("bwrap", "echo 'No permissions to create a namespace' >&2; exit 1")
    monkeypatch.setenv("A_TOKEN", "hush")
    for options in ([], ["--backend", "host"], ["--yes"]):
        refused = project.run("run", *options, "--", "touch", "made")
        assert (refused.returncode, "needs sandbox.allow_unsafe_local" in refused.stderr) == (1, True)
    assert "bubblewrap: No permissions" in refused.stderr
    users(sandbox={"allow_unsafe_local": True})
    assert "needs approval" in project.run("run", "touch made").stderr
    assert not (project.root / "made").exists()
    done = project.run("run", "--yes", "touch made; env")
    assert ((project.root / "made").exists(), "PATH=" in done.stdout, "hush" in done.stdout) == (True, True, False)


def test_preflight_reports_and_runs_nothing(project, users):
    users(sandbox={"backend": "host", "allow_unsafe_local": True})
    done = project.run("policy", "preflight", "touch output.txt", "--network", "none", "--json")
    data = json.loads(done.stdout)
    wanted = {"allowed": True, "parse_status": "ok", "risk": "medium", "write_intent": True, "backend": "host"}
    assert data.items() >= (wanted | {"network": "host", "requires_approval": True}).items()
    assert (done.returncode, data["containment"]["isolated"], list(project.root.iterdir())) == (0, False, [])
    outside = project.run("policy", "preflight", "ls", "--cwd", "..")
    assert (outside.returncode, "is outside the project" in outside.stdout) == (1, True)
