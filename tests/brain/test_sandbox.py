"""Whether the sandbox holds, tried on the tests' own files and listeners.

SYNAPSES_TEST_DOCKER=IMAGE runs them in Docker too, on the engine that your own environment names.
"""

import json
import os
import shlex
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler

import psutil
import pytest

from synapses_brain.sandbox.execution import run_sandboxed
from synapses_brain.sandbox.policy import judge_command
from synapses_brain.sandbox.settings import SandboxSettings
from workspace import COMMAND, eventually, has_ended, needs_program

REAL_ENGINE = os.environ.get("DOCKER_HOST", "")


@pytest.fixture(params=["bubblewrap", "docker"])
def inside(request, project, monkeypatch):
    """Run a line, and return its outcome and output."""
    chosen = {"backend": request.param}
    if request.param == "docker":
        chosen["image"] = os.environ.get("SYNAPSES_TEST_DOCKER") or pytest.skip("SYNAPSES_TEST_DOCKER is not set")
        monkeypatch.setenv("DOCKER_HOST", REAL_ENGINE)
    else:
        needs_program("bwrap")

    def running(line, **settings):
        output = bytearray()
        decision = judge_command(line, project.root, project.root, SandboxSettings(**chosen, **settings))
        assert decision.refusals == []
        return run_sandboxed(decision, output.extend, output.extend), output.decode()

    return running


def python(code):
    return shlex.join(["python3", "-c", code])


def test_only_the_writable_roots_and_its_own_tmp_can_be_written(project, inside, tmp_path):
    project.load("#- app.py\nx = 1\n").commit()
    places = ["app.py", "new", "/new", "/usr/new", "/etc/new", "out/../new"]
    outcome, output = inside(f"touch {' '.join(places)} out/made /tmp/own", writable_roots=("out",))
    assert (outcome.exit_code, output.count("\n")) == (1, len(places))
    assert (os.listdir(project.root / "out"), (project.root / "new").exists()) == (["made"], False)
    project.configure()
    outcome, output = inside("touch new .git/hooks/pre-commit synapses.json; mv .git x", writable_roots=(".",))
    assert (output.count("\n"), (project.root / "new").exists()) == (3, True)


def test_writable_project_cannot_be_given_settings_or_a_repository(project, inside):
    project.write("app.py", "")
    _, output = inside("touch new synapses.json .git/config .synapses/x; rmdir .git", writable_roots=(".",))
    assert (output.count("\n"), sorted(os.listdir(project.root))) == (4, ["app.py", "new"])


def test_secrets_and_all_outside_the_project_are_out_of_sight(project, inside, tmp_path, monkeypatch):
    (tmp_path / "beside.txt").write_text("HUSH")
    (project.root / "link").symlink_to(tmp_path / "beside.txt")
    (project.root / ".env.local").symlink_to("values")
    key = "-----BEGIN " + "PRIVATE KEY-----\nHUSHHUSHHUSH"
    secrets = {".env": "HUSH", 'a,"b"/tls.key': "HUSH", "values": "HUSH", "notes.txt": key}
    secrets |= {"keyed.py": f'KEY = """{key}"""', "long.txt": "a\n" * 50_000 + key, "wide.txt": key.encode("utf-16")}
    secrets |= dict.fromkeys((".aws/config.bak", ".ssh/work.py", ".tox/.env"), "HUSH")
    secrets["synapses.json"] = '{"brain": {"api_key": "HUSH"}}'
    for path, text in (secrets | {"id_utils.py": "SHOWN", "node_modules/ca.pem": "SHOWN", "test.pem": "SHOWN"}).items():
        project.write(path, text)
    project.commit().git("remote", "add", "origin", "https://me:HUSH@host.invalid/x")
    monkeypatch.setenv("A_TOKEN", "HUSH")
    monkeypatch.setenv("PASSED", "SHOWN")
    files = [*secrets, ".env.local", ".git/config", "link", "../beside.txt", "id_utils.py", "node_modules/ca.pem"]
    line = f"cat {shlex.join(files)} test.pem; env"
    _, output = inside(line, reveal=("test.pem",), environment=("PASSED",))
    assert ("HUSH" in output.replace("\0", ""), output.count("SHOWN")) == (False, 4)
    assert inside(f"cat {tmp_path}/beside.txt", readable_roots=(str(tmp_path / "beside.txt"),))[1] == "HUSH"
    assert "HUSH" not in inside("cat .env", writable_roots=(str(tmp_path),))[1]


def test_no_listener_can_be_reached(project, inside, monkeypatch):
    monkeypatch.chdir(project.root)
    with socket.create_server(("127.0.0.1", 0)) as on_loopback, socket.socket(socket.AF_UNIX) as in_project:
        in_project.bind("own.sock")
        in_project.listen()
        by_port = python(f"import socket; socket.create_connection({on_loopback.getsockname()})")
        by_path = python("import socket; socket.socket(socket.AF_UNIX).connect('own.sock')")
        for line in (by_port, by_path):
            assert subprocess.run(line, shell=True).returncode == 0
            assert inside(line)[1].splitlines()[-1].startswith(("ConnectionRefusedError", "PermissionError", "OSError"))
        assert inside(by_port, network_mode="host")[0].exit_code == 0


def test_limits_on_time_output_and_processes(inside):
    assert inside("sleep 600", timeout_seconds=0.3)[0].limit == "timeout_seconds"
    outcome, output = inside("yes", max_output_bytes=1000)
    assert (outcome.limit, len(output)) == ("max_output_bytes", 1000)
    forking = python("import subprocess as s; [p.wait() for p in [s.Popen(['sleep', '600']) for _ in range(40)]]")
    outcome, output = inside(forking, max_processes=16, timeout_seconds=60)
    assert outcome.limit == "max_processes" or "BlockingIOError" in output


def test_command_gives_its_output_and_code_and_finds_the_users_python(shop):
    needs_program("bwrap")
    code = "import sys, pytest, cart; print(sys.argv[1:]); sys.exit('bad')"
    environment = os.environ | {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    shop.write("shop/cart.py", "")
    done = shop.run(
        "run", "--", "python", "-c", code, "a b", "$(id)", "--json", cwd=shop.commit().root / "shop", env=environment
    )
    assert (done.returncode, done.stdout, done.stderr) == (1, "['a b', '$(id)', '--json']\n", "bad\n")
    done = shop.run("run", "--json", "echo shop/t*.py; exit 7")
    assert (done.returncode, json.loads(done.stdout)["stdout"]) == (7, "shop/tax.py\n")


def test_link_in_the_project_does_not_bring_in_a_folder(project, tmp_path, monkeypatch):
    needs_program("bwrap")
    (tmp_path / "private/bin").mkdir(parents=True)
    (tmp_path / "private/bin/python").write_text("HUSH")
    (project.root / ".venv/bin").mkdir(parents=True)
    (project.root / ".venv/bin/python").symlink_to(tmp_path / "private/bin/python")
    (project.root / ".venv/lib").symlink_to(tmp_path / "private")
    monkeypatch.setenv("PATH", os.pathsep.join([str(project.root / ".venv/bin"), os.environ["PATH"]]))
    done = project.run("run", "cat .venv/bin/python .venv/lib/bin/python")
    assert (done.stdout, done.stderr.count("No such file")) == ("", 2)


def test_command_does_not_outlive_us(project):
    needs_program("bwrap")
    command = [*COMMAND, "run", python("import time; print(flush=True); time.sleep(600)")]
    with subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE) as ours:
        ours.stdout.readline()
        started = psutil.Process(ours.pid).children(recursive=True)
        ours.kill()
    assert len(started) > 2
    eventually(lambda: all(map(has_ended, started)))


class Engine(BaseHTTPRequestHandler):
    """It has every image, and notes what it is asked to create."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_creating = "/containers/create" in self.path
        self.server.created += [json.loads(body)] if is_creating else []
        self.send_response(500 if is_creating else 200)
        self.send_header("API-Version", "1.44")
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else b'{"Id": "sha256:1"}')

    do_HEAD = do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


def test_real_docker_client_asks_its_engine_for_a_hardened_container(project, users, monkeypatch):
    needs_program("docker")
    users(sandbox={"backend": "docker", "writable_roots": ["out"], "environment": ["PASSED"]})
    project.write('a,readonly=false,"b"/.env', "HUSH")
    refused = project.run("run", "ls")
    assert (refused.returncode, "no sandbox can be used here (docker: " in refused.stderr) == (1, True)
    with tempfile.TemporaryDirectory() as short, socketserver.UnixStreamServer(f"{short}/engine", Engine) as engine:
        engine.created = []
        threading.Thread(target=engine.serve_forever, args=(0.01,), daemon=True).start()
        for name, value in {"DOCKER_HOST": f"unix://{short}/engine", "DOCKER_CONFIG": short, "PASSED": "on"}.items():
            monkeypatch.setenv(name, value)
        project.run("run", "--", "ls", "--privileged")
        engine.shutdown()
    (asked,) = engine.created
    hardening = {"NetworkMode": "none", "ReadonlyRootfs": True, "CapDrop": ["ALL"], "PidsLimit": 512, "Init": True}
    hardening |= {"SecurityOpt": ["no-new-privileges"], "AutoRemove": True, "Privileged": False}
    assert {key: asked["HostConfig"][key] for key in hardening} == hardening
    assert asked["HostConfig"]["Tmpfs"]["/tmp"].startswith("rw,noexec,nosuid,size=")
    assert [(mount["Target"], mount.get("ReadOnly", False)) for mount in asked["HostConfig"]["Mounts"]] == [
        ("/workspace", True),
        ('/workspace/a,readonly=false,"b"/.env', True),
        ("/workspace/out", False),
    ]
    assert (asked["User"], asked["WorkingDir"]) == (f"{os.getuid()}:{os.getgid()}", "/workspace")
    assert (asked["Entrypoint"] + asked["Cmd"], "PASSED=on" in asked["Env"]) == (
        ["/bin/sh", "-c", "ls --privileged"],
        True,
    )
